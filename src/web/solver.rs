//! Settings from targets.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::parts::{Content, TextBox, button, prose, text_box};
use super::{Page, browser};
use crate::advice::solver::{self, Conflict, Probes, Target, Targets};
use crate::model::Time;
use crate::report::proposal;
use crate::timing::Subject;

pub fn solver(page: Page) -> AnyView {
    let targets = RwSignal::new(Targets::default());
    let outcome =
        Memo::new(move |_| targets.with(|targets| targets.times.iter().any(Option::is_some).then(|| targets.solve())));
    let row = move |target: Target| {
        let content = Memo::new(move |_| {
            let value = targets.read().times[target as usize].map(|time| time.as_secs().to_string());
            Content { value: value.unwrap_or_default(), placeholder: "any".to_owned(), ..Content::default() }
        });
        let take = move |typed: &str, _| {
            let value = Time::parse(typed).filter(|&time| time <= Time::secs(1_000_000));
            let is_valid = value.is_some() || typed.trim().is_empty();
            if is_valid {
                targets.update(|targets| targets.times[target as usize] = value);
            }
            is_valid
        };
        view! {
            <label class="assumption">
                <span>{target.title()}<span class="hint">" (s)"</span></span>
                {text_box(TextBox { id: format!("target-{}", target.name()), label: None, is_numeric: true, content, take: Box::new(take) })}
            </label>
        }
    };
    let result = move || match outcome.get() {
        Some(Ok(probes)) => proposed(page, probes),
        Some(Err(conflicts)) => conflicts.into_iter().map(|each| conflict(targets, each)).collect_view().into_any(),
        None => {
            view! { <p class="hint">"Give one or more, for the probes nearest to the usual advice that meet them."</p> }
                .into_any()
        }
    };
    view! {
        <details class="card" id="solver">
            <summary>"Settings from targets"</summary>
            {Target::ALL.map(row).collect_view()}
            <label class="hint" hidden=move || targets.read().times[Target::Stall as usize].is_none()>
                <input type="checkbox" on:change=move |event| targets.update(|targets| targets.stall_keeps_traffic = event_target_checked(&event)) />
                "The stall must not remove the pod either"
            </label>
            <div class="outcome" aria-live="polite">{result}</div>
        </details>
    }
    .into_any()
}

fn proposed(page: Page, probes: Probes) -> AnyView {
    let shown = page.shown.get();
    let proposal = proposal::of(&probes, shown.subject());
    let (yaml, status) = (StoredValue::new(proposal.yaml.clone()), RwSignal::new(""));
    let apply = move || {
        let shown = page.shown.get_untracked();
        page.apply(shown.pick, &solver::changes(&probes, shown.subject().map(Subject::container)), "");
        browser::focus("sentence");
    };
    let copy = move || {
        spawn_local(async move {
            status.set(if browser::copy(&yaml.get_value()).await { "Copied." } else { "Select it above, and copy." })
        })
    };
    view! {
        <p>{prose(&proposal.sentence)}</p>
        <pre>{proposal.yaml}</pre>
        <div class="choices">{button("Apply to the text", apply)}{button("Copy YAML", copy)}<span class="hint">{status}</span></div>
    }
    .into_any()
}

fn conflict(targets: RwSignal<Targets>, conflict: Conflict) -> AnyView {
    let way_out = move |&(target, time): &(Target, Time)| {
        view! { <button type="button" on:click=move |_| targets.update(|targets| targets.times[target as usize] = Some(time))>{format!("{} {time}", target.title())}</button> }
    };
    view! {
        <p class="refusal">{proposal::conflict(&conflict)}</p>
        <div class="choices">{conflict.nearest.iter().map(way_out).collect_view()}</div>
    }
    .into_any()
}
