//! The stories: their tabs, words and chart.

mod handles;
mod plot;

use leptos::prelude::*;

use super::Page;
use super::compare::Comparison;
use super::parts::{button, choice, notes, prose};
use crate::report::stories::{self, Play, Row, Story, Telling};
use crate::timing::back_off::Ending;
use crate::timing::sim::Lean;
use plot::Plot;

/// The chosen story of the chosen container.
pub fn telling(page: Page, comparison: Comparison) -> Memo<Telling> {
    Memo::new(move |_| {
        let (fault, play) = (page.fault.get(), page.play.get());
        let both = comparison.with_pair(|before, after| stories::tell_both(before, after, fault, &play));
        let mut telling =
            both.or_else(|| page.with_subject(|subject| stories::tell(subject, fault, &play))).unwrap_or_default();
        let shown = page.shown.read();
        if let Some(subject) = shown.subject().filter(|_| telling.play.story == Story::NodeDies) {
            stories::count_survivors(&shown.analysis.cluster(), subject.pod, &mut telling);
        }
        telling
    })
}

pub fn timeline(page: Page, telling: Memo<Telling>) -> AnyView {
    let words = Memo::new(move |_| telling.with(|telling| (telling.sentence.clone(), telling.ranges.clone())));
    let remarks = Memo::new(move |_| telling.read().notes.clone());
    let plot = Plot::new(page, telling);
    let tab = move |story: Story| {
        let applies = move || page.with_subject(|subject| story.applies_to(subject)).unwrap_or(false);
        let tab =
            choice(story.title(), move || telling.read().play.story == story, move || page.play.set(Play::of(story)));
        view! { <span hidden=move || !applies()>{tab}</span> }
    };
    let told = move || {
        let (sentence, ranges) = words.get();
        let row = |Row { name, label, value }| view! { <div><dt>{label}</dt><dd data-range=name>{value}</dd></div> };
        view! {
            <p id="story">{prose(&sentence)}</p>
            <dl class="ranges">{ranges.into_iter().map(row).collect_view()}</dl>
        }
    };
    view! {
        <section class="card stories" aria-label="Timeline" hidden=move || !page.has_spec()>
            <div class="tabs" role="group" aria-label="Story">{Story::ALL.map(tab).collect_view()}</div>
            {told}
            <div hidden=move || telling.read().scene.is_none()>
                {plot.view()}
                <div class="plot-tools">
                    <div class="choices" role="group" aria-label="Run" hidden=move || telling.read().play.story == Story::LastRun>{extreme(page, "Earliest", Lean::Earliest)}{extreme(page, "Latest", Lean::Latest)}</div>
                    {options(page, telling)}
                    <div class="choices zoom" role="group" aria-label="Zoom">
                        <button type="button" aria-label="Zoom out" on:click=move |_| plot.zoom_by(2.0, None)>"−"</button>
                        <button type="button" aria-label="Zoom in" on:click=move |_| plot.zoom_by(0.5, None)>"+"</button>
                        {button("Fit", move || plot.fit())}
                    </div>
                </div>
                {plot.table()}
            </div>
            {move || notes(&remarks.read())}
        </section>
    }
    .into_any()
}

/// Jumps to the run that reaches a bound and, pressed again, back to an everyday one.
fn extreme(page: Page, label: &'static str, lean: Lean) -> AnyView {
    let is_shown = move || {
        page.play.with(|play| {
            play.lean == lean && (play.story == Story::CrashLoop || (play.at.is_none() && play.stall.is_none()))
        })
    };
    let jump = move || {
        let (lean, play) = (if untrack(is_shown) { Lean::Typical } else { lean }, page.play.get_untracked());
        page.play.set(if play.story == Story::CrashLoop {
            Play { lean, ..play }
        } else {
            Play { lean, ..Play::of(play.story) }
        });
    };
    choice(label, is_shown, jump)
}

fn options(page: Page, telling: Memo<Telling>) -> AnyView {
    let play = Memo::new(move |_| telling.read().play);
    let ending = move |label, ending| {
        choice(
            label,
            move || play.read().ending == Some(ending),
            move || page.play.update(|play| (play.ending, play.at) = (Some(ending), None)),
        )
    };
    let has = move |story, probe: fn(crate::timing::Subject<'_>) -> bool| {
        play.read().story == story && page.with_subject(probe).unwrap_or(false)
    };
    view! {
        <div class="choices" role="group" aria-label="Each run ends" hidden=move || !has(Story::CrashLoop, |subject| subject.boot_guard().is_some())>
            {ending("It exits", Ending::Exit)}
            {ending("A probe kills it", Ending::ProbeKill)}
        </div>
        <label hidden=move || !has(Story::Stalls, |subject| subject.working(crate::model::ProbeKind::Liveness).is_some())>
            <input type="checkbox" prop:checked=move || play.read().fails_liveness == Some(true) on:change=move |event| page.play.update(|play| play.fails_liveness = Some(event_target_checked(&event))) />
            "liveness fails too"
        </label>
    }
    .into_any()
}
