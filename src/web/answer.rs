//! The sentence that leads the page, and the choice of container and of fault that it is about.

use leptos::prelude::*;

use super::dom::{Element, el};
use super::parts::{choice, notes, option, select};
use super::{Page, figures, findings, incident};
use crate::analysis::Pick;
use crate::model::{Origin, Role};
use crate::report::{headline, words};
use crate::timing::{Fault, Figures};

pub fn answer(page: Page) -> Element {
    let figures = Memo::new(move |_| page.with_subject(|subject| Figures::of(subject, page.fault.get())));
    let lead = Memo::new(move |_| {
        let shown = page.shown.read();
        match (shown.diagnosis(), shown.subject().zip(figures.get())) {
            (Some(diagnosis), _) => diagnosis.sentence.clone(),
            (None, Some((subject, figures))) => headline::sentence(subject, page.fault.get(), &figures),
            (None, None) => words::nothing_found(&page.reading.read()),
        }
    });
    let has_no_figures = move || {
        page.with_subject(|subject| subject.role() == Role::Init || subject.pod.origin == Origin::Listing)
            .unwrap_or(true)
    };
    let way =
        |fault| choice(words::way_of_failing(fault), move || page.fault.get() == fault, move || page.fault.set(fault));
    let ways = el("div.ways")
        .child(el("span#ways").text("It fails by"))
        .child(el("div.choices[role=group][aria-labelledby=ways]").children(Fault::ALL.into_iter().map(way)));
    let sentence = el("p#sentence[role=status][tabindex=-1]").live(move |sentence| {
        sentence.set_text_content(None);
        sentence.clone().prose(&lead.read());
    });
    let titles = Memo::new(move |_| {
        page.with_subject(|subject| subject.pod.containers.iter().take(500).map(words::container_title).collect())
            .unwrap_or_default()
    });
    let (cards, derivations) = figures::cards(page, figures);
    el("section.answer[aria-label=The answer]")
        .child(sentence)
        .slot(move || incident::details(page))
        .slot(move || titles.with(|titles: &Vec<String>| container_picker(page, titles)))
        .slot(move || caveats(page))
        .children([ways, cards, derivations].map(|part| part.hidden_if(has_no_figures)))
}

/// What to know before trusting the figures.
fn caveats(page: Page) -> Vec<Element> {
    let shown = page.shown.read();
    let Some(subject) = shown.subject() else { return Vec::new() };
    let mut caveats = headline::caveats(subject);
    if subject.pod.origin == Origin::Listing {
        caveats.push(headline::WITHOUT_SPEC.to_owned());
    }
    let mut caveats = notes(&caveats);
    let errors = findings::error_count(&shown);
    if errors > 0 {
        let refusal = format!(
            "Kubernetes would refuse this as it stands: {}, listed below.",
            words::count(errors as i64, "error")
        );
        caveats.insert(0, el("p#refused.refusal").text(&refusal));
    }
    caveats
}

fn container_picker(page: Page, titles: &[String]) -> Option<Element> {
    const MOST_BUTTONS: usize = 6;
    let chosen = move || page.shown.read().pick.map_or(0, |pick| pick.container);
    let choose = move |container| {
        let pick = page.shown.read_untracked().pick;
        pick.into_iter().for_each(|pick| page.choose(Pick { container, ..pick }));
    };
    let titles = titles.iter().enumerate();
    let control =
        match titles.len() {
            0 | 1 => return None,
            2..=MOST_BUTTONS => el("div.choices[role=group]").children(titles.map(|(index, title)| {
                choice(&words::printable(title), move || chosen() == index, move || choose(index))
            })),
            _ => select(
                titles.map(|(index, title)| option(&index.to_string(), title)).collect(),
                move || chosen().to_string(),
                move |index| choose(index.parse().unwrap_or(0)),
            ),
        };
    Some(
        el("div.ways")
            .child(el("span#containers").text("Container"))
            .child(control.attr("aria-labelledby", "containers")),
    )
}
