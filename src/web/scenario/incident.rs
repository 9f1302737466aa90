//! The diagnosis of a pod's status, and its placement on nodes. Each appears only when the text calls for it.

use leptos::prelude::*;

use crate::incident::placement::Verdict;
use crate::model::{Origin, Span};
use crate::report::words::{self, printable};
use crate::report::{headline, on_call};
use crate::web::Page;
use crate::web::controls::{CopyButton, Notes, Prose};
use crate::web::editor::LineLink;

const MOST_NODES: usize = 200;

/// What stands under a diagnosis's sentence.
#[component]
pub fn Diagnosis() -> impl IntoView {
    let page = Page::get();
    let evidence = |(text, span): (String, Span)| {
        view! {
            <li>
                <Prose text />
                " "
                <LineLink span />
            </li>
        }
    };
    let command = |command: String| {
        let shown = printable(&command);
        view! {
            <p class="command">
                <code>{shown}</code>
                <CopyButton label="Copy" text=move || command.clone() />
            </p>
        }
    };
    move || {
        let diagnosis = page.with_diagnosis(Clone::clone)?;
        let mut briefing = page.with_subject(|subject| on_call::briefing(subject.timed_pod(), &diagnosis))?;
        let lacks_spec = page.subject_is(|subject| subject.pod.origin == Origin::Listing);
        briefing.outlook.extend(lacks_spec.then(|| headline::WITHOUT_SPEC.to_owned()));
        Some(view! {
            <div id="diagnosis" class="card" data-cause=diagnosis.cause.name()>
                <h2>{briefing.heading}</h2>
                <ul>{diagnosis.evidence.into_iter().map(evidence).collect_view()}</ul>
                {briefing
                    .outlook
                    .into_iter()
                    .map(|text| {
                        view! {
                            <p>
                                <Prose text />
                            </p>
                        }
                    })
                    .collect_view()}
                {briefing.commands.into_iter().map(command).collect_view()}
            </div>
        })
    }
}

#[component]
pub fn Placement() -> impl IntoView {
    let page = Page::get();
    move || {
        let (pick, analysis) = (page.pick.get()?, page.analysis.read());
        let placement = analysis.cluster().place(analysis.subject(pick)?.pod)?;
        let row = |verdict: &Verdict| {
            let (fits, why) = (verdict.objections.is_empty(), words::node_verdict(verdict));
            view! {
                <tr>
                    <th scope="row">{printable(&analysis.reading.nodes[verdict.node].name)}</th>
                    <td class:fits=fits>{if fits { "yes" } else { "no" }}</td>
                    <td>
                        <Prose text=why />
                    </td>
                </tr>
            }
        };
        let mut notes = Vec::from_iter(words::unchecked(&placement));
        if placement.verdicts.len() > MOST_NODES {
            notes.push(format!("Only the first {MOST_NODES} nodes are listed; the summary counts all."));
        }
        Some(view! {
            <section id="placement" class="card" aria-label="Placement">
                <h2>{printable(&placement.summary)}</h2>
                <table class="plain">
                    <thead>
                        <tr>
                            <th scope="col">"Node"</th>
                            <th scope="col">"Fits"</th>
                            <th scope="col">"Why"</th>
                        </tr>
                    </thead>
                    <tbody>{placement.verdicts.iter().take(MOST_NODES).map(row).collect_view()}</tbody>
                </table>
                <Notes notes />
            </section>
        })
    }
}
