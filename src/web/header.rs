use leptos::prelude::*;
use web_sys::HtmlSelectElement;

use super::compare::Comparison;
use super::{Page, export, sharing};
use crate::examples;
use crate::report::stories::Telling;
use crate::report::words;
use crate::timing::Version;

pub fn header(page: Page, comparison: Comparison, telling: Memo<Telling>) -> AnyView {
    view! {
        <header>
            <h1>"probetime"</h1>
            <p class="tagline">"Runs in your browser. Nothing is uploaded."</p>
            <div class="tools">{example_menu(page)} {version_menu(page)} {comparison.button()} {export::menu(page, comparison, telling)} {sharing::menu(page)}</div>
        </header>
    }
    .into_any()
}

fn example_menu(page: Page) -> AnyView {
    let group = |(title, examples): (&'static str, &'static [examples::Example])| {
        let options = examples.iter().map(|example| view! { <option value=example.name>{example.title}</option> });
        view! { <optgroup label=title>{options.collect_view()}</optgroup> }
    };
    let open = move |event| {
        let name = event_target::<HtmlSelectElement>(&event).value();
        if let Some(example) = examples::all().find(|example| example.name == name) {
            page.open_example(example);
        } else if let Some(preset) =
            name.parse().ok().and_then(|index: usize| page.team.read_untracked().presets.get(index).cloned())
        {
            page.open(&preset.text);
        }
    };
    let presets = move || {
        let team = page.team.read();
        let options = team
            .presets
            .iter()
            .enumerate()
            .map(|(index, preset)| view! { <option value=index>{words::printable(&preset.title)}</option> });
        (!team.presets.is_empty()).then(|| view! { <optgroup label="Your team">{options.collect_view()}</optgroup> })
    };
    // It names the example for as long as the text is that example, but never the one it opens on.
    let current = move || {
        examples::all().skip(1).find(|example| example.text == &**page.text.read()).map_or("", |example| example.name)
    };
    view! {
        <select id="examples" aria-label="Examples" on:change=open prop:value=current>
            <option value="" disabled selected>"Examples"</option>
            {presets}
            {examples::GROUPS.map(group).collect_view()}
        </select>
    }
    .into_any()
}

fn version_menu(page: Page) -> AnyView {
    let group = move |title: &'static str, was_recorded: bool| {
        let option = |version: Version| {
            let is_chosen = move || page.with_given(|given| given.version == version);
            view! { <option value=version.to_string() prop:selected=is_chosen>{format!("Kubernetes {version}")}</option> }
        };
        let versions = Version::all().rev().filter(|version| version.was_recorded() == was_recorded);
        view! { <optgroup label=title>{versions.map(option).collect_view()}</optgroup> }
    };
    let choose = move |event| {
        if let Ok(version) = event_target::<HtmlSelectElement>(&event).value().parse() {
            page.assume(|given| given.version = version);
        }
    };
    view! {
        <select id="version" aria-label="Kubernetes version" on:change=choose>
            {group("Recorded on a real kubelet", true)}
            {group("Read from the source only", false)}
        </select>
    }
    .into_any()
}

pub fn footer(page: Page) -> AnyView {
    let version = Memo::new(move |_| page.with_given(|given| given.version));
    view! { <footer>{move || words::version_note(version.get())} " " {words::PRECISION}</footer> }.into_any()
}
