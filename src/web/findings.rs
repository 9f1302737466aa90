//! What is wrong with the text, or with the chosen workload.

use leptos::prelude::*;

use super::dom::{Element, el};
use super::parts::{self, button, details, link};
use super::shown::Shown;
use super::state::{Page, Pointed};
use super::{browser, editor};
use crate::analysis::Pick;
use crate::input::Reading;
use crate::model::{Finding, Fix, Severity, quoted};
use crate::report::words;

const MOST_LISTED: usize = 50;

fn is_unreadable(finding: &Finding) -> bool {
    matches!(finding.rule, "unreadable" | "too-large")
}

fn first_unreadable(reading: &Reading) -> Vec<&Finding> {
    reading.findings.iter().filter(|finding| is_unreadable(finding)).take(3).collect()
}

pub fn notice(page: Page) -> Element {
    let card = move |notice: &String| {
        el("div.card.broken.card-head")
            .child(el("p").prose(notice))
            .child(button("Dismiss", move || page.notice.set(None)))
    };
    el("div#page-notice[role=alert]").slot(move || page.notice.read().as_ref().map(card))
}

/// Text that could not be read comes first, since every figure below it is in doubt.
pub fn unreadable(page: Page) -> Element {
    // An alert is read out whenever it is drawn, so that is only when its words or its line change.
    let wording = Memo::new(move |_| {
        let reading = page.reading.read();
        first_unreadable(&reading)
            .iter()
            .map(|finding| format!("{} {} {}", finding.message, finding.span.start, reading.line(finding.span)))
            .collect::<String>()
    });
    let consequence = move || match page.shown.read() {
        shown if shown.is_stale => "The answer below is the last one that could be read.".to_owned(),
        shown if shown.pick.is_some() => "That document is left out. The others are read.".to_owned(),
        _ => String::new(),
    };
    let card = move || {
        let reading = page.reading.get_untracked();
        let first = first_unreadable(&reading);
        (!wording.read().is_empty())
            .then(|| el("div.card.broken").child(list(page, &first)).child(el("p.hint").live_text(consequence)))
    };
    el("div#unreadable[role=alert]").slot(card)
}

/// The chosen workload's notes, or its errors and warnings.
fn relevant(shown: &Shown, are_notes: bool) -> Vec<&Finding> {
    let is_relevant = |finding: &&Finding| {
        (finding.severity == Severity::Note) == are_notes && !is_unreadable(finding) && shown.is_about(finding)
    };
    shown.analysis.findings.iter().filter(is_relevant).take(MOST_LISTED + 1).collect()
}

pub fn error_count(shown: &Shown) -> usize {
    relevant(shown, false).iter().filter(|finding| finding.severity == Severity::Error).count()
}

fn ignored(shown: &Shown) -> Vec<String> {
    let own =
        shown.analysis.ignored.iter().filter(|(finding, _)| finding.workload == shown.pick.map(|pick| pick.workload));
    own.take(MOST_LISTED)
        .map(|(finding, reason)| format!("Ignored: `{}`, because {}.", finding.rule, quoted(reason)))
        .collect()
}

pub fn findings(page: Page) -> Element {
    let note_count = Memo::new(move |_| page.shown.with(|shown| relevant(shown, true).len() + ignored(shown).len()));
    let is_unfolded = RwSignal::new(false);
    let folded = move || {
        let shown = page.shown.read();
        let mut parts = Vec::new();
        if is_unfolded.get() {
            parts = parts::notes(&ignored(&shown));
            parts.insert(0, list(page, &relevant(&shown, true)));
        }
        parts
    };
    let notes = details(el("summary").live_text(move || words::count(note_count.get() as i64, "note")), is_unfolded)
        .hidden_if(move || note_count.get() == 0)
        .slot(folded);
    el("section#findings.card[aria-label=Findings]")
        .hidden_if(move || note_count.get() == 0 && relevant(&page.shown.read(), false).is_empty())
        .slot(move || Some(list(page, &relevant(&page.shown.read(), false))))
        .child(notes)
}

fn list(page: Page, findings: &[&Finding]) -> Element {
    el("ul.findings")
        .children(findings.iter().take(MOST_LISTED).map(|finding| item(page, finding)))
        .children((findings.len() > MOST_LISTED).then(|| el("li.hint").text("There are more. Mend these first.")))
}

fn item(page: Page, finding: &Finding) -> Element {
    let (span, severity, shown) = (finding.span, finding.severity.name(), page.shown.read_untracked());
    let (lead, rest) = finding.message.split_at(finding.message.find(". ").map_or(finding.message.len(), |at| at + 1));
    let pick = finding.workload.zip(finding.container).map(|(workload, container)| Pick { workload, container });
    let subject = pick.and_then(|pick| shown.analysis.subject(pick)).filter(|subject| subject.pod.containers.len() > 1);
    let whose = subject.map_or(String::new(), |subject| format!("{}: ", words::container_name(subject.container())));
    let fix = words::fix(&shown.analysis, finding).zip(finding.fix.clone()).map(|(effects, fix)| {
        el("p.note").prose(&effects).text(" ").child(link("Apply", move || apply(page, pick, &fix)))
    });
    let title = el("p")
        .child(el("span.hint").text(&words::printable(&whose)))
        .child(el("b").prose(lead))
        .text(" ")
        .child(editor::line_link(page, span));
    let badge = el("span.severity[role=img]")
        .attr("aria-label", severity)
        .attr("title", &format!("{severity}: {}", finding.rule));
    el("li")
        .attr("class", severity)
        .attr("data-rule", finding.rule)
        .pointing(page, move || Some(Pointed::Text(span)))
        .child(badge)
        .child(el("div").child(title).child(el("p.note").prose(rest.trim_start())).children(fix))
}

fn apply(page: Page, pick: Option<Pick>, fix: &Fix) {
    page.apply(pick, &fix.changes, "");
    match page.refusal.get_untracked() {
        Some(refusal) => page.notice.set(Some(refusal)),
        // The button is gone, and the focus must not go with it.
        None => browser::focus("sentence"),
    }
}
