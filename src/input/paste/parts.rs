//! Cuts a block where one document ends and another, or another kind of text, begins.

use super::line::dedent;
use super::{Block, Line};
use crate::input::describe;
use crate::model::Field;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Yaml,
    Describe,
    Terraform,
}

pub enum Part<'a> {
    Document(Syntax, Vec<Line<'a>>),
    /// A definition of a custom resource: often most of a bundle, and full of probe schemas.
    Definition,
    Prose,
}

pub fn parts<'a>(block: &Block<'a>) -> Vec<Part<'a>> {
    let mut parts = Vec::new();
    let mut current: Vec<Line<'a>> = Vec::new();
    let mut is_describe = false;
    let mut last_content: Option<Line<'a>> = None;
    for &line in &block.lines {
        if line.indent > 0 || !line.is_content() {
            current.push(line);
            last_content = Some(line).filter(|line| line.is_content()).or(last_content);
            continue;
        }
        let after_marker = line
            .text
            .strip_prefix("---")
            .or(line.text.strip_prefix("..."))
            .filter(|rest| rest.is_empty() || rest.starts_with([' ', '\t']));
        let starts_yaml = matches!(line.key(), Some("apiVersion" | "kind")) || line.text == "{";
        let is_next_json = line.text.starts_with('{')
            && !line.text.starts_with("{{")
            && last_content
                .is_some_and(|last| last.indent == 0 && last.text.ends_with('}') && !last.text.starts_with("{{"));
        let is_elision = line.text == "..." && is_describe;
        let switches = if is_describe { starts_yaml } else { describe::begins_at(line) };
        if (after_marker.is_some() && !is_elision) || switches || is_next_json {
            let is_same_describe = switches && !is_describe && describe::is_output(&current);
            if !is_same_describe {
                finish(std::mem::take(&mut current), is_describe, &mut parts);
            }
            is_describe = switches && !is_describe;
        }
        if !line.text.starts_with("%YAML") {
            current.push(after_marker.map_or(line, Line::new));
        }
        last_content = Some(line);
    }
    finish(current, is_describe, &mut parts);
    parts
}

fn finish<'a>(mut lines: Vec<Line<'a>>, is_describe: bool, parts: &mut Vec<Part<'a>>) {
    let is_definition = |line: &Line<'_>| {
        line.indent == 0
            && line.entry().is_some_and(|(key, value)| {
                key == "kind" && value.trim_matches(['"', '\'']) == "CustomResourceDefinition"
            })
    };
    // Two `kind` lines mean that a `---` is missing, and the other object must not go unseen.
    if lines.iter().any(is_definition)
        && lines.iter().filter(|line| line.indent == 0 && line.text.starts_with("kind:")).count() == 1
    {
        return parts.push(Part::Definition);
    }
    let syntax = if is_describe || describe::is_output(&lines) {
        Syntax::Describe
    } else if is_terraform(&lines) {
        Syntax::Terraform
    } else {
        take_prose(&mut lines, parts);
        Syntax::Yaml
    };
    if lines.iter().any(|line| line.is_content()) {
        while lines.pop_if(|line| line.is_blank()).is_some() {}
        lines.drain(..lines.iter().take_while(|line| line.is_blank()).count());
        dedent(&mut lines);
        parts.push(Part::Document(syntax, lines));
    }
}

fn is_terraform(lines: &[Line<'_>]) -> bool {
    let opens_probe = |line: &Line<'_>| {
        line.text.ends_with('{') && line.text.split_once("_probe").is_some_and(|(_, rest)| rest.trim() == "{")
    };
    lines.iter().any(opens_probe) && !lines.iter().any(|line| line.opens_manifest())
}

fn is_prose(line: Line<'_>) -> bool {
    let first_word = line.text.split([' ', ':']).next().unwrap_or_default();
    let is_heading =
        line.text.starts_with(char::is_uppercase) && line.text.ends_with(':') && !line.text.contains("Probe:");
    let is_sentence = line.text.starts_with(char::is_alphabetic)
        && (line.text.starts_with(|c: char| !c.is_ascii_lowercase()) || line.text.split(' ').count() > 2);
    let is_markup = line.text.starts_with('<') && line.text.ends_with('>');
    line.indent == 0
        && (line.key().is_none() || is_heading)
        && (is_sentence || is_markup)
        && !line.text.contains("{{")
        && !Field::ALL.iter().any(|field| field.key() == first_word)
}

/// Removes the remarks above and below the YAML, and those that blank lines set apart inside it.
fn take_prose<'a>(lines: &mut Vec<Line<'a>>, parts: &mut Vec<Part<'a>>) {
    if !lines.iter().any(|&line| is_prose(line)) {
        return;
    }
    let is_code = |line: &Line<'_>| line.is_content() && !is_prose(*line);
    let (first, last) =
        (lines.iter().position(is_code).unwrap_or(lines.len()), lines.iter().rposition(is_code).unwrap_or(0));
    let mut after_gap = true;
    for (index, line) in lines.iter_mut().enumerate() {
        if is_prose(*line) && (index < first || index > last || after_gap) {
            parts.push(Part::Prose);
            line.text = &line.text[..0];
        }
        after_gap = line.is_blank();
    }
}
