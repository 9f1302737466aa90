//! Reads whole texts: every part in turn, each by the reader for its form.

use std::collections::HashMap;

use super::document::Document;
use super::limits::{MAX_BYTES, MAX_CONTAINERS, MAX_DOCUMENTS, MAX_FINDINGS, MAX_LINES, MAX_NODES};
use super::paste::{self, Block, Line, Part, Side, Syntax, Text, Tidy, Tidying};
use super::yaml::{self, Parsed, SyntaxError};
use super::{describe, objects, terraform};
use crate::model::{Finding, Service, Severity, Span, Workload};

/// What could be read, together with what could not.
#[derive(Debug, Default)]
pub struct Reading {
    pub workloads: Vec<Workload>,
    pub services: Vec<Service>,
    pub findings: Vec<Finding>,
    /// What the text was taken for.
    pub forms: Vec<&'static str>,
    /// The wrappings that were taken off, and the damage that was mended.
    pub tidying: Tidying,
    /// What was passed over, and how many of each.
    pub skipped: Vec<(String, usize)>,
    /// Some of the text could not be read at all.
    pub is_broken: bool,
    /// How many documents went through the parser, rather than coming from the last reading.
    pub parsed: usize,
    /// Some Kubernetes object was recognised, if only to be skipped.
    pub has_objects: bool,
    /// For each text, where its lines start.
    line_starts: Vec<Vec<u32>>,
    pub(super) documents: Vec<Document>,
    nodes: usize,
    containers: usize,
    is_past_limit: bool,
}

impl Reading {
    /// Counted from 1.
    pub fn line(&self, span: Span) -> usize {
        self.line_starts
            .get(span.file as usize)
            .map_or(0, |starts| starts.partition_point(|&start| start <= span.start))
            + 1
    }

    /// Where each line of the first text starts, but for the first.
    pub fn line_starts(&self) -> &[u32] {
        self.line_starts.first().map_or(&[], Vec::as_slice)
    }

    pub(super) fn took_for(&mut self, form: &'static str) {
        if !self.forms.contains(&form) {
            self.forms.push(form);
        }
    }

    pub(super) fn skip(&mut self, what: &str) {
        const MOST_KINDS: usize = 40;
        let is_new = self.skipped.iter().all(|(other, _)| other != what);
        let what = if is_new && self.skipped.len() >= MOST_KINDS { "other" } else { what };
        match self.skipped.iter_mut().find(|(other, _)| other == what) {
            Some((_, count)) => *count += 1,
            None => self.skipped.push((what.to_owned(), 1)),
        }
    }

    pub(super) fn report(&mut self, rule: &'static str, severity: Severity, span: Span, message: impl Into<String>) {
        if self.findings.len() < MAX_FINDINGS {
            self.findings.push(Finding::new(rule, severity, span, message));
        } else {
            self.refuse(span, format!("There are more than {MAX_FINDINGS} problems, which is the limit."));
        }
    }

    pub(super) fn unreadable(&mut self, span: Span, message: impl Into<String>) {
        self.is_broken = true;
        self.report("unreadable", Severity::Error, span, message);
    }

    fn refuse(&mut self, span: Span, message: String) {
        if !std::mem::replace(&mut self.is_past_limit, true) {
            self.is_broken = true;
            self.findings.push(Finding::new("too-large", Severity::Error, span, message));
        }
    }

    pub(super) fn is_past_limit(&self) -> bool {
        self.is_past_limit
    }

    /// Adds a workload, and gives it the findings made since there were `findings_before`.
    pub(super) fn add(&mut self, workload: Workload, findings_before: usize) {
        self.containers += workload.containers.len();
        if self.containers > MAX_CONTAINERS {
            return self.refuse(
                workload.span,
                format!("There are more than {MAX_CONTAINERS} containers, which is the limit."),
            );
        }
        for finding in &mut self.findings[findings_before..] {
            finding.workload.get_or_insert(self.workloads.len());
        }
        self.workloads.push(workload);
    }
}

/// Remembers the last text's trees, so that an edit parses only the document it changed.
#[derive(Default)]
pub struct Reader {
    pub side: Side,
    known: HashMap<String, Parsed>,
    previous: HashMap<String, Parsed>,
}

impl Reader {
    pub fn read(&mut self, texts: &[&str]) -> Reading {
        self.previous = std::mem::take(&mut self.known);
        let mut reading = Reading::default();
        for (file, text) in (0..).zip(texts) {
            reading.line_starts.push(paste::line_ends(text).take(MAX_LINES).map(|end| end as u32 + 1).collect());
            self.read_text(Text { file, text }, &mut reading);
        }
        self.previous.clear();
        if reading.is_past_limit {
            reading.workloads.clear();
            reading.findings.retain(|finding| finding.rule == "too-large");
            reading.findings.iter_mut().for_each(|finding| finding.workload = None);
        }
        let publishing: Vec<_> = reading.services.iter().filter(|service| service.publishes_unready).collect();
        for workload in &mut reading.workloads {
            workload.published_unready_by =
                publishing.iter().find(|service| service.selects(workload)).map(|service| service.name.clone());
        }
        reading
    }

