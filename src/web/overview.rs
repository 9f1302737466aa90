//! The table of workloads. Only the rows in view exist, so its size does not matter.

use leptos::ev;
use leptos::prelude::*;

use super::dom::{Element, el};
use super::parts::{button, card_head};
use super::{Page, editor};
use crate::report::overview::{self, Column, Row};
use crate::report::words::{count, printable};

const ROW_HEIGHT: usize = 30;
const ROWS_DRAWN: usize = 14;
const COLUMNS: [(Column, &str); 6] = [
    (Column::Name, "Workload"),
    (Column::Figure(0), "Removed"),
    (Column::Figure(1), "Restart"),
    (Column::Figure(2), "Back in"),
    (Column::Figure(3), "No boot"),
    (Column::Problems, "Findings"),
];

pub fn overview(page: Page) -> impl Fn() -> Option<Element> {
    let has_many = Memo::new(move |_| page.shown.read().analysis.workloads().len() > 1);
    move || has_many.get().then(|| table(page))
}

fn table(page: Page) -> Element {
    let analysis = Memo::new_with_compare(
        move |_| page.shown.read().analysis.clone(),
        |a, b| a.zip(b).is_none_or(|(a, b)| !std::sync::Arc::ptr_eq(a, b)),
    );
    let rows = Memo::new(move |_| overview::rows(&analysis.read(), page.fault.get()));
    let (filter, order) = (RwSignal::new(String::new()), RwSignal::new(None::<(Column, bool)>));
    let arranged = Memo::new(move |_| overview::arrange(&rows.read(), &filter.read(), order.get()));
    let (scroller, scrolled) = (el("div#workload-rows.scroller"), RwSignal::new(0));
    let first = Memo::new(move |_| {
        (scrolled.get() / ROW_HEIGHT).saturating_sub(3).min(arranged.read().len().saturating_sub(ROWS_DRAWN))
    });
    let in_view = move || {
        let rows = rows.read();
        arranged
            .read()
            .iter()
            .enumerate()
            .skip(first.get())
            .take(ROWS_DRAWN)
            .map(|(place, &at)| (place, rows[at].clone()))
            .collect::<Vec<_>>()
    };
    // Keeps the chosen row in view, once the table is on the page.
    let (pick, view) = (Memo::new(move |_| page.shown.read().pick), scroller.clone());
    Effect::new(move || {
        let (pick, rows) = (pick.get(), rows.read_untracked());
        if let Some(place) = arranged.read_untracked().iter().position(|&at| Some(rows[at].pick) == pick) {
            let top = (place * ROW_HEIGHT) as i32;
            view.set_scroll_top(view.scroll_top().min(top).max(top + 2 * ROW_HEIGHT as i32 - view.client_height()));
        }
    });
    let headings = COLUMNS.iter().map(|&(column, title)| heading(column, title, order));
    let summary = move || {
        let (shown, all) = (arranged.read().len(), count(rows.read().len() as i64, "container"));
        if filter.read().is_empty() { all } else { format!("{shown} of {all}") }
    };
    let search = el("input#filter[type=search][aria-label=Filter the workloads]")
        .attr("placeholder", "Filter: a name, removal>20, findings>0")
        .on(ev::input, move |event| filter.set(event_target_value(&event)));
    let body = el("tbody")
        .child(spacer(move || first.get()))
        .keyed(in_view, move |(place, each)| row(page, *place, each))
        .child(spacer(move || arranged.read().len().saturating_sub(first.get() + ROWS_DRAWN)));
    let table = el("table")
        .live(move |table| table.set("aria-rowcount", Some(&(arranged.read().len() + 1).to_string())))
        .child(el("thead").child(el("tr[aria-rowindex=1]").children(headings)))
        .child(body);
    let follow = move |event| scrolled.set(event_target::<web_sys::Element>(&event).scroll_top().max(0) as usize);
    el("section#workloads.card[aria-label=Workloads]")
        .child(card_head(el("h2").live_text(summary), search))
        .child(scroller.on(ev::scroll, follow).child(table))
}

/// Stands for the rows that are out of view.
fn spacer(rows: impl Fn() -> usize + 'static) -> Element {
    el("tr[aria-hidden=true]").live(move |spacer| spacer.set_pixels("height", (rows() * ROW_HEIGHT) as i32))
}

fn heading(column: Column, title: &str, order: RwSignal<Option<(Column, bool)>>) -> Element {
    let direction = move || {
        let (_, reversed) = order.get().filter(|&(sorted, _)| sorted == column)?;
        Some(if reversed == (column == Column::Name) { "descending" } else { "ascending" })
    };
    let sort = move || {
        order.set(Some((column, order.get_untracked() == Some((column, false)))));
        document().get_element_by_id("workload-rows").inspect(|scroller| scroller.set_scroll_top(0));
    };
    el("th[scope=col]").live(move |heading| heading.set("aria-sort", direction())).child(button(title, sort))
}

fn row(page: Page, place: usize, row: &Row) -> Element {
    let pick = row.pick;
    let open = move |_| {
        page.choose(pick);
        editor::reveal_chosen(page);
    };
    let name = el("button[type=button]")
        .children(row.cause.map(|cause| el("b").text(cause).text(" ")))
        .text(&printable(&row.workload))
        .child(el("span.hint").text(" ").text(&printable(&row.container)));
    el("tr")
        .attr("aria-rowindex", &(place + 2).to_string())
        .live(move |row| row.set("aria-current", (page.shown.read().pick == Some(pick)).then_some("true")))
        .on(ev::click, open)
        .child(el("th[scope=row]").child(name))
        .children(row.figures.iter().map(|range| el("td").text(&range.to_string())))
        .child(el(if row.problems == 0 { "td" } else { "td.problems" }).text(&row.problems.to_string()))
}
