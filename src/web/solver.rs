//! Settings from targets.

use leptos::prelude::*;

use super::dom::{Element, el};
use super::parts::{button, checkbox};
use super::text_box::{Content, text_box};
use super::{Page, browser};
use crate::advice::solver::{self, Conflict, Probes, Target, Targets};
use crate::model::Time;
use crate::report::proposal::{self, Proposal};
use crate::timing::Subject;

pub fn solver(page: Page) -> Element {
    let targets = RwSignal::new(Targets::default());
    let outcome =
        Memo::new(move |_| targets.with(|targets| targets.times.iter().any(Option::is_some).then(|| targets.solve())));
    // What is drawn is read out, so an edit that changes no word of it must not draw it again.
    let proposal = Memo::new(move |_| {
        let (probes, shown) = (*outcome.read().as_ref()?.as_ref().ok()?, page.shown.read());
        Some(proposal::of(&probes, shown.subject().zip(Some(&*shown.analysis.reading))))
    });
    let result = move || match &*outcome.read() {
        Some(Ok(probes)) => proposal.get().map(|proposal| proposed(page, *probes, proposal)).unwrap_or_default(),
        Some(Err(conflicts)) => conflicts.iter().flat_map(|each| conflict(targets, each)).collect(),
        None => vec![el("p.hint").text("Give one or more, for the probes nearest to the usual advice that meet them.")],
    };
    let keeps_traffic = checkbox(
        move || targets.read().stall_keeps_traffic,
        move |is_checked| targets.write().stall_keeps_traffic = is_checked,
    );
    el("details#solver.card")
        .child(el("summary").text("Settings from targets"))
        .children(Target::ALL.into_iter().map(|target| row(targets, target)))
        .child(
            el("label.hint")
                .hidden_if(move || targets.read().times[Target::Stall as usize].is_none())
                .child(keeps_traffic)
                .text("The stall must not remove the pod either"),
        )
        .child(el("div.outcome[aria-live=polite]").slot(result))
}

fn row(targets: RwSignal<Targets>, target: Target) -> Element {
    let content = move || {
        let value = targets.read().times[target as usize].map(|time| time.as_secs().to_string());
        Content { value: value.unwrap_or_default(), placeholder: "any".to_owned(), ..Content::default() }
    };
    let take = move |typed: &str, _| {
        let value = Time::parse(typed).filter(|&time| time <= Time::secs(1_000_000));
        let is_valid = value.is_some() || typed.trim().is_empty();
        if is_valid {
            targets.write().times[target as usize] = value;
        }
        is_valid
    };
    el("label.assumption").child(el("span").text(target.title()).child(el("span.hint").text(" (s)"))).child(text_box(
        &format!("target-{}", target.name()),
        true,
        Box::new(content),
        Box::new(take),
    ))
}

fn proposed(page: Page, probes: Probes, proposal: Proposal) -> Vec<Element> {
    let (sentence, yaml) = (el("p").prose(&proposal.sentence), el("pre").text(&proposal.yaml));
    let apply = move || {
        let shown = page.shown.get_untracked();
        page.apply(shown.pick, &solver::changes(&probes, shown.subject().map(Subject::container)), "");
        browser::focus("sentence");
    };
    let status = RwSignal::new("");
    let copy = move || {
        browser::copy(&proposal.yaml, move |is_copied| {
            status.set(if is_copied { "Copied." } else { "Select it above, and copy." })
        })
    };
    let actions = el("div.choices")
        .child(button("Apply to the text", apply))
        .child(button("Copy YAML", copy))
        .child(el("span.hint").live_text(move || status.get().to_owned()));
    vec![sentence, yaml, actions]
}

fn conflict(targets: RwSignal<Targets>, conflict: &Conflict) -> [Element; 2] {
    let way_out = |&(target, time): &(Target, Time)| {
        button(&format!("{} {time}", target.title()), move || {
            targets.write().times[target as usize] = Some(time);
            browser::focus(&format!("target-{}", target.name()));
        })
    };
    [
        el("p.refusal").text(&proposal::conflict(conflict)),
        el("div.choices").children(conflict.nearest.iter().map(way_out)),
    ]
}
