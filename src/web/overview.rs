//! The table of workloads. Only the rows in view exist, so its size does not matter.

use leptos::html::Div;
use leptos::prelude::*;

use super::browser::pixels;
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

pub fn overview(page: Page) -> AnyView {
    let has_many = Memo::new(move |_| page.shown.read().analysis.workloads().len() > 1);
    (move || has_many.get().then(|| table(page))).into_any()
}

fn table(page: Page) -> AnyView {
    let analysis = Memo::new_with_compare(
        move |_| page.shown.read().analysis.clone(),
        |a, b| a.zip(b).is_none_or(|(a, b)| !std::sync::Arc::ptr_eq(a, b)),
    );
    let rows = Memo::new(move |_| overview::rows(&analysis.read(), page.fault.get()));
    let (filter, order) = (RwSignal::new(String::new()), RwSignal::new(None::<(Column, bool)>));
    let arranged = Memo::new(move |_| overview::arrange(&rows.read(), &filter.read(), order.get()));
    let (scroller, scrolled) = (NodeRef::<Div>::new(), RwSignal::new(0));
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
    // Keeps the chosen row in view.
    let pick = Memo::new(move |_| page.shown.read().pick);
    Effect::new(move || {
        let (pick, rows) = (pick.get(), rows.read_untracked());
        let place = arranged.read_untracked().iter().position(|&at| Some(rows[at].pick) == pick);
        if let Some((top, scroller)) = place.map(|place| (place * ROW_HEIGHT) as i32).zip(scroller.get()) {
            scroller.set_scroll_top(
                scroller.scroll_top().min(top).max(top + 2 * ROW_HEIGHT as i32 - scroller.client_height()),
            );
        }
    });
    let heading = move |(column, title): (Column, &'static str)| {
        let direction = move || {
            order
                .get()
                .filter(|&(sorted, _)| sorted == column)
                .map(|(_, reversed)| if reversed == (column == Column::Name) { "descending" } else { "ascending" })
        };
        let sort = move |_| {
            order.update(|order| *order = Some((column, *order == Some((column, false)))));
            scroller.get_untracked().inspect(|scroller| scroller.set_scroll_top(0));
        };
        view! { <th scope="col" aria-sort=direction><button type="button" on:click=sort>{title}</button></th> }
    };
    let summary = move || {
        let (shown, all) = (arranged.read().len(), count(rows.read().len() as i64, "container"));
        if filter.read().is_empty() { all } else { format!("{shown} of {all}") }
    };
    view! {
        <section class="card" id="workloads" aria-label="Workloads">
            <div class="card-head">
                <h2>{summary}</h2>
                <input type="search" id="filter" aria-label="Filter the workloads" placeholder="Filter: a name, removal>20, findings>0" on:input=move |event| filter.set(event_target_value(&event)) />
            </div>
            <div class="scroller" node_ref=scroller on:scroll=move |event| scrolled.set(event_target::<web_sys::Element>(&event).scroll_top().max(0) as usize)>
                <table aria-rowcount=move || arranged.read().len() + 1>
                    <thead><tr aria-rowindex="1">{COLUMNS.map(heading).collect_view()}</tr></thead>
                    <tbody>
                        <tr aria-hidden="true" style:height=move || pixels(first.get() * ROW_HEIGHT)></tr>
                        <For each=in_view key=|(place, row)| format!("{place}{row:?}") children=move |(place, each)| row(page, place, each) />
                        <tr aria-hidden="true" style:height=move || pixels(arranged.read().len().saturating_sub(first.get() + ROWS_DRAWN) * ROW_HEIGHT)></tr>
                    </tbody>
                </table>
            </div>
        </section>
    }
    .into_any()
}

fn row(page: Page, place: usize, Row { pick, workload, container, figures, problems, cause, .. }: Row) -> AnyView {
    let open = move |_| {
        page.choose(pick);
        untrack(|| {
            page.with_subject(|subject| {
                subject.container().all_probes().map(|probe| probe.span).min().unwrap_or(subject.container().span)
            })
        })
        .inspect(|&span| editor::reveal(page, span));
    };
    let is_chosen = move || (page.shown.read().pick == Some(pick)).then_some("true");
    view! {
        <tr aria-rowindex=place + 2 aria-current=is_chosen on:click=open>
            <th scope="row"><button type="button">{cause.map(|cause| view! { <b>{cause}" "</b> })}{printable(&workload)}<span class="hint">" "{printable(&container)}</span></button></th>
            {figures.map(|range| view! { <td>{range.to_string()}</td> }).collect_view()}
            <td class:problems=problems != 0>{problems}</td>
        </tr>
    }
    .into_any()
}
