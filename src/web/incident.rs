//! The diagnosis of a pod's status, and its placement on nodes. Each appears only when the text calls for it.

use leptos::prelude::*;

use super::dom::{Element, el};
use super::parts::{card_head, link, notes, table};
use super::{Page, browser, editor};
use crate::incident::placement::Verdict;
use crate::report::on_call;
use crate::report::words::{self, printable};

const MOST_NODES: usize = 200;

/// What stands under a diagnosis's sentence.
pub fn details(page: Page) -> Option<Element> {
    let shown = page.shown.read();
    let (subject, diagnosis) = (shown.subject()?, shown.diagnosis()?);
    let (briefing, cause) = (on_call::briefing(subject.pod, subject.given, diagnosis), diagnosis.cause.name());
    let whose = briefing.heading;
    let evidence = diagnosis
        .evidence
        .iter()
        .map(|(text, span)| el("li").prose(text).text(" ").child(editor::line_link(page, *span)));
    let card = el("div#diagnosis.card")
        .attr("data-cause", cause)
        .child(card_head(el("h2").text("Evidence"), el("span.hint").text(cause).text(&whose)))
        .child(el("ul").children(evidence))
        .children(briefing.outlook.iter().map(|sentence| el("p").prose(sentence)))
        .children(briefing.commands.into_iter().map(command));
    Some(card)
}

fn command(command: String) -> Element {
    let (line, label) = (el("p.command").child(el("code").text(&printable(&command))), RwSignal::new("Copy"));
    let copy =
        move || browser::copy(&command, move |is_copied| label.set(if is_copied { "Copied" } else { "Select it" }));
    line.child(link("", copy).live_text(move || label.get().to_owned()))
}

pub fn placement(page: Page) -> Option<Element> {
    let shown = page.shown.read();
    let placement = shown.analysis.cluster().place(shown.subject()?.pod)?;
    let row = |verdict: &Verdict| {
        el("tr")
            .child(el("th[scope=row]").text(&printable(&shown.analysis.reading.nodes[verdict.node].name)))
            .child(if verdict.objections.is_empty() { el("td.fits").text("fits") } else { el("td").text("no") })
            .child(el("td").prose(&words::node_verdict(verdict)))
    };
    let mut remarks = Vec::from_iter(words::unchecked(&placement));
    if placement.verdicts.len() > MOST_NODES {
        remarks.push(format!("Only the first {MOST_NODES} nodes are listed; the summary counts all."));
    }
    let card = el("section#placement.card[aria-label=Placement]")
        .child(el("h2").text(&printable(&placement.summary)))
        .child(table(
            &["Node", "Fits", "Why"],
            el("tbody").children(placement.verdicts.iter().take(MOST_NODES).map(row)),
        ))
        .children(notes(&remarks));
    Some(card)
}
