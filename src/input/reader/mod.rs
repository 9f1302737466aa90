//! Reads whole texts: every part in turn, each by the reader for its form.

mod damaged;

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::document::Document;
use super::limits::{MAX_BYTES, MAX_DOCUMENTS, MAX_LINES, MAX_NODES, looks_past_max_nodes};
use super::line::{self, Line, Text};
use super::paste::{self, Block, Part, Syntax, Tidy};
use super::tidying::Side;
use super::yaml::{self, Parsed, SyntaxError};
use super::{Reading, describe, elsewhere, layers, objects, terraform};
use crate::model::{Pace, RuleName, Severity, Span, at_once};

type Object<'a> = (Block<'a>, Tidy, Parsed);

/// Remembers the last text's trees, so that an edit parses only the document it changed.
#[derive(Default)]
pub struct Reader {
    side: Side,
    merges: bool,
    known: HashMap<String, Parsed>,
    previous: HashMap<String, Parsed>,
}

impl Reader {
    /// Reads what a diff takes away, rather than what it leaves.
    pub fn of_old_side() -> Self {
        Self { side: Side::Old, ..Self::default() }
    }

    /// Lays each text over those before it.
    pub fn merging(self, merges: bool) -> Self {
        Self { merges, ..self }
    }

    pub fn read(&mut self, texts: &[&str]) -> Reading {
        at_once(async |pace| self.read_in_steps(texts, pace).await)
    }

    /// Pauses between documents. What it has parsed is remembered even if it is given up there.
    pub async fn read_in_steps(&mut self, texts: &[&str], pace: &mut impl Pace) -> Reading {
        self.previous.extend(self.known.drain());
        let mut reading = Reading::default();
        reading.layers = self.merges.then(Vec::new);
        for (file, text) in (0..).zip(texts) {
            self.read_text(Text { file, text }, pace, &mut reading).await;
        }
        layers::read(reading.layers.take().unwrap_or_default(), &mut reading);
        self.previous.clear();
        reading.finish();
        reading
    }

