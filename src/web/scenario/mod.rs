//! One scenario at a time: its sentence, assumptions, figures and chart.

mod assumptions;
mod cards;
mod comparison;
mod cure;
mod incident;

use leptos::prelude::*;

use super::Page;
use super::controls::{Choice, Notes, Prose};
use super::findings::{FoldedNotes, Warnings};
use super::timeline::Timeline;
use crate::report::scenarios::{Scenario, ScenarioOptions};
use crate::report::{headline, words};
use assumptions::Assumptions;
use cards::Cards;
use comparison::Comparison;
use cure::Cure;
use incident::{Diagnosis, Observations, Placement};

const GROUPS: [(&str, &[Scenario]); 3] = [
    ("", &[Scenario::LastRun]),
    ("One pod", &[Scenario::Breaks, Scenario::Stalls, Scenario::Starts, Scenario::CrashLoop, Scenario::Shutdown]),
    (
        "All replicas",
        &[
            Scenario::LoseOne,
            Scenario::Dependency,
            Scenario::Spike,
            Scenario::Rollout,
            Scenario::Drain,
            Scenario::NodeDies,
        ],
    ),
];

#[component]
pub fn Answer() -> impl IntoView {
    let page = Page::get();
    let is_diagnosis = Memo::new(move |_| page.scenario() == Scenario::LastRun);
    let is_pending = Memo::new(move |_| page.result.read().is_pending);
    let sentence = Memo::new(move |_| match page.pick.get() {
        None => words::nothing_found(&page.latest.read().reading),
        Some(_) => page.result.read().sentence.clone(),
    });
    let caveats = Memo::new(move |_| {
        page.with_subject(|subject| [headline::caveats(subject), words::cluster_notes(subject.given)].concat())
            .filter(|_| !is_diagnosis.get())
            .unwrap_or_default()
    });
    view! {
        <nav class="tabs" aria-label="Scenario" hidden=move || page.pick.read().is_none()>
            {GROUPS.map(|(title, scenarios)| view! { <TabGroup title scenarios /> })}
        </nav>
        <section
            class="answer"
            aria-label="The answer"
            class:pending=move || is_pending.get()
            aria-busy=move || is_pending.get().to_string()
        >
            {move || {
                let done = page.simulation.progress.get()?;
                Some(view! { <progress aria-label="Simulating" value=done /> })
            }}
            <p id="sentence" role="status" tabindex="-1" node_ref=page.sentence>
                <Prose text=sentence />
            </p>
            <Show when=move || !is_diagnosis.get() fallback=Diagnosis>
                <Assumptions />
                <Cards />
            </Show>
            <Notes notes=caveats />
        </section>
        <Show when=move || !is_diagnosis.get()>
            <Cure />
            <Warnings />
        </Show>
        <Comparison />
        <Timeline />
        <Show when=move || is_diagnosis.get()>
            <Observations />
            <Warnings />
        </Show>
        <Placement />
        <FoldedNotes />
    }
}

#[component]
fn TabGroup(title: &'static str, scenarios: &'static [Scenario]) -> impl IntoView {
    let page = Page::get();
    let applying = Memo::new(move |_| {
        scenarios
            .iter()
            .copied()
            .filter(|scenario| page.subject_is(|subject| scenario.applies_to(subject)))
            .collect::<Vec<_>>()
    });
    view! {
        <div hidden=move || applying.read().is_empty()>
            <span hidden=title.is_empty()>{title}</span>
            <For each=move || applying.get() key=|&scenario| scenario let:scenario>
                <Choice
                    pressed=Signal::derive(move || page.scenario() == scenario)
                    class:trouble=move || scenario == Scenario::LastRun && page.is_in_trouble()
                    on:click=move |_| page.options.set(ScenarioOptions::of(scenario))
                >
                    {scenario.title()}
                </Choice>
            </For>
        </div>
    }
}
