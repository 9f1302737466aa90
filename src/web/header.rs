use leptos::prelude::*;

use super::compare::Comparison;
use super::dom::{Element, el};
use super::parts::{option, select};
use super::{Page, export, sharing};
use crate::examples;
use crate::report::stories::Telling;
use crate::report::words;
use crate::timing::Version;

pub fn header(page: Page, comparison: Comparison, telling: Memo<Telling>) -> Element {
    let tools = el("div.tools")
        .child(example_menu(page))
        .child(version_menu(page))
        .child(comparison.button())
        .child(export::menu(page, comparison, telling))
        .child(sharing::menu(page));
    el("header")
        .child(el("h1").text("probetime"))
        .child(el("p.tagline").text("Runs in your browser. Nothing is uploaded."))
        .child(tools)
}

fn group(title: &str) -> Element {
    el("optgroup").attr("label", title)
}

fn example_menu(page: Page) -> Element {
    let mut options = vec![option("", "Examples").attr("disabled", "")];
    let presets = &page.team.read_untracked().presets;
    if !presets.is_empty() {
        let each = presets.iter().enumerate().map(|(index, preset)| option(&index.to_string(), &preset.title));
        options.push(group("Your team").children(each));
    }
    for (title, examples) in examples::GROUPS {
        options.push(group(title).children(examples.iter().map(|example| option(example.name, example.title))));
    }
    // It names the example for as long as the text is that example, but never the one it opens on.
    let current = move || {
        let open = examples::all().skip(1).find(|example| example.text == **page.text.read());
        open.map_or("", |example| example.name).to_owned()
    };
    let open = move |name: &str| {
        if let Some(example) = examples::all().find(|example| example.name == name) {
            page.open_example(example);
        } else if let Some(preset) =
            name.parse().ok().and_then(|index: usize| page.team.read_untracked().presets.get(index).cloned())
        {
            page.open(&preset.text);
        }
    };
    select(options, current, open).attr("id", "examples").attr("aria-label", "Examples")
}

fn version_menu(page: Page) -> Element {
    let versions = |title: &str, was_recorded: bool| {
        let versions = Version::all().rev().filter(|version| version.was_recorded() == was_recorded);
        group(title).children(versions.map(|version| option(&version.to_string(), &format!("Kubernetes {version}"))))
    };
    let choose = move |version: &str| {
        if let Ok(version) = version.parse() {
            page.assume(|given| given.version = version);
        }
    };
    let options = vec![versions("Recorded on a real kubelet", true), versions("Read from the source only", false)];
    select(options, move || page.with_given(|given| given.version).to_string(), choose)
        .attr("id", "version")
        .attr("aria-label", "Kubernetes version")
}

pub fn footer(page: Page) -> Element {
    el("footer")
        .live_text(move || words::version_note(page.with_given(|given| given.version)) + " ")
        .text(words::PRECISION)
}
