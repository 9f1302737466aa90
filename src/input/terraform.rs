//! Terraform's `liveness_probe { period_seconds = 10 }` blocks, laid out as `terraform fmt` does.

use super::Reading;
use super::paste::{Line, Text};
use crate::model::{
    Container, Field, Handler, HandlerKind, Origin, Port, Probe, ProbeKind, Setting, Severity, Source, Workload,
};

/// `periodSeconds` matches `period_seconds`.
fn spells(snake: &str, camel: &str) -> bool {
    snake.replace('_', "").eq_ignore_ascii_case(camel)
}

pub fn read(source: Text<'_>, lines: &[Line<'_>], reading: &mut Reading) {
    let fresh = |line: Line<'_>| Workload::new(Origin::Foreign, source.span(line.text));
    let (mut workload, mut findings_before) = (fresh(lines[0]), reading.findings.len());
    let mut blocks: Vec<&str> = Vec::new();
    for &line in lines.iter().filter(|line| line.is_content() && !line.text.starts_with("//")) {
        let code =
            line.text.split(" #").next().and_then(|code| code.split(" //").next()).unwrap_or_default().trim_end();
        let name = code.trim_start_matches("dynamic \"").split([' ', '=', '"', '{']).next().unwrap_or_default();
        if name == "resource" {
            finish(std::mem::replace(&mut workload, fresh(line)), findings_before, reading);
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
        workload.containers.push(Container { span: source.span(name), ..Container::default() });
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
