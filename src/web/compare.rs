//! Before and after: against a pinned text, or against the old side of a pasted diff.

use std::sync::Arc;

use leptos::prelude::*;

use super::Page;
use super::parts::choice;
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

    pub fn button(self) -> AnyView {
        let page = self.page;
        let toggle = move || {
            page.pinned.update(|pinned| {
                *pinned = pinned.is_none().then(|| (page.text.get_untracked(), page.reading.get_untracked()))
            })
        };
        choice("Compare", move || page.pinned.read().is_some(), toggle)
    }

    pub fn view(self) -> AnyView {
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
        let row = |Row { name, title, before, after }| {
            let after =
                if before == after { "the same".into_any() } else { view! { <b>{after.to_string()}</b> }.into_any() };
            (name, view! { <th scope="row">{title}</th><td>{before.to_string()}</td><td>{after}</td> })
        };
        let table = move || {
            let rows = rows.get().filter(|rows| rows.iter().any(|row| row.before != row.after))?;
            let body = rows
                .into_iter()
                .map(|each| (each.before == each.after, row(each)))
                .map(|(is_same, (name, cells))| view! { <tr class:same=is_same data-row=name>{cells}</tr> });
            Some(view! {
                <table class="plain">
                    <thead><tr><th scope="col">"Figure"</th><th scope="col">"Before"</th><th scope="col">"After"</th></tr></thead>
                    <tbody>{body.collect_view()}</tbody>
                </table>
            })
        };
        view! {
            <section class="card" id="comparison" aria-label="Before and after" hidden=move || self.before.read().is_none()>
                <div class="card-head"><h2>"Before and after"</h2><span class="hint" role="status">{status}</span></div>
                {table}
            </section>
        }
        .into_any()
    }
}
