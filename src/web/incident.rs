//! The diagnosis of a pod's status, and its placement on nodes. Each appears only when the text calls for it.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::parts::{notes, prose};
use super::{Page, browser, editor};
use crate::incident::Diagnosis;
use crate::incident::placement::Verdict;
use crate::model::Span;
use crate::report::on_call;
use crate::report::words::{self, printable};

const MOST_NODES: usize = 200;

pub fn current(page: Page) -> Memo<Option<Diagnosis>> {
    Memo::new(move |_| {
        let shown = page.shown.read();
        shown.analysis.diagnosis(shown.pick?.workload).cloned()
    })
}

/// What stands under a diagnosis's sentence.
pub fn details(page: Page, diagnosis: Memo<Option<Diagnosis>>) -> AnyView {
    let view = move || {
        let diagnosis = diagnosis.get()?;
        let briefing = page.with_subject(|subject| on_call::briefing(subject.pod, subject.given, &diagnosis))?;
        let evidence =
            |(text, span): &(String, Span)| view! { <li>{prose(text)}" "{editor::line_link(page, *span)}</li> };
        Some(view! {
            <div class="card" id="diagnosis" data-cause=diagnosis.cause.name()>
                <div class="card-head"><h2>"Evidence"</h2><span class="hint">{diagnosis.cause.name()}{briefing.belongs_to.map(|whose| format!(": {whose}"))}</span></div>
                <ul>{diagnosis.evidence.iter().map(evidence).collect_view()}</ul>
                {briefing.outlook.iter().map(|sentence| view! { <p>{prose(sentence)}</p> }).collect_view()}
                {briefing.commands.into_iter().map(command).collect_view()}
            </div>
        })
    };
    view.into_any()
}

fn command(command: String) -> AnyView {
    let (text, label) = (StoredValue::new(command.clone()), RwSignal::new("Copy"));
    let copy = move |_| {
        spawn_local(
            async move { label.set(if browser::copy(&text.get_value()).await { "Copied" } else { "Select it" }) },
        )
    };
    view! { <p class="command"><code>{printable(&command)}</code><button type="button" class="link" on:click=copy>{label}</button></p> }.into_any()
}

pub fn placement(page: Page) -> AnyView {
    let view = move || {
        let shown = page.shown.read();
        let placement = shown.analysis.cluster().place(shown.subject()?.pod)?;
        let row = |verdict: &Verdict| {
            let fits = verdict.objections.is_empty();
            view! {
                <tr>
                    <th scope="row">{printable(&shown.analysis.reading.nodes[verdict.node].name)}</th>
                    <td class:fits=fits>{if fits { "fits" } else { "no" }}</td>
                    <td>{prose(&words::node_verdict(verdict))}</td>
                </tr>
            }
        };
        let more = (placement.verdicts.len() > MOST_NODES)
            .then(|| format!("Only the first {MOST_NODES} nodes are listed; the summary counts all."));
        Some(view! {
            <section class="card" id="placement" aria-label="Placement">
                <h2>{printable(&placement.summary)}</h2>
                <table class="plain">
                    <thead><tr><th scope="col">"Node"</th><th scope="col">"Fits"</th><th scope="col">"Why"</th></tr></thead>
                    <tbody>{placement.verdicts.iter().take(MOST_NODES).map(row).collect_view()}</tbody>
                </table>
                {notes(&words::unchecked(&placement).into_iter().chain(more).collect::<Vec<_>>())}
            </section>
        })
    };
    view.into_any()
}
