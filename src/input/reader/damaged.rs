//! YAML that may not parse: it is repaired, or named for what it is, or its intact probes are read.

use super::{Reader, is_other_text, read_document};
use crate::input::line::{Line, Text};
use crate::input::paste::{self, Block, Tidy};
use crate::input::yaml::{Parsed, SyntaxError};
use crate::input::{Reading, elsewhere, objects};
use crate::model::{RuleName, Severity, Span};

impl Reader {
    /// Returns the strings in it that hold YAML of their own.
    pub(super) fn read_yaml<'a>(&mut self, source: Text<'a>, part: &Block<'a>, reading: &mut Reading) -> Vec<Span> {
        if paste::flush::is_flush(&part.lines) {
            let message = "These lines have lost their indentation, so only their probes and hooks are read.";
            reading.report(RuleName::UnnamedProbe, Severity::Warning, source.span(part.lines[0].text), message);
            self.salvage(source, &paste::flush::reindent(&part.lines), None, reading);
            return Vec::new();
        }
        let (error, span) = match self.parse_or_repair(source, part, reading) {
            Ok((tidy, parsed)) => return read_document(source, part, tidy, parsed, reading),
            Err(failure) => failure,
        };
        if error.is_limit {
            reading.is_broken = true;
            reading.report(RuleName::TooLarge, Severity::Error, span, error.message);
        } else if is_other_text(part) {
            reading.skip("block of other text");
        } else if let Some(message) = elsewhere::name(&part.lines) {
            reading.unreadable(source, source.span(part.lines[0].text), message);
        } else {
            match part.lines.iter().find(|line| line.text.starts_with("<<<") && line.is_conflict_marker()) {
                Some(marker) => {
                    reading.unreadable(source, source.span(marker.text), "This is a merge conflict. Resolve it first.")
                }
                None => reading.unreadable(source, span, error.message),
            }
            self.salvage(source, &part.lines, Some(span), reading);
        }
        Vec::new()
    }

    /// Reads those probes of a broken document that the damage has spared.
    fn salvage<'a>(&mut self, source: Text<'a>, lines: &[Line<'a>], damage: Option<Span>, reading: &mut Reading) {
        let is_damaged = |line: &Line<'_>| {
            let Span { start, end, .. } = source.span(line.text);
            line.is_conflict_marker() || damage.is_some_and(|damage| (start..=end).contains(&damage.start))
        };
        let (containers, has_lost_one) = paste::intact_probes(lines, is_damaged);
        let parse = |lines: &Vec<Line<'a>>| {
            let tidy = paste::tidy(source, lines, &mut reading.tidying);
            Some((self.parse(&tidy.tidied.text, reading).ok()?, tidy))
        };
        let parsed: Option<Vec<_>> = containers.iter().map(parse).collect();
        let first = reading.workloads.len();
        for (parsed, tidy) in parsed.into_iter().flatten() {
            reading.tidying.note(
                damage.map_or("lost indentation", |_| "broken YAML, of which only the probes and hooks are read"),
            );
            read_document(source, &Block::default(), tidy, parsed, reading);
        }
        reading.doubt_absent_probes(first);
        for pod in &mut reading.workloads[first..] {
            pod.is_supposed = damage.is_some();
            for container in &mut pod.containers {
                container.is_partly_shown = has_lost_one;
                // A new key would be indented, and the text no longer flush.
                container.site.take_if(|_| damage.is_none());
            }
        }
    }

    fn parse_or_repair<'a>(
        &mut self,
        source: Text<'a>,
        Block { lines, cut_above, .. }: &Block<'a>,
        reading: &mut Reading,
    ) -> Result<(Tidy, Parsed), (SyntaxError, Span)> {
        let tidy = paste::tidy(source, lines, &mut reading.tidying);
        let error = match self.parse(&tidy.tidied.text, reading) {
            Ok(parsed) => return Ok((tidy, parsed)),
            Err(error) => error,
        };
        let mut start = tidy.tidied.original_start(error.offset);
        let mut error = error;
        let is_worth_repairing =
            !error.is_limit && (*cut_above || lines.iter().any(|&line| objects::is_manifest_line(line)));
        for repair in if is_worth_repairing { paste::repairs(lines) } else { Vec::new() } {
            let tidy = Tidy { is_slice: true, ..paste::tidy(source, &repair.lines, &mut reading.tidying) };
            match self.parse(&tidy.tidied.text, reading) {
                Ok(parsed) => {
                    reading.tidying.note(repair.what);
                    if let Some(line) = repair.dropped.filter(|line| line.text.contains(|c: char| c.is_ascii_digit())) {
                        let message = "This line has lost its indentation and its parent, so the figures leave it out. Copy from the start of a line.";
                        reading.report(RuleName::UnnamedProbe, Severity::Warning, source.span(line.text), message);
                    }
                    return Ok((tidy, parsed));
                }
                // The repair got further, so the real mistake is the later one.
                Err(later) if tidy.tidied.original_start(later.offset) > start => {
                    (start, error) = (tidy.tidied.original_start(later.offset), later);
                }
                Err(_) => {}
            }
        }
        let length = source.text.as_bytes()[start..].iter().take_while(|byte| !b"\r\n".contains(byte)).count();
        Err((error, source.span_at(start..start + length)))
    }
}
