use leptos::prelude::*;

use crate::advice::compare::{self, Row};
use crate::report::words;
use crate::web::Page;

#[component]
pub fn Comparison() -> impl IntoView {
    let page = Page::get();
    let rows = Memo::new(move |_| page.with_pair(|before, after| compare::rows(before, after, page.fault.get())));
    let changed =
        Memo::new(move |_| rows.get().into_iter().flatten().filter(|row| row.before != row.after).collect::<Vec<_>>());
    let status = move || match *rows.read() {
        None => "The earlier text has no container of this name.".to_owned(),
        _ if !changed.read().is_empty() => {
            format!("What changes, if it fails by {}", words::way_of_failing(page.fault.get()))
        }
        _ if page.pinned.read().is_some() => "Now edit the text, or paste the new version over it.".to_owned(),
        _ if rows.read().iter().flatten().any(|row| row.after.unknown) => {
            "The diff changes none of the figures that it shows enough for.".to_owned()
        }
        _ => "The diff changes none of this container's figures.".to_owned(),
    };
    let row = |Row { name, title, before, after }| {
        view! {
            <tr data-row=name>
                <th scope="row">{title}</th>
                <td>{before.to_string()}</td>
                <td>
                    <b>{after.to_string()}</b>
                </td>
            </tr>
        }
    };
    view! {
        <section id="comparison" class="card" aria-label="Before and after" hidden=move || page.before.read().is_none()>
            <div class="card-head">
                <h2>"Before and after"</h2>
                <span class="hint" role="status">
                    {status}
                </span>
            </div>
            <table class="plain" hidden=move || changed.read().is_empty()>
                <thead>
                    <tr>
                        <th scope="col">"Figure"</th>
                        <th scope="col">"Before"</th>
                        <th scope="col">"After"</th>
                    </tr>
                </thead>
                <tbody>{move || changed.get().into_iter().map(row).collect_view()}</tbody>
            </table>
        </section>
    }
}
