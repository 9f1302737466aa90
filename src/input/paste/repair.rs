//! Makes a slice of a manifest parse, by giving back the parents and the indentation that a
//! selection cut off. It is tried only on text that does not parse as it stands.

use super::Line;
use crate::model::{Field, ProbeKind};

const CUT_ENTRY: &str = "\u{2026}:";

/// The repaired lines, and what was done.
pub fn repair<'a>(lines: &[Line<'a>]) -> Option<(Vec<Line<'a>>, &'static str)> {
    let is_code = |line: &Line<'_>| line.is_content() && !line.text.starts_with("{{");
    let first = lines.iter().position(is_code)?;
    if lines[first].text.starts_with(['"', '}', ']']) && lines.iter().any(|line| line.text.ends_with([',', '{'])) {
        return Some((close_brackets(lines), "a slice of JSON"));
    }
    let mut lines = lines.to_vec();
    let rest: Vec<Line<'a>> = lines[first + 1..].iter().copied().filter(is_code).collect();
    let lost_indent = !rest.is_empty() && rest.iter().all(|line| line.indent > lines[first].indent);
    if lost_indent {
        lines[first].indent = first_line_indent(lines[first], &rest);
    }
    let code: Vec<Line<'a>> = lines.iter().copied().filter(is_code).collect();
    let mut repaired = parents(&code)?;
    let what = if lost_indent { "the first line's lost indent" } else { "a cut-off start" };
    (lost_indent || !repaired.is_empty()).then(|| {
        repaired.extend(lines);
        (repaired, what)
    })
}

/// The lines that step out further than any before them.
fn steps_out<'a>(code: &[Line<'a>]) -> Vec<Line<'a>> {
    let mut steps: Vec<Line<'a>> = Vec::new();
    for &line in code {
        // A list can stand in the same column as the key that it belongs to.
        if steps.last().is_none_or(|last| {
            line.indent < last.indent || (line.indent == last.indent && last.is_item() && !line.is_item())
        }) {
            steps.push(line);
        }
    }
    steps
}

fn first_line_indent(first: Line<'_>, rest: &[Line<'_>]) -> usize {
    let (next, dashes) = (rest[0], first.inside_item().indent - first.indent);
    let opens_block = first
        .inside_item()
        .entry()
        .is_some_and(|(_, value)| value.is_empty() || value.starts_with(['&', '#', '|', '>']));
    let key_column = if !opens_block {
        next.indent
    } else {
        // Its next sibling is the nearest line that steps out of its children.
        let sibling = steps_out(rest).into_iter().skip(1).find(|line| !line.is_item()).map(|line| line.indent);
        let usual = next.indent.saturating_sub(if next.is_item() { 0 } else { 2 });
        sibling.filter(|&indent| indent + 4 >= next.indent).unwrap_or(usual)
    };
    if first.is_item() && next.is_item() && !opens_block { next.indent } else { key_column.saturating_sub(dashes) }
}

/// Made-up parents for lines that begin deeper than they end. None where the shape is more likely
/// a mistake: a probe's field that steps out of its probe.
fn parents<'a>(code: &[Line<'a>]) -> Option<Vec<Line<'a>>> {
    let steps = steps_out(code);
    let starts_at_probe =
        code[0].inside_item().key().is_some_and(|key| ProbeKind::ALL.iter().any(|kind| kind.key() == key));
    let is_probe_field =
        |line: &Line<'_>| line.key().is_some_and(|key| Field::ALL.iter().any(|field| field.key() == key));
    if starts_at_probe && code.iter().any(|line| line.indent <= code[0].inside_item().indent && is_probe_field(line)) {
        return None;
    }
    let opener = |line: &Line<'a>| Line { indent: line.indent, text: if line.is_item() { "-" } else { CUT_ENTRY } };
    Some(steps[1..].iter().rev().map(opener).collect())
}

/// Opens the brackets that a slice of JSON closes, and closes those that it opens.
fn close_brackets<'a>(lines: &[Line<'a>]) -> Vec<Line<'a>> {
    let (mut open, mut unopened) = (Vec::new(), Vec::new());
    for line in lines {
        let (mut in_string, mut escaped) = (false, false);
        for byte in line.text.bytes() {
            match byte {
                b'"' if !escaped => in_string = !in_string,
                b'{' | b'[' if !in_string => open.push(byte),
                b'}' | b']' if !in_string && open.pop().is_none() => unopened.push(byte),
                _ => {}
            }
            escaped = byte == b'\\' && !escaped;
        }
    }
    let added = |text| Line { indent: 0, text };
    let mut before: Vec<_> = unopened.iter().rev().map(|&byte| if byte == b'}' { "{" } else { "[" }).collect();
    before.insert(0, "{");
    let mut repaired = Vec::new();
    for (index, &bracket) in before.iter().enumerate() {
        repaired.push(added(bracket));
        repaired.extend((bracket == "{" && index + 1 < before.len()).then_some(added("\"\u{2026}\":")));
    }
    repaired.extend(lines);
    repaired.extend(open.iter().rev().map(|&byte| added(if byte == b'{' { "}" } else { "]" })));
    repaired.push(added("}"));
    repaired
}
