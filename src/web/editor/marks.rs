//! Line numbers, underlines and highlights, for the lines in view only.

use std::ops::Range;

use leptos::prelude::*;

use super::LINE_HEIGHT;
use crate::model::{Severity, Span};
use crate::web::dom::{Element, el};
use crate::web::state::{Page, Pointed};

/// More than the tallest editor shows.
const LINES_DRAWN: usize = 70;

type Scroll = RwSignal<(i32, i32)>;

/// Counted from 0.
fn first_line(scroll: Scroll) -> usize {
    (scroll.get().1 / LINE_HEIGHT).max(0) as usize
}

/// Keeps a layer that starts at the first line in view level with the text.
fn following(layer: Element, scroll: Scroll, follows_sideways: bool) -> Element {
    layer.live(move |layer| {
        let (left, top) = scroll.get();
        let (x, y) = (if follows_sideways { -left } else { 0 }, first_line(scroll) as i32 * LINE_HEIGHT - top);
        layer.set_style("transform", &format!("translate({x}px, {y}px)"));
    })
}

pub fn gutter(page: Page, scroll: Scroll) -> Element {
    let lines = move || page.reading.read().line_starts().len() + 1;
    let numbers =
        move || (first_line(scroll) + 1..=lines()).take(LINES_DRAWN).map(|number| format!("{number}\n")).collect();
    el("div.gutter[aria-hidden=true]")
        .live(move |gutter| gutter.set_style("width", &format!("{}ch", lines().to_string().len().max(2))))
        .child(following(el("pre"), scroll, false).live_text(numbers))
}

struct Mark {
    class: &'static str,
    lines: Range<usize>,
    /// In characters; none for whole lines.
    columns: Option<Range<usize>>,
}

fn marks_in_view(page: Page, first: usize) -> Vec<Mark> {
    let (text, reading, shown) = (page.text.read(), page.reading.read(), page.shown.read());
    let line = |offset| reading.line(Span { start: offset, ..Span::default() }) - 1;
    let underline = |span: Span, severity: Severity| {
        let at = line(span.start);
        let line_start = at.checked_sub(1).map_or(0, |above| reading.line_starts()[above]);
        let column = text.get(line_start as usize..span.start as usize)?.chars().count();
        let length =
            text.get(span.start as usize..span.end as usize)?.lines().next().unwrap_or_default().chars().count();
        Some(Mark { class: severity.name(), lines: at..at + 1, columns: Some(column..column + length.max(1)) })
    };
    let findings = if shown.is_stale { &reading.findings } else { &shown.analysis.findings };
    let in_view = findings.iter().filter(|finding| {
        finding.severity > Severity::Note && (first..first + LINES_DRAWN).contains(&line(finding.span.start))
    });
    let pointed = match page.pointed.get() {
        Some(Pointed::Text(span)) => Some(span),
        Some(Pointed::Probe(kind)) if !shown.is_stale => {
            shown.subject().and_then(|subject| subject.container().probe(kind)).map(|probe| probe.extent())
        }
        _ => None,
    };
    let highlight =
        pointed.map(|span| Mark { class: "pointed", lines: line(span.start)..line(span.end) + 1, columns: None });
    highlight
        .into_iter()
        .chain(in_view.take(2 * LINES_DRAWN).filter_map(|finding| underline(finding.span, finding.severity)))
        .collect()
}

pub fn marks(page: Page, scroll: Scroll) -> Element {
    let draw = move |Mark { class, lines, columns }| {
        let (mark, columns) = (el("div").attr("class", class), columns.unwrap_or(0..2000));
        mark.set_pixels("top", (lines.start as i32 - first_line(scroll) as i32) * LINE_HEIGHT);
        mark.set_pixels("height", lines.len() as i32 * LINE_HEIGHT);
        mark.set_style("left", &format!("{}ch", columns.start));
        mark.set_style("width", &format!("{}ch", columns.len()));
        mark
    };
    following(el("div.marks[aria-hidden=true]"), scroll, true)
        .slot(move || marks_in_view(page, first_line(scroll)).into_iter().map(draw))
}