    fn read_text(&mut self, source: Text<'_>, reading: &mut Reading) {
        let start = source.span_at(0..0);
        if source.text.len() > MAX_BYTES {
            return reading.refuse(start, format!("This is larger than {} MiB, which is the limit.", MAX_BYTES >> 20));
        }
        if let Some(at) = memchr::memchr(0, source.text.as_bytes()) {
            return reading.unreadable(source.span_at(at..at + 1), "This holds a NUL byte, so it is not a text file.");
        }
        let lines: Vec<_> = paste::lines(source.text).take(MAX_LINES + 1).collect();
        if lines.len() > MAX_LINES {
            return reading.refuse(start, format!("This has more than {MAX_LINES} lines, which is the limit."));
        }
        if lines.iter().filter(|line| line.text.starts_with("---")).count() > MAX_DOCUMENTS {
            return reading.refuse(start, format!("This has more than {MAX_DOCUMENTS} documents, which is the limit."));
        }
        for block in paste::unwrap(lines, self.side, &mut reading.tidying) {
            self.read_block(source, &block, true, reading);
        }
    }

    fn read_block<'a>(&mut self, source: Text<'a>, block: &Block<'a>, opens_strings: bool, reading: &mut Reading) {
        let parts = paste::parts(block);
        let last = parts.len().saturating_sub(1);
        for (index, part) in parts.into_iter().enumerate() {
            match part {
                _ if reading.is_past_limit => return,
                Part::Definition => {
                    reading.has_objects = true;
                    reading.skip("CustomResourceDefinition");
                }
                Part::Prose => reading.skip("line of other text"),
                Part::Document(Syntax::Describe, lines) => describe::read(source, &lines, reading),
                Part::Document(Syntax::Terraform, lines) => terraform::read(source, &lines, reading),
                Part::Document(Syntax::Yaml, lines) => {
                    let part = Block {
                        lines,
                        is_excerpt: block.is_excerpt,
                        cut_above: block.cut_above && index == 0,
                        cut_below: block.cut_below && index == last,
                    };
                    let strings = self.read_yaml(source, &part, reading);
                    // Patches and chart values are often YAML inside a string.
                    for span in strings.into_iter().filter(|_| opens_strings) {
                        let position = |end: u32| part.lines.partition_point(|line| source.span(line.text).start < end);
                        let mut lines = part.lines[position(span.start)..position(span.end)].to_vec();
                        paste::dedent(&mut lines);
                        self.read_block(source, &Block { lines, ..Block::default() }, false, reading);
                    }
                }
            }
        }
    }

    /// Returns the strings in it that hold YAML of their own.
    fn read_yaml<'a>(&mut self, source: Text<'a>, part: &Block<'a>, reading: &mut Reading) -> Vec<Span> {
        let is_other_text = || part.is_excerpt && !part.lines.iter().any(|&line| objects::is_manifest_line(line));
        let (tidy, parsed) = match self.parse_or_repair(source, &part.lines, reading) {
            Ok(read) => read,
            Err((error, span)) => {
                match error.is_limit {
                    true => {
                        reading.is_broken = true;
                        reading.report("too-large", Severity::Error, span, error.message);
                    }
                    false if is_other_text() => reading.skip("block of other text"),
                    false => reading.unreadable(span, error.message),
                }
                return Vec::new();
            }
        };
        let (cut_above, cut_below) = (part.cut_above, part.cut_below);
        let document = Document {
            file: source.file,
            tidied: tidy.tidied,
            root: parsed.root,
            is_template: tidy.is_template,
            cut_above,
            cut_below,
        };
        reading.nodes += parsed.weight;
        if reading.nodes > MAX_NODES {
            reading.refuse(
                document.root().key_span(),
                format!("There are more than {MAX_NODES} keys and values, which is the limit."),
            );
            return Vec::new();
        }
        let root = document.root();
        if root.text().is_some() && !root.is_null() && !root.is_unknown() && !is_other_text() {
            reading
                .unreadable(root.span(), "This is plain text, not YAML. Is a colon, or the space after it, missing?");
            return Vec::new();
        }
        let workloads_before = reading.workloads.len();
        let strings = objects::read(&document, reading.documents.len(), reading);
        if reading.workloads.len() > workloads_before {
            if let Some(place) = tidy.unseen {
                let message = "This template expression writes lines that cannot be seen here, and they may hold probes or hooks. For the full answer, paste the output of `helm template`.";
                reading.report("template-unseen", Severity::Note, source.span_at(place), message);
            }
            reading.documents.push(document);
        }
        strings
    }

    fn parse_or_repair<'a>(
        &mut self,
        source: Text<'a>,
        lines: &[Line<'a>],
        reading: &mut Reading,
    ) -> Result<(Tidy, Parsed), (SyntaxError, Span)> {
        let tidy = paste::tidy(source, lines, &mut reading.tidying);
        let error = match self.parse(&tidy.tidied.text, reading) {
            Ok(parsed) => return Ok((tidy, parsed)),
            Err(error) => error,
        };
        let mut start = tidy.tidied.original_start(error.offset);
        let mut error = error;
        if let Some((repaired, what)) = (!error.is_limit && lines.iter().any(|&line| objects::is_manifest_line(line)))
            .then(|| paste::repair(lines))
            .flatten()
        {
            let tidy = paste::tidy(source, &repaired, &mut reading.tidying);
            match self.parse(&tidy.tidied.text, reading) {
                Ok(parsed) => {
                    reading.tidying.note(what);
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

    fn parse(&mut self, text: &str, reading: &mut Reading) -> Result<Parsed, SyntaxError> {
        let (key, parsed) = match self.previous.remove_entry(text) {
            Some(entry) => entry,
            None if self.known.contains_key(text) => return Ok(self.known[text].clone()),
            None => {
                reading.parsed += 1;
                (text.to_owned(), yaml::parse(text)?)
            }
        };
        self.known.insert(key, parsed.clone());
        Ok(parsed)
    }
}
