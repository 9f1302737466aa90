//! One sentence and four figures, each of which opens to its formula.

use leptos::prelude::*;

use super::parts::{choice, notes, prose};
use super::state::{Page, Pointed};
use crate::analysis::Pick;
use crate::model::{Origin, ProbeKind, Role};
use crate::report::formulas::{self, Derivation, Working};
use crate::report::headline::{self, HEADLINE};
use crate::report::words;
use crate::timing::{Fault, Figure, Figures};

#[derive(Clone, Default, PartialEq)]
struct Card {
    title: &'static str,
    value: String,
    detail: String,
    /// When the new process runs, on the card of the kill.
    restart: Option<String>,
    probe: Option<ProbeKind>,
}

pub fn answer(page: Page) -> AnyView {
    let figures = Memo::new(move |_| page.with_subject(|subject| Figures::of(subject, page.fault.get())));
    let sentence = Memo::new(move |_| {
        let told =
            page.with_subject(|subject| Some(headline::sentence(subject, page.fault.get(), &figures.get()?))).flatten();
        told.unwrap_or_else(|| words::nothing_found(&page.reading.read()))
    });
    let diagnosis = super::incident::current(page);
    let lead = Memo::new(move |_| {
        diagnosis.read().as_ref().map_or_else(|| sentence.get(), |diagnosis| diagnosis.sentence.clone())
    });
    let caveats = Memo::new(move |_| page.with_subject(headline::caveats).unwrap_or_default());
    let is_hidden = move || {
        page.with_subject(|subject| subject.role() == Role::Init || subject.pod.origin == Origin::Listing)
            .unwrap_or(true)
    };
    let way =
        |fault| choice(words::way_of_failing(fault), move || page.fault.get() == fault, move || page.fault.set(fault));
    let opened = HEADLINE.map(|figure| (figure, RwSignal::new(false)));
    view! {
        <section class="answer" aria-label="The answer">
            <p id="sentence" role="status" tabindex="-1">{move || prose(&lead.read())}</p>
            {super::incident::details(page, diagnosis)}
            {container_picker(page)}
            {move || notes(&caveats.read())}
            <div class="ways" hidden=is_hidden>
                <span id="ways">"It fails by"</span>
                <div class="choices" role="group" aria-labelledby="ways">{Fault::ALL.map(way).collect_view()}</div>
            </div>
            <div class="figures" hidden=is_hidden>{opened.map(|(figure, is_open)| card(page, figures, figure, is_open)).collect_view()}</div>
            <div class="derivations" hidden=is_hidden>{opened.map(|(figure, is_open)| derivation(page, figures, figure, is_open)).collect_view()}</div>
        </section>
    }
    .into_any()
}

fn container_picker(page: Page) -> AnyView {
    const MOST_BUTTONS: usize = 6;
    let titles = Memo::new(move |_| {
        page.with_subject(|subject| {
            subject.pod.containers.iter().take(500).map(words::container_title).collect::<Vec<_>>()
        })
        .unwrap_or_default()
    });
    let is_chosen = move |container| page.shown.read().pick.is_some_and(|pick| pick.container == container);
    let choose = move |container| {
        let pick = page.shown.read_untracked().pick;
        pick.into_iter().for_each(|pick| page.choose(Pick { container, ..pick }));
    };
    let picker = move || {
        let titles = titles.get().into_iter().map(|title| words::printable(&title)).enumerate();
        let control = match titles.len() {
            0 | 1 => return None,
            2..=MOST_BUTTONS => {
                let buttons =
                    titles.map(|(index, title)| choice(title, move || is_chosen(index), move || choose(index)));
                view! { <div class="choices" role="group" aria-labelledby="containers">{buttons.collect_view()}</div> }
                    .into_any()
            }
            _ => {
                let options = titles.map(|(index, title)| view! { <option value=index prop:selected=move || is_chosen(index)>{title}</option> });
                let change = move |event| choose(event_target_value(&event).parse().unwrap_or(0));
                view! { <select aria-labelledby="containers" on:change=change>{options.collect_view()}</select> }
                    .into_any()
            }
        };
        Some(view! { <div class="ways"><span id="containers">"Container"</span>{control}</div> })
    };
    picker.into_any()
}

fn card(page: Page, figures: Memo<Option<Figures>>, figure: Figure, is_open: RwSignal<bool>) -> AnyView {
    let card = Memo::new(move |_| {
        let read = page.with_subject(|subject| {
            let figures = figures.get()?;
            let has_restart = figure == Figure::Kill && !figures[Figure::Kill].is_never();
            Some(Card {
                title: headline::title(subject, figure),
                value: figures[figure].to_string(),
                detail: headline::detail(subject, page.fault.get(), &figures, figure),
                restart: has_restart.then(|| figures[Figure::Restart].to_string()),
                probe: subject.deciding_probe(figure).map(|probe| probe.kind),
            })
        });
        read.flatten().unwrap_or_default()
    });
    let point = move || page.point(card.read_untracked().probe.map(Pointed::Probe));
    let restart = (figure == Figure::Kill).then(|| {
        view! {
            <p class="detail" hidden=move || card.read().restart.is_none()>
                "running again: "
                <b data-figure="restart">{move || card.get().restart.unwrap_or("never".to_owned())}</b>
            </p>
        }
    });
    view! {
        <div
            class="card figure"
            class:pointed=move || card.read().probe.is_some_and(|kind| page.points_at(kind))
            on:pointerenter=move |_| point()
            on:focusin=move |_| point()
            on:pointerleave=move |_| page.point(None)
            on:focusout=move |_| page.point(None)
        >
            <h2>{move || card.read().title}</h2>
            <p class="value" class:long=move || card.read().value.chars().count().gt(&9) data-figure=figure.name()>{move || card.get().value}</p>
            <p class="detail">{move || keep_units(&card.read().detail)}</p>
            {restart}
            <button
                type="button"
                class="link disclose"
                aria-expanded=move || is_open.get().to_string()
                aria-controls=format!("how-{}", figure.name())
                on:click=move |_| is_open.update(|is_open| *is_open = !*is_open)
            >
                "How"<span class="unseen">": "{move || card.read().title}</span>
            </button>
        </div>
    }
    .into_any()
}

fn derivation(page: Page, figures: Memo<Option<Figures>>, figure: Figure, is_open: RwSignal<bool>) -> AnyView {
    let derivation = Memo::new(move |_| {
        page.with_subject(|subject| Some(formulas::derivation(subject, page.fault.get(), &figures.get()?, figure)))
            .flatten()
            .unwrap_or_default()
    });
    let column = |title: &'static str, workings: Vec<Working>| {
        let row = |Working { label, symbols, numbers, result }| view! { <dt>{label}</dt><dd><i>{symbols}</i><span>" = "{numbers}" = "<b>{result}</b></span></dd> };
        (!workings.is_empty())
            .then(|| view! { <div><h4>{title}</h4><dl>{workings.into_iter().map(row).collect_view()}</dl></div> })
    };
    let body = move || {
        let Derivation { ours, textbook, remarks } = derivation.get();
        view! {
            <div class="workings">{column("On a real kubelet", ours)} {column("The textbook", textbook)}</div>
            {notes(&remarks)}
        }
    };
    view! {
        <div class="card derivation" id=format!("how-{}", figure.name()) hidden=move || !is_open.get()>
            <div class="card-head"><h3>{figure.title()}</h3><span class="hint">{formulas::LEGEND}</span></div>
            {body}
        </div>
    }
    .into_any()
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
