//! What is wrong with the text, or with the chosen workload.

use leptos::prelude::*;

use super::parts::{self, button, prose};
use super::state::{Page, Pointed};
use super::{browser, editor};
use crate::analysis::Pick;
use crate::model::{Finding, Severity, quoted};
use crate::report::words;

const MOST_LISTED: usize = 50;

/// With their lines, so that a list is drawn again when a finding moves.
type Listed = Vec<(Finding, usize)>;

fn is_unreadable(finding: &Finding) -> bool {
    matches!(finding.rule, "unreadable" | "too-large")
}

pub fn notice(page: Page) -> AnyView {
    let card = move |notice: String| view! { <div class="card broken card-head"><p>{prose(&notice)}</p>{button("Dismiss", move || page.notice.set(None))}</div> };
    view! { <div id="page-notice" role="alert">{move || page.notice.get().map(card)}</div> }.into_any()
}

/// Text that could not be read comes first, since every figure below it is in doubt.
pub fn unreadable(page: Page) -> AnyView {
    let listed = Memo::new(move |_| {
        let reading = page.reading.read();
        reading
            .findings
            .iter()
            .filter(|finding| is_unreadable(finding))
            .take(3)
            .map(|finding| (finding.clone(), reading.line(finding.span)))
            .collect::<Listed>()
    });
    let consequence = move || match page.shown.read() {
        shown if shown.is_stale => "The answer below is the last one that could be read.",
        shown if shown.pick.is_some() => "That document is left out. The others are read.",
        _ => "",
    };
    let card = move || {
        (!listed.read().is_empty()).then(
            || view! { <div class="card broken">{list(page, listed.get())}<p class="hint">{consequence}</p></div> },
        )
    };
    view! { <div id="unreadable" role="alert">{card}</div> }.into_any()
}

pub fn findings(page: Page) -> AnyView {
    let of = move |is_note: bool| {
        Memo::new(move |_| {
            let shown = page.shown.read();
            let is_relevant = |finding: &&Finding| {
                (finding.severity == Severity::Note) == is_note
                    && !is_unreadable(finding)
                    && finding.workload.is_none_or(|workload| shown.pick.is_some_and(|pick| pick.workload == workload))
            };
            let relevant = shown.analysis.findings.iter().filter(is_relevant).take(MOST_LISTED + 1);
            relevant.map(|finding| (finding.clone(), shown.analysis.reading.line(finding.span))).collect::<Listed>()
        })
    };
    let (problems, notes) = (of(false), of(true));
    let ignored = move || {
        let shown = page.shown.read();
        let own = shown
            .analysis
            .ignored
            .iter()
            .filter(|(finding, _)| finding.workload == shown.pick.map(|pick| pick.workload));
        own.take(MOST_LISTED)
            .map(|(finding, reason)| format!("Ignored: `{}`, because {}.", finding.rule, quoted(reason)))
            .collect::<Vec<_>>()
    };
    // A fix's figures can change while its finding's words do not.
    let listing = move |listed: Memo<Listed>| {
        move || {
            page.shown.track();
            list(page, listed.get())
        }
    };
    let is_unfolded = RwSignal::new(false);
    view! {
        <section class="card" id="findings" aria-label="Findings" hidden=move || problems.read().is_empty() && notes.read().is_empty() && ignored().is_empty()>
            {listing(problems)}
            <details hidden=move || notes.read().is_empty() && ignored().is_empty() on:toggle=move |event| is_unfolded.set(event_target::<web_sys::HtmlDetailsElement>(&event).open())>
                <summary>{move || words::count((notes.read().len() + ignored().len()) as i64, "note")}</summary>
                {move || is_unfolded.get().then(|| (listing(notes), parts::notes(&ignored())))}
            </details>
        </section>
    }
    .into_any()
}

fn list(page: Page, listed: Listed) -> AnyView {
    let more =
        (listed.len() > MOST_LISTED).then(|| view! { <li class="hint">"There are more. Mend these first."</li> });
    view! { <ul class="findings">{listed.into_iter().take(MOST_LISTED).map(|(finding, _)| item(page, &finding)).collect_view()}{more}</ul> }.into_any()
}

fn item(page: Page, finding: &Finding) -> AnyView {
    let (span, severity) = (finding.span, finding.severity.name());
    let (lead, rest) = finding.message.split_at(finding.message.find(". ").map_or(finding.message.len(), |at| at + 1));
    let fix = untrack(|| words::fix(&page.shown.read().analysis, finding)).zip(finding.fix.clone()).map(|(effects, fix)| {
        let pick = finding.workload.zip(finding.container).map(|(workload, container)| Pick { workload, container });
        let apply = move |_| {
            page.apply(pick, &fix.changes, "");
            match page.refusal.get_untracked() {
                Some(refusal) => page.notice.set(Some(refusal)),
                // The button is gone, and the focus must not go with it.
                None => browser::focus("sentence"),
            }
        };
        view! { <p class="note">{prose(&effects)}" "<button type="button" class="link" on:click=apply>"Apply"</button></p> }
    });
    let whose = untrack(|| {
        let shown = page.shown.read();
        let containers = &shown.analysis.workloads().get(finding.workload?)?.containers;
        containers
            .get(finding.container?)
            .filter(|_| containers.len() > 1)
            .map(|container| format!("{}: ", words::printable(words::container_name(container))))
    });
    view! {
        <li
            class=severity
            data-rule=finding.rule
            on:pointerenter=move |_| page.point(Some(Pointed::Text(span)))
            on:focusin=move |_| page.point(Some(Pointed::Text(span)))
            on:pointerleave=move |_| page.point(None)
        >
            <span class="severity" role="img" aria-label=severity title=format!("{severity}: {}", finding.rule)></span>
            <div>
                <p>
                    <span class="hint">{whose}</span><b>{prose(lead)}</b>" "
                    {editor::line_link(page, span)}
                </p>
                <p class="note">{prose(rest.trim_start())}</p>
                {fix}
            </div>
        </li>
    }
    .into_any()
}