    async fn read_text<'a>(&mut self, source: Text<'a>, pace: &mut impl Pace, reading: &mut Reading) {
        let mut lines = lines_of(source, pace, reading).await;
        line::restore_first_indent(&mut lines);
        line::dedent(&mut lines);
        if paste::apply_hunks(&mut lines, self.side) {
            reading.tidying.note(self.side.dropped());
            reading.took_for("a diff over its base");
            reading.is_layered = true;
        }
        // From here up to the present document, the text is not yet understood.
        let (mut unread, mut in_fence) = (0, false);
        for range in paste::whole::documents(&lines) {
            let document = &lines[range.clone()];
            let is_definition = !in_fence && paste::whole::is_definition(document);
            let objects = match in_fence || is_definition {
                true => Vec::new(),
                false => self.parse_objects(source, document, pace, reading).await,
            };
            if objects.is_empty() && !is_definition {
                in_fence ^= paste::whole::leaves_fence_open(document);
                continue;
            }
            self.guess(source, &lines[std::mem::replace(&mut unread, range.end)..range.start], pace, reading).await;
            if is_definition {
                self.read_part(source, Part::Definition, false, reading);
            }
            for (block, tidy, parsed) in objects {
                pause_at(source, block.lines[0], pace).await;
                let strings = read_document(source, &block, tidy, parsed, reading);
                self.read_strings(source, &block, strings, reading);
            }
        }
        self.guess(source, &lines[unread..], pace, reading).await;
    }

    /// For text that is no Kubernetes object as it stands.
    async fn guess<'a>(&mut self, source: Text<'a>, lines: &[Line<'a>], pace: &mut impl Pace, reading: &mut Reading) {
        if self.read_oddly_spaced_output(source, lines, reading) {
            return;
        }
        for part in paste::unwrap(lines.to_vec(), self.side, &mut reading.tidying).iter().flat_map(paste::parts) {
            if let Part::Document(_, block) = &part {
                pause_at(source, block.lines[0], pace).await;
            }
            self.read_part(source, part, true, reading);
        }
    }

    /// kubectl's output and logs are known by their words, which the spaces of a web page would run together.
    fn read_oddly_spaced_output(&mut self, source: Text<'_>, lines: &[Line<'_>], reading: &mut Reading) -> bool {
        let is_odd = |line: &Line<'_>| !line.text.is_ascii() && line.text.contains(line::is_odd_space);
        let spaced: Vec<_> =
            lines.iter().filter(|line| is_odd(line)).map(|line| line::with_plain_spaces(line.text)).collect();
        if !describe::is_output(&spaced.iter().map(|text| Line::new(text)).collect::<Vec<_>>()) {
            return false;
        }
        let place = |line: &Line<'_>| source.offset(line.text).map(|start| start..start + line.text.len());
        let mut plain = source.text.to_owned();
        for (line, text) in lines.iter().filter(|line| is_odd(line)).zip(&spaced) {
            place(line).into_iter().for_each(|place| plain.replace_range(place, text));
        }
        let lines = lines
            .iter()
            .map(|line| Line { text: place(line).map_or(line.text, |place| plain[place].trim_end()), ..*line });
        reading.tidying.note("non-breaking spaces");
        for part in paste::unwrap(lines.collect(), self.side, &mut reading.tidying).iter().flat_map(paste::parts) {
            self.read_part(Text { text: &plain, ..source }, part, true, reading);
        }
        true
    }

    /// The items of a list, or the one object, or none.
    async fn parse_objects<'a>(
        &mut self,
        source: Text<'a>,
        lines: &[Line<'a>],
        pace: &mut impl Pace,
        reading: &mut Reading,
    ) -> Vec<Object<'a>> {
        let mut objects = Vec::new();
        for item in paste::whole::list_items(lines).unwrap_or_default() {
            pause_at(source, item[0], pace).await;
            let Some(object) = self.parse_as_written(source, &item, reading) else {
                objects.clear();
                break;
            };
            objects.push(object);
        }
        if objects.is_empty() {
            return Vec::from_iter(self.parse_as_written(source, lines, reading));
        }
        reading.took_for("list");
        objects
    }

    /// None unless these lines are a Kubernetes object as they stand.
    fn parse_as_written<'a>(
        &mut self,
        source: Text<'a>,
        lines: &[Line<'a>],
        reading: &mut Reading,
    ) -> Option<Object<'a>> {
        let is_telling = |&&line: &&Line<'_>| line.text.contains("kind") || objects::is_manifest_line(line);
        lines.iter().find(is_telling).filter(|_| !reading.is_past_limit())?;
        let (first, last) =
            (lines.iter().position(|line| !line.is_blank())?, lines.iter().rposition(|line| !line.is_blank())?);
        let (mut lines, mut tidying) = (lines[first..=last].to_vec(), reading.tidying.clone());
        line::restore_first_indent(&mut lines);
        line::dedent(&mut lines);
        (!paste::flush::is_flush(&lines)).then_some(())?;
        let tidy = paste::as_written(source, &lines, &mut tidying);
        let parsed = self.parse(&tidy.tidied.text, reading).ok();
        let parsed = parsed.filter(|parsed| paste::whole::is_kubernetes(&parsed.root, &tidy.tidied.text))?;
        reading.tidying = tidying;
        Some((Block { lines, ..Block::default() }, tidy, parsed))
    }

    /// Patches and chart values are often YAML inside a string.
    fn read_strings<'a>(&mut self, source: Text<'a>, block: &Block<'a>, strings: Vec<Span>, reading: &mut Reading) {
        for span in strings {
            let position = |end: u32| block.lines.partition_point(|line| source.span(line.text).start < end);
            let mut lines = block.lines.get(position(span.start)..position(span.end)).unwrap_or_default().to_vec();
            line::dedent(&mut lines);
            for part in paste::parts(&Block { lines, has_gaps: true, ..Block::default() }) {
                self.read_part(source, part, false, reading);
            }
        }
    }

    fn read_part<'a>(&mut self, source: Text<'a>, part: Part<'a>, opens_strings: bool, reading: &mut Reading) {
        let (first, has_gaps) = (reading.workloads.len(), matches!(&part, Part::Document(_, block) if block.has_gaps));
        match part {
            _ if reading.is_past_limit() => {}
            Part::Definition => {
                reading.has_objects = true;
                reading.skip("CustomResourceDefinition");
            }
            Part::Prose => reading.skip("line of other text"),
            Part::Document(Syntax::Describe, block) => {
                let first = reading.sightings.len();
                describe::read(source, &block.lines, reading);
                for sighting in reading.sightings[first..].iter_mut().filter(|each| each.namespace.is_none()) {
                    sighting.namespace = block.namespace.map(str::to_owned);
                }
            }
            Part::Document(Syntax::Terraform, block) => terraform::read(source, &block.lines, reading),
            Part::Document(Syntax::Yaml, block) => {
                let strings = self.read_yaml(source, &block, reading);
                if opens_strings {
                    self.read_strings(source, &block, strings, reading);
                }
            }
        }
        if has_gaps {
            reading.doubt_absent_probes(first);
        }
    }

    fn parse(&mut self, text: &str, reading: &mut Reading) -> Result<Parsed, SyntaxError> {
        let entry = match self.known.entry(text.to_owned()) {
            Entry::Occupied(known) => return Ok(known.get().clone()),
            Entry::Vacant(entry) => entry,
        };
        let remembered = self.previous.get(text).cloned();
        reading.parsed += usize::from(remembered.is_none());
        Ok(entry.insert(remembered.map_or_else(|| yaml::parse(text), Ok)?).clone())
    }
}

