//! Terraform's `liveness_probe { period_seconds = 10 }` blocks, laid out as `terraform fmt` does.

use serde_json::Value;

use super::Reading;
use super::objects::command_length;
use super::paste::{Line, Text};
use crate::model::{
    Container, Field, Handler, HandlerKind, Hook, Origin, Port, Probe, ProbeKind, Range, Role, Setting, Severity,
    Source, Workload,
};

/// `periodSeconds` matches `period_seconds`.
fn spells(snake: &str, camel: &str) -> bool {
    snake.replace('_', "").eq_ignore_ascii_case(camel)
}

pub fn read(source: Text<'_>, lines: &[Line<'_>], reading: &mut Reading) {
    let fresh = |code: &str| Workload::new(Origin::Foreign, source.span(code));
    let (mut workload, mut findings_before) = (fresh(lines[0].text), reading.findings.len());
    let mut blocks: Vec<&str> = Vec::new();
    for code in lines
        .iter()
        .filter(|line| line.is_content() && !line.text.starts_with("//"))
        .flat_map(|line| statements(line.text))
    {
        let name = code.trim_start_matches("dynamic \"").split([' ', '=', '"', '{']).next().unwrap_or_default();
        if name == "resource" {
            finish(std::mem::replace(&mut workload, fresh(code)), findings_before, reading);
            findings_before = reading.findings.len();
            workload.name = code.split('"').nth(3).map(str::to_owned);
        }
        if code.ends_with('{') {
            blocks.push(name);
            open_block(source, name, &mut workload);
        } else if code.starts_with('}') {
            blocks.pop();
        } else if let Some((_, value)) = code.split_once('=') {
            assign(source, &blocks, name, value.trim(), &mut workload, reading);
        }
    }
    finish(workload, findings_before, reading);
}

/// A line's block openings, assignments and closings, without its comment.
fn statements(line: &str) -> Vec<&str> {
    let (mut statements, mut start, mut in_string) = (Vec::new(), 0, false);
    let mut end = line.len();
    for (at, c) in line.char_indices() {
        match c {
            '"' => in_string = !in_string,
            _ if in_string => {}
            '{' => statements.push(&line[std::mem::replace(&mut start, at + 1)..=at]),
            '}' => statements.extend([&line[std::mem::replace(&mut start, at + 1)..at], "}"]),
            _ if c == '#' || line[at..].starts_with("//") => {
                end = at;
                break;
            }
            _ => {}
        }
    }
    statements.push(&line[start..end]);
    statements.into_iter().map(str::trim).collect()
}

fn finish(mut workload: Workload, findings_before: usize, reading: &mut Reading) {
    workload.containers.retain(Container::has_probes);
    if !workload.containers.is_empty() {
        reading.took_for("Terraform");
        reading.add(workload, findings_before);
    }
}

fn probe_kind(block: &str) -> Option<ProbeKind> {
    ProbeKind::ALL.into_iter().find(|kind| spells(block, kind.key()))
}

fn open_block(source: Text<'_>, name: &str, workload: &mut Workload) {
    let kind = probe_kind(name);
    let is_taken = |kind| workload.containers.last().is_none_or(|last| last.probe(kind).is_some());
    if matches!(name, "container" | "containers" | "init_container") || kind.is_some_and(is_taken) {
        let role = if name == "init_container" { Role::Init } else { Role::App };
        workload.containers.push(Container { role, span: source.span(name), ..Container::default() });
    }
    if let Some(container) = workload.containers.last_mut().filter(|_| matches!(name, "pre_stop" | "post_start")) {
        let hook = Some(Hook { length: Range::ANY, is_sleep_action: false, span: source.span(name) });
        *(if name == "pre_stop" { &mut container.pre_stop } else { &mut container.post_start }) = hook;
    }
    if let Some((kind, container)) = kind.zip(workload.containers.last_mut()) {
        container.probes[kind as usize] = Some(Probe::with_defaults(kind, source.span(name)));
    }
}

fn assign(source: Text<'_>, blocks: &[&str], name: &str, value: &str, workload: &mut Workload, reading: &mut Reading) {
    let (text, span) = (value.trim_matches('"'), source.span(value));
    let number = text.parse::<u32>().ok().map(i64::from);
    let kind = blocks.iter().rev().take(4).find_map(|block| probe_kind(block));
    if kind.is_none() && spells(name, "terminationGracePeriodSeconds") {
        let source = if number.is_some() { Source::Written } else { Source::Unknown };
        workload.grace = Setting { value: number.unwrap_or(Workload::DEFAULT_GRACE), source, span: Some(span) };
    }
    let (Some(container), Some(&block)) = (workload.containers.last_mut(), blocks.last()) else { return };
    if name == "name" && block.contains("container") {
        container.name = Some(text.to_owned());
    }
    let hook = if blocks.iter().rev().take(2).any(|&block| block == "pre_stop") {
        &mut container.pre_stop
    } else {
        &mut container.post_start
    };
    if let Some(hook) = hook.as_mut().filter(|_| kind.is_none() && block == "exec")
        && let Ok(Value::Array(words)) = serde_json::from_slice(value.as_bytes())
        && let Some(words) = words.iter().map(Value::as_str).collect::<Option<Vec<_>>>()
    {
        hook.length = command_length(&words);
    }
    let Some(probe) = kind.and_then(|kind| container.probes[kind as usize].as_mut()) else { return };
    if let Some(field) = Field::ALL.into_iter().find(|field| spells(name, field.key())) {
        match number {
            Some(number) => probe.write(field, number, span),
            None => {
                probe.leave_unknown(field, Some(span));
                reading.report(
                    "unknown-value",
                    Severity::Warning,
                    span,
                    format!("`{name}` is not a literal, so it is unknown. Type its value in."),
                );
            }
        }
    } else if let Some(kind) = HandlerKind::ALL.into_iter().find(|kind| spells(block, kind.key())) {
        let handler = probe.handler.get_or_insert(Handler { kind, port: Port::Unknown, target: String::new(), span });
        match name {
            "port" => handler.port = Port::parse(text),
            "path" | "command" | "service" => text.clone_into(&mut handler.target),
            _ => {}
        }
    }
}
