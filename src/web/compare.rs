//! Before and after: against a pinned text, or against the old side of a pasted diff.

use std::sync::Arc;

use leptos::prelude::*;

use super::Page;
use super::dom::{Element, el};
use super::parts::{card_head, choice, table};
use super::shown::Shown;
use crate::advice::compare::{self, Row};
use crate::input::Reader;
use crate::report::words;
use crate::timing::Subject;

#[derive(Clone, Copy)]
pub struct Comparison {
    page: Page,
    /// The earlier text, with the chosen container's counterpart.
    before: Memo<Option<Shown>>,
}

impl Comparison {
    pub fn new(page: Page) -> Self {
        let old_side = Memo::new_with_compare(
            move |_| {
                page.reading
                    .read()
                    .is_diff()
                    .then(|| Arc::new(Reader::of_old_side().read(&[&page.text.read_untracked()])))
                    .filter(|old| !old.workloads.is_empty())
            },
            |before, now| before.zip(now).is_none_or(|(before, now)| before.is_some() || now.is_some()),
        );
        let before = Memo::new(move |_| {
            let reading = page.pinned.read().as_ref().map(|(_, reading)| reading.clone()).or_else(|| old_side.get())?;
            let shown = page.shown.read();
            let analysis = Arc::new(shown.analysis.alike(reading));
            let pick = shown
                .analysis
                .paired_with(&analysis)
                .into_iter()
                .find(|&(_, after)| after.is_some() && after == shown.pick)
                .and_then(|(before, _)| before);
            Some(Shown { analysis, pick, is_stale: false })
        });
        Self { page, before }
    }

    pub fn with_pair<T>(self, read: impl FnOnce(Subject<'_>, Subject<'_>) -> T) -> Option<T> {
        let (before, after) = (self.before.read(), self.page.shown.read());
        Some(read(before.as_ref()?.subject()?, after.subject()?))
    }

    pub fn button(self) -> Element {
        let page = self.page;
        let toggle = move || {
            page.pinned.update(|pinned| {
                *pinned = pinned.is_none().then(|| (page.text.get_untracked(), page.reading.get_untracked()))
            })
        };
        choice("Compare", move || page.pinned.read().is_some(), toggle)
    }

    pub fn view(self) -> Element {
        let page = self.page;
        let rows = Memo::new(move |_| self.with_pair(|before, after| compare::rows(before, after, page.fault.get())));
        let status = move || match &*rows.read() {
            None => "The earlier text has no container of this name.".to_owned(),
            Some(rows) if rows.iter().any(|row| row.before != row.after) => {
                format!("when {}", words::way_of_failing(page.fault.get()))
            }
            Some(_) if page.pinned.read().is_some() => {
                "Pinned. Now edit the text, or paste the new version over it.".to_owned()
            }
            Some(_) => "The diff changes none of this container's figures.".to_owned(),
        };
        let changes = move || {
            let rows = rows.read();
            let rows = rows.as_ref().filter(|rows| rows.iter().any(|row| row.before != row.after))?;
            Some(table(&["Figure", "Before", "After"], el("tbody").children(rows.iter().map(row))))
        };
        el("section#comparison.card[aria-label=Before and after]")
            .hidden_if(move || self.before.read().is_none())
            .child(card_head(el("h2").text("Before and after"), el("span.hint[role=status]").live_text(status)))
            .slot(changes)
    }
}

fn row(Row { name, title, before, after }: &Row) -> Element {
    let (row, after) = match before == after {
        true => (el("tr.same"), el("td").text("the same")),
        false => (el("tr"), el("td").child(el("b").text(&after.to_string()))),
    };
    row.attr("data-row", name)
        .child(el("th[scope=row]").text(title))
        .child(el("td").text(&before.to_string()))
        .child(after)
}
