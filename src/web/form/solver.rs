//! Settings from targets.

use leptos::prelude::*;

use crate::advice::solver::{self, Conflict, Probes, Target};
use crate::model::Time;
use crate::report::proposal;
use crate::web::controls::{Checkbox, CopyButton, Prose};
use crate::web::text_field::{Content, Draft, TextField};
use crate::web::{Page, browser};

#[component]
pub fn Solver() -> impl IntoView {
    let page = Page::get();
    let targets = page.targets;
    let solved =
        Memo::new(move |_| targets.with(|targets| targets.times.iter().any(Option::is_some).then(|| targets.solve())));
    let outcome = move || match solved.get() {
        Some(Ok(probes)) => view! { <Proposal probes /> }.into_any(),
        Some(Err(conflicts)) => {
            conflicts.into_iter().map(|conflict| view! { <WaysOut conflict /> }).collect_view().into_any()
        }
        None => {
            view! { <p class="hint">"Give one target or more. You get the most ordinary probes that meet them."</p> }
                .into_any()
        }
    };
    view! {
        <div id="solver">
            {Target::ALL.map(|target| view! { <TargetField target /> })}
            <label class="hint" hidden=move || targets.read().times[Target::Stall as usize].is_none()>
                <Checkbox
                    checked=Signal::derive(move || targets.read().stall_keeps_traffic)
                    change=move |is_checked| targets.write().stall_keeps_traffic = is_checked
                />
                "The stall must not mark it NotReady either"
            </label> <div class="outcome" aria-live="polite">
                {outcome}
            </div>
        </div>
    }
}

#[component]
fn TargetField(target: Target) -> impl IntoView {
    let targets = Page::get().targets;
    let content = Memo::new(move |_| {
        let value = targets.read().times[target as usize].map(|time| time.as_secs().to_string());
        Content { value: value.unwrap_or_default(), placeholder: "any".to_owned(), is_disabled: false }
    });
    let begin = move || -> Draft {
        let original = targets.read_untracked().times[target as usize];
        Box::new(move |typed| {
            let parse = |typed| {
                Time::parse(typed).filter(|&time| time <= Target::MOST).ok_or("Type seconds, such as 90 or 1m30s.")
            };
            targets.write().times[target as usize] = match typed.map(str::trim) {
                None => original,
                Some("") => None,
                Some(typed) => Some(parse(typed)?),
            };
            Ok(())
        })
    };
    let id = format!("target-{}", target.name());
    view! {
        <div class="target">
            <label for=id.clone()>{target.title()} <span class="hint">" (s)"</span></label>
            <TextField id label=format!("{} (s)", target.title()) content begin />
        </div>
    }
}

#[component]
fn Proposal(probes: Probes) -> impl IntoView {
    let page = Page::get();
    let proposal = Memo::new(move |_| {
        let (pick, analysis) = (page.pick.get(), page.analysis.read());
        proposal::of(&probes, pick.and_then(|pick| analysis.subject(pick)).zip(Some(&*analysis.reading)))
    });
    let refusal = RwSignal::new(None::<String>);
    let apply = move |_| {
        let changes = page.with_subject(|subject| solver::changes(&probes, Some(subject.container())));
        let outcome = page.apply(page.pick.get(), &changes.unwrap_or_else(|| solver::changes(&probes, None)));
        refusal.set(outcome.err().map(|error| error.to_string()));
    };
    view! {
        <p>
            <Prose text=Signal::derive(move || proposal.read().sentence.clone()) />
        </p>
        <div class="choices">
            <button type="button" on:click=apply>
                "Apply to the text"
            </button>
            <CopyButton label="Copy YAML" text=move || proposal.read_untracked().yaml.clone() />
        </div>
        <p class="problem" role="alert" hidden=move || refusal.read().is_none()>
            {refusal}
        </p>
        <pre>{move || proposal.read().yaml.clone()}</pre>
    }
}

#[component]
fn WaysOut(conflict: Conflict) -> impl IntoView {
    let page = Page::get();
    let way_out = move |&(target, time): &(Target, Time)| {
        let take = move |_| {
            page.targets.write().times[target as usize] = Some(time);
            page.sentence.get_untracked().inspect(|sentence| browser::focus_quietly(sentence));
        };
        view! {
            <button type="button" on:click=take>
                {format!("{} {time}", target.title())}
            </button>
        }
    };
    view! {
        <p class="problem">{proposal::conflict(&conflict)}</p>
        <div class="choices">{conflict.nearest.iter().map(way_out).collect_view()}</div>
    }
}
