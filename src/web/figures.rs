//! The four figures, each of which opens to its formula.

use leptos::prelude::*;

use super::dom::{Element, el};
use super::parts::{card_head, disclosure, notes};
use super::state::{Page, Pointed};
use crate::model::ProbeKind;
use crate::report::formulas::{self, Derivation, Working};
use crate::report::headline::{self, HEADLINE};
use crate::timing::{Figure, Figures};

#[derive(Clone, Default, PartialEq)]
struct Card {
    title: &'static str,
    value: String,
    detail: String,
    /// When the new process runs, on the card of the kill.
    restart: Option<String>,
    probe: Option<ProbeKind>,
}

/// The row of cards, and the formulas that open below it.
pub fn cards(page: Page, figures: Memo<Option<Figures>>) -> (Element, Element) {
    HEADLINE.into_iter().fold((el("div.figures"), el("div.derivations")), |(cards, derivations), figure| {
        let is_open = RwSignal::new(false);
        (
            cards.child(card(page, figures, figure, is_open)),
            derivations.child(derivation(page, figures, figure, is_open)),
        )
    })
}

fn card(page: Page, figures: Memo<Option<Figures>>, figure: Figure, is_open: RwSignal<bool>) -> Element {
    let card = Memo::new(move |_| {
        let read = page.with_subject(|subject| {
            let figures = figures.get()?;
            let has_restart = figure == Figure::Kill && !figures[Figure::Kill].is_never();
            Some(Card {
                title: headline::title(subject, figure),
                value: figures[figure].to_string(),
                detail: keep_units(&headline::detail(subject, page.fault.get(), &figures, figure)),
                restart: has_restart.then(|| figures[Figure::Restart].to_string()),
                probe: subject.deciding_probe(figure).map(|probe| probe.kind),
            })
        });
        read.flatten().unwrap_or_default()
    });
    let title = move || card.read().title.to_owned();
    let value = el("p.value")
        .attr("data-figure", figure.name())
        .class_if("long", move || card.read().value.chars().count() > 9)
        .live_text(move || card.read().value.clone());
    let restart = (figure == Figure::Kill).then(|| {
        let time = move || card.read().restart.as_deref().unwrap_or("never").to_owned();
        el("p.detail")
            .hidden_if(move || card.read().restart.is_none())
            .text("running again: ")
            .child(el("b[data-figure=restart]").live_text(time))
    });
    let how = disclosure("How", is_open)
        .attr("aria-controls", &format!("how-{}", figure.name()))
        .child(el("span.unseen").text(": ").live_text(title));
    el("div.card.figure")
        .class_if("pointed", move || card.read().probe.is_some_and(|kind| page.points_at(kind)))
        .pointing(page, move || card.read_untracked().probe.map(Pointed::Probe))
        .child(el("h2").live_text(title))
        .child(value)
        .child(
            el("div").child(el("p.detail").live_text(move || card.read().detail.clone())).children(restart).child(how),
        )
}

fn derivation(page: Page, figures: Memo<Option<Figures>>, figure: Figure, is_open: RwSignal<bool>) -> Element {
    let body = move || {
        let work_out = |subject: crate::timing::Subject<'_>| {
            Some(formulas::derivation(subject, page.fault.get(), &figures.get()?, figure))
        };
        let Derivation { ours, textbook, remarks } =
            is_open.get().then(|| page.with_subject(work_out)?).flatten().unwrap_or_default();
        let mut body = notes(&remarks);
        body.insert(
            0,
            el("div.workings").children(column("On a real kubelet", &ours)).children(column("The textbook", &textbook)),
        );
        body
    };
    el("div.card.derivation")
        .attr("id", &format!("how-{}", figure.name()))
        .hidden_if(move || !is_open.get())
        .child(card_head(el("h3").text(figure.title()), el("span.hint").text(formulas::LEGEND)))
        .slot(body)
}

fn column(title: &str, workings: &[Working]) -> Option<Element> {
    let list = workings.iter().fold(el("dl"), |list, Working { label, symbols, numbers, result }| {
        let sum = el("span").text(&format!(" = {numbers} = ")).child(el("b").text(result));
        list.child(el("dt").text(label)).child(el("dd").child(el("i").text(symbols)).child(sum))
    });
    (!workings.is_empty()).then(|| el("div").child(el("h4").text(title)).child(list))
}

/// Keeps `10 s` on one line in a narrow card.
fn keep_units(text: &str) -> String {
    let mut kept = String::new();
    for word in text.split(' ') {
        if !kept.is_empty() {
            kept.push(if word.trim_end_matches([',', ';']) == "s" { '\u{a0}' } else { ' ' });
        }
        kept.push_str(word);
    }
    kept
}
