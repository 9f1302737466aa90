//! One scenario at a time: its sentence, assumptions, figures and chart.

mod assumptions;
mod cards;
mod comparison;
mod incident;

use leptos::prelude::*;

use super::Page;
use super::controls::{Choice, Notes, Prose};
use super::findings::{FoldedNotes, Warnings};
use super::timeline::Timeline;
use crate::report::stories::{Play, Story};
use crate::report::{headline, words};
use assumptions::Assumptions;
use cards::Cards;
use comparison::Comparison;
use incident::{Diagnosis, Placement};

const GROUPS: [(&str, &[Story]); 3] = [
    ("", &[Story::LastRun]),
    ("One pod", &[Story::Breaks, Story::Stalls, Story::Starts, Story::CrashLoop, Story::Shutdown]),
    ("All replicas", &[Story::Rollout, Story::NodeDies]),
];

#[component]
pub fn Scenario() -> impl IntoView {
    let page = Page::get();
    let is_diagnosis = Memo::new(move |_| page.story() == Story::LastRun);
    let sentence = Memo::new(move |_| match page.pick.get() {
        None => words::nothing_found(&page.latest.read().reading),
        Some(_) if is_diagnosis.get() => {
            page.with_diagnosis(|diagnosis| diagnosis.sentence.clone()).unwrap_or_default()
        }
        Some(_) => page.telling.read().sentence.clone(),
    });
    let caveats =
        Memo::new(move |_| page.with_subject(headline::caveats).filter(|_| !is_diagnosis.get()).unwrap_or_default());
    view! {
        <nav class="tabs" aria-label="Scenario" hidden=move || page.pick.read().is_none()>
            {GROUPS.map(|(title, stories)| view! { <TabGroup title stories /> })}
        </nav>
        <section class="answer" aria-label="The answer">
            <p id="sentence" role="status" tabindex="-1" node_ref=page.sentence>
                <Prose text=sentence />
            </p>
            <Show when=move || !is_diagnosis.get() fallback=Diagnosis>
                <Assumptions />
                <Cards />
            </Show>
            <Notes notes=caveats />
        </section>
        <Warnings />
        <Comparison />
        <Timeline />
        <Placement />
        <FoldedNotes />
    }
}

#[component]
fn TabGroup(title: &'static str, stories: &'static [Story]) -> impl IntoView {
    let page = Page::get();
    let applying = Memo::new(move |_| {
        stories.iter().copied().filter(|story| page.subject_is(|subject| story.applies_to(subject))).collect::<Vec<_>>()
    });
    view! {
        <div hidden=move || applying.read().is_empty()>
            <span hidden=title.is_empty()>{title}</span>
            <For each=move || applying.get() key=|&story| story let:story>
                <Choice
                    pressed=Signal::derive(move || page.story() == story)
                    class:trouble=move || story == Story::LastRun && page.is_in_trouble()
                    on:click=move |_| page.play.set(Play::of(story))
                >
                    {story.title()}
                </Choice>
            </For>
        </div>
    }
}
