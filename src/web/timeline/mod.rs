//! The stories: their tabs, words and chart.

mod handles;
mod plot;
mod table;

use leptos::prelude::*;

use super::Page;
use super::compare::Comparison;
use super::dom::{Element, el};
use super::parts::{button, checkbox, choice, notes};
use crate::model::ProbeKind;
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

pub fn timeline(page: Page, telling: Memo<Telling>) -> Element {
    let plot = Plot::new(page, telling);
    let story = move || telling.read().play.story;
    let tab = move |own: Story| {
        el("span")
            .hidden_if(move || !page.with_subject(|subject| own.applies_to(subject)).unwrap_or(false))
            .child(choice(own.title(), move || story() == own, move || page.play.set(Play::of(own))))
    };
    let told = move || {
        let row = |Row { name, label, value }: &Row| {
            el("div").child(el("dt").text(label)).child(el("dd").attr("data-range", name).text(value))
        };
        let telling = telling.read();
        vec![el("p#story").prose(&telling.sentence), el("dl.ranges").children(telling.ranges.iter().map(row))]
    };
    let runs = el("div.choices[role=group][aria-label=Run]")
        .hidden_if(move || story() == Story::LastRun)
        .child(extreme(page, "Earliest", Lean::Earliest))
        .child(extreme(page, "Latest", Lean::Latest));
    let zoom = el("div.choices.zoom[role=group][aria-label=Zoom]")
        .child(button("−", move || plot.zoom_by(2.0, None)).attr("aria-label", "Zoom out"))
        .child(button("+", move || plot.zoom_by(0.5, None)).attr("aria-label", "Zoom in"))
        .child(button("Fit", move || plot.fit()));
    let chart = el("div")
        .hidden_if(move || telling.read().scene.is_none())
        .child(plot.view())
        .child(el("div.plot-tools").child(runs).children(options(page, telling)).child(zoom))
        .child(table::table(plot));
    el("section.card.stories[aria-label=Timeline]")
        .hidden_if(move || !page.has_spec())
        .child(el("div.tabs[role=group][aria-label=Story]").children(Story::ALL.into_iter().map(tab)))
        .slot(told)
        .child(chart)
        .slot(move || notes(&telling.read().notes))
}

/// Jumps to the run that reaches a bound and, pressed again, back to an everyday one.
fn extreme(page: Page, label: &'static str, lean: Lean) -> Element {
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

fn options(page: Page, telling: Memo<Telling>) -> [Element; 2] {
    let play = move || telling.read().play;
    let ending = move |label, ending| {
        choice(
            label,
            move || play().ending == Some(ending),
            move || page.play.update(|play| (play.ending, play.at) = (Some(ending), None)),
        )
    };
    let has = move |story, probe: fn(crate::timing::Subject<'_>) -> bool| {
        play().story == story && page.with_subject(probe).unwrap_or(false)
    };
    let endings = el("div.choices[role=group][aria-label=Each run ends]")
        .hidden_if(move || !has(Story::CrashLoop, |subject| subject.boot_guard().is_some()))
        .child(ending("It exits", Ending::Exit))
        .child(ending("A probe kills it", Ending::ProbeKill));
    let fails_liveness = checkbox(
        move || play().fails_liveness == Some(true),
        move |fails| page.play.update(|play| play.fails_liveness = Some(fails)),
    );
    let stall = el("label")
        .hidden_if(move || !has(Story::Stalls, |subject| subject.working(ProbeKind::Liveness).is_some()))
        .child(fails_liveness)
        .text("liveness fails too");
    [endings, stall]
}
