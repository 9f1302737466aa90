//! One run of the scenario as a chart, with its controls and its lesser figures.

mod handles;
mod picture;
mod plot;
mod steps;

use leptos::prelude::*;

use super::Page;
use super::controls::{Checkbox, Choice, Notes};
use crate::model::ProbeKind;
use crate::report::scenarios::{Row, Scenario, ScenarioOptions};
use crate::report::words;
use crate::timing::Figure;
use crate::timing::sim::Bound;
use picture::Picture;
use plot::Plot;
use steps::Steps;

#[component]
pub fn Timeline() -> impl IntoView {
    let page = Page::get();
    let plot = Plot::new(page);
    let has_scene = Memo::new(move |_| page.result.read().scene.is_some());
    let is_observed = Memo::new(move |_| page.scenario() == Scenario::LastRun);
    // The restart stands on the card of the kill.
    let ranges = Memo::new(move |_| {
        page.result.read().ranges.iter().filter(|row| row.name != Figure::Restart.name()).cloned().collect::<Vec<_>>()
    });
    let notes = Memo::new(move |_| {
        page.result.with(|result| result.notes.iter().chain(&result.assumed).cloned().collect::<Vec<_>>())
    });
    let shortfalls = Memo::new(move |_| page.result.read().shortfalls.clone());
    let range = |row: Row| {
        view! {
            <div>
                <dt>{row.label}</dt>
                <dd data-range=row.name>{row.value}</dd>
            </div>
        }
    };
    view! {
        <section
            class="card run"
            aria-label="Timeline"
            hidden=move || !has_scene.get() && ranges.read().is_empty() && notes.read().is_empty()
        >
            <div hidden=move || !has_scene.get()>
                <div class="plot-tools">
                    <Show when=move || is_observed.get() fallback=Runs>
                        <p class="hint">{move || words::first_sentence(&page.result.read().clock).0.to_owned()}</p>
                    </Show>
                    <div class="segments zoom" role="group" aria-label="Zoom">
                        <button type="button" aria-label="Zoom out" on:click=move |_| plot.zoom_by(2.0, None)>
                            "−"
                        </button>
                        <button type="button" aria-label="Zoom in" on:click=move |_| plot.zoom_by(0.5, None)>
                            "+"
                        </button>
                        <button type="button" hidden=move || !plot.is_zoomed() on:click=move |_| plot.fit()>
                            "Fit"
                        </button>
                    </div>
                </div>
                <Picture plot />
                <Notes notes=shortfalls />
            </div>
            <dl class="ranges" hidden=move || ranges.read().is_empty()>
                {move || ranges.get().into_iter().map(range).collect_view()}
            </dl>
            <Notes notes />
            <Steps />
        </section>
    }
}

#[component]
fn Runs() -> impl IntoView {
    let page = Page::get();
    let run = move |bound: Bound| {
        let label =
            move || words::capitalised(ScenarioOptions { bound, ..ScenarioOptions::of(page.scenario()) }.run_name());
        let is_shown = move || page.options.with(|options| options.bound == bound && !options.is_dragged());
        let show = move |_| {
            page.options.update(|options| {
                *options = ScenarioOptions { bound, ending: options.ending, ..ScenarioOptions::of(options.scenario) }
            })
        };
        view! {
            <Choice pressed=Signal::derive(is_shown) on:click=show>
                {label}
            </Choice>
        }
    };
    let can_spare_liveness = move || {
        page.scenario() == Scenario::Stalls && page.subject_is(|subject| subject.working(ProbeKind::Liveness).is_some())
    };
    view! {
        <span id="run" class="hint">
            "Run"
        </span>
        <div class="segments" role="group" aria-labelledby="run">
            {Bound::ALL.map(run)}
        </div>
        <span class="hint" hidden=move || !page.options.read().is_dragged()>
            "Your own, as dragged"
        </span>
        <label hidden=move || !can_spare_liveness()>
            <Checkbox
                checked=Signal::derive(move || page.result.read().options.fails_liveness == Some(true))
                change=move |fails| page.options.write().fails_liveness = Some(fails)
            />
            "The liveness check stalls too"
        </label>
    }
}
