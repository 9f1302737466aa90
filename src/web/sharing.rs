//! A link to the present view. It is made only on request, since a manifest may hold secrets.

use std::sync::Arc;

use leptos::ev;
use leptos::prelude::*;

use super::dom::{Element, el};
use super::parts::{checkbox, popover};
use super::{Page, browser};
use crate::examples;
use crate::input::{Reader, Reading};
use crate::share::{View, essentials};

/// Longer links are often cut off by chats and mail.
const SAFE_LENGTH: usize = 4000;

pub fn view(page: Page, is_whole: bool) -> View {
    let (shown, text) = (page.shown.get_untracked(), page.text.get_untracked());
    let shared = |text: &str, reading: &Reading| {
        if is_whole || examples::all().any(|example| example.text == text) {
            text.to_owned()
        } else {
            essentials(reading)
        }
    };
    let old_side =
        || (!is_whole && shown.analysis.reading.is_diff()).then(|| essentials(&Reader::of_old_side().read(&[&text])));
    let mut given = shown.analysis.given.clone();
    // What was said of an earlier paste's containers would give their names away.
    given.facts.retain(|name, _| {
        is_whole
            || name.is_empty()
            || shown
                .analysis
                .workloads()
                .iter()
                .flat_map(|pod| &pod.containers)
                .any(|each| each.name.as_ref() == Some(name))
    });
    View {
        text: shared(&text, &shown.analysis.reading),
        before: page.pinned.read_untracked().as_ref().map(|(text, reading)| shared(text, reading)).or_else(old_side),
        pick: shown.pick,
        given,
        platform: shown.analysis.standards.platform.as_ref().map(|profile| profile.name.clone()),
        fault: page.fault.get_untracked(),
        play: page.play.get_untracked(),
        targets: Default::default(),
    }
}

pub fn restore(page: Page, view: View) {
    page.assume(|given| *given = view.given);
    page.choose_platform(&view.platform.unwrap_or_default());
    page.open_at(&view.text, view.pick);
    page.pinned.set(view.before.map(|text| (text.clone().into(), Arc::new(Reader::default().read(&[&text])))));
    page.fault.set(view.fault);
    page.play.set(view.play);
}

pub fn menu(page: Page) -> Element {
    let (link, is_whole, status) = (RwSignal::new(String::new()), RwSignal::new(false), RwSignal::new(String::new()));
    let make = move |whole: bool| {
        let address = window().location().href().unwrap_or_default();
        let address = format!("{}#{}", address.split('#').next().unwrap_or_default(), view(page, whole).encode());
        let warning = if address.len() > SAFE_LENGTH { " It is long, so some chats will cut it off." } else { "" };
        browser::copy(&address, move |is_copied| {
            status.set(if is_copied { "Copied." } else { "Copy it from the box." }.to_owned() + warning)
        });
        is_whole.set(whole);
        link.set(address);
    };
    let carries = move || match is_whole.get() {
        true => "It carries the whole text, secrets included.",
        false => {
            "It carries names, probes and timing. Env values, commands, headers, annotations and Secrets are left out."
        }
    };
    let address = el("input#link[type=text][readonly][aria-label=Link to this view]")
        .live(move |input| input.set_property("value", link.get()))
        .on(ev::focus, |event| event_target::<web_sys::HtmlInputElement>(&event).select());
    let panel = el("div.card")
        .child(address)
        .child(el("p[role=status]").live_text(move || status.get()))
        .child(el("p.hint").live_text(move || carries().to_owned()))
        .child(el("label").child(checkbox(move || is_whole.get(), make)).text("Include the whole text"));
    popover("share", "Share", Box::new(move || make(false)), panel)
}
