//! Line numbers, underlines and highlights, for the lines in view only.

use std::ops::Range;

use leptos::prelude::*;

use super::LINE_HEIGHT;
use crate::model::{Severity, Span};
use crate::web::browser::pixels;
use crate::web::state::{Page, Pointed};

/// More than the tallest editor shows.
const LINES_DRAWN: usize = 70;

type Scroll = RwSignal<(i32, i32)>;

/// Counted from 0.
fn first_line(scroll: Scroll) -> Memo<usize> {
    Memo::new(move |_| (scroll.get().1 / LINE_HEIGHT).max(0) as usize)
}

fn shift(scroll: Scroll, first: Memo<usize>, follows_sideways: bool) -> impl Fn() -> String {
    move || {
        let (left, top) = scroll.get();
        format!(
            "translate({}px, {}px)",
            if follows_sideways { -left } else { 0 },
            first.get() as i32 * LINE_HEIGHT - top
        )
    }
}

pub fn gutter(page: Page, scroll: Scroll) -> AnyView {
    let (first, lines) = (first_line(scroll), Memo::new(move |_| page.reading.read().line_starts().len() + 1));
    let numbers = move || {
        (first.get() + 1..=lines.get()).take(LINES_DRAWN).map(|number| number.to_string() + "\n").collect::<String>()
    };
    view! {
        <div class="gutter" aria-hidden="true" style:width=move || format!("{}ch", lines.get().to_string().len().max(2))>
            <pre style:transform=shift(scroll, first, false)>{numbers}</pre>
        </div>
    }
    .into_any()
}

#[derive(Clone, PartialEq)]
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

pub fn marks(page: Page, scroll: Scroll) -> AnyView {
    let first = first_line(scroll);
    let marks = Memo::new(move |_| marks_in_view(page, first.get()));
    let draw = move |Mark { class, lines, columns }| {
        view! {
            <div
                class=class
                style:top=pixels((lines.start as i32 - first.get() as i32) * LINE_HEIGHT)
                style:height=pixels(lines.len() as i32 * LINE_HEIGHT)
                style:left=format!("{}ch", columns.as_ref().map_or(0, |columns| columns.start))
                style:width=format!("{}ch", columns.map_or(2000, |columns| columns.len()))
            ></div>
        }
    };
    view! { <div class="marks" aria-hidden="true" style:transform=shift(scroll, first, true)>{move || marks.get().into_iter().map(draw).collect_view()}</div> }.into_any()
}