async fn pause_at(source: Text<'_>, line: Line<'_>, pace: &mut impl Pace) {
    pace.progress(f64::from(source.span(line.text).start) / source.text.len() as f64);
    pace.pause().await;
}

/// No lines for a text that is past a limit.
async fn lines_of<'a>(source: Text<'a>, pace: &mut impl Pace, reading: &mut Reading) -> Vec<Line<'a>> {
    pace.pause().await;
    let line_starts: Vec<_> = line::line_ends(source.text).take(MAX_LINES).map(|end| end as u32 + 1).collect();
    pace.pause().await;
    let is_separator = |&&start: &&u32| source.text.as_bytes()[start as usize..].starts_with(b"---");
    let has_too_many_documents =
        line_starts.len() >= MAX_DOCUMENTS && line_starts.iter().filter(is_separator).count() >= MAX_DOCUMENTS;
    let excess = [
        (source.text.len() > MAX_BYTES).then(|| format!("is larger than {} MiB", MAX_BYTES >> 20)),
        (line_starts.len() == MAX_LINES).then(|| format!("has more than {MAX_LINES} lines")),
        has_too_many_documents.then(|| format!("has more than {MAX_DOCUMENTS} documents")),
        looks_past_max_nodes(source.text).then(|| format!("holds more than {MAX_NODES} keys and values")),
    ];
    reading.line_starts.push(line_starts);
    if let Some(excess) = excess.into_iter().flatten().next() {
        reading.refuse(source.span_at(0..0), format!("This {excess}, which is the limit."));
    } else if let Some(at) = memchr::memchr(0, source.text.as_bytes()) {
        let message =
            "This holds a NUL byte: it is not a text file, or is UTF-16 without a byte order mark. Save it as UTF-8.";
        reading.unreadable(source, source.span_at(at..at + 1), message);
    } else {
        pace.pause().await;
        let lines = line::lines(source.text, &reading.line_starts[source.file as usize]);
        pace.pause().await;
        return lines;
    }
    Vec::new()
}

fn is_other_text(part: &Block<'_>) -> bool {
    part.is_excerpt && !part.lines.iter().any(|&line| objects::is_manifest_line(line))
}

/// Returns the strings in it that hold YAML of their own.
fn read_document(source: Text<'_>, part: &Block<'_>, tidy: Tidy, parsed: Parsed, reading: &mut Reading) -> Vec<Span> {
    let document = Document {
        files: vec![(0, source.file)],
        tidied: tidy.tidied,
        root: parsed.root,
        is_template: tidy.is_template,
        is_slice: tidy.is_slice,
        cut_above: part.cut_above,
        cut_below: part.cut_below,
        has_gaps: part.has_gaps,
    };
    let root = document.root();
    reading.weight += parsed.weight;
    reading.document_count += 1;
    if reading.weight > MAX_NODES {
        reading
            .refuse(root.key_span(), format!("There are more than {MAX_NODES} keys and values, which is the limit."));
        return Vec::new();
    } else if root.text().is_some() && !root.is_null() && !root.is_unknown() && !is_other_text(part) {
        let plain = "This is plain text, not YAML. Is a colon, or the space after it, missing?";
        reading.unreadable(source, root.span(), elsewhere::name(&part.lines).unwrap_or(plain.to_owned()));
        return Vec::new();
    }
    if let Some(layers) = &mut reading.layers {
        layers.push(document);
        return Vec::new();
    }
    let (workloads_before, around_before) = (reading.workloads.len(), reading.around.len());
    let findings_before = reading.findings.len();
    let strings = objects::read(&document, reading.documents.len(), reading);
    reading.tie_to_text(findings_before, RuleName::PartialPatch, &document.tidied.text);
    if reading.workloads.len() > workloads_before {
        if let Some(place) = tidy.unseen {
            reading.doubt_absent_probes(workloads_before);
            let message = "This template expression writes lines that cannot be seen here, and they may hold probes or hooks. For the full answer, paste the output of `helm template`.";
            reading.report(RuleName::TemplateUnseen, Severity::Note, source.span_at(place), message);
        }
        if let Some(place) = tidy.condition {
            let message = "The figures take this template condition as true. If it is false, the lines under it do not apply. To be sure, paste the output of `helm template`.";
            reading.report(RuleName::UnknownValue, Severity::Warning, source.span_at(place), message);
        }
    }
    if reading.workloads.len() > workloads_before || reading.around.len() > around_before {
        reading.documents.push(document);
    }
    strings
}
