//! The page: Leptos components over one [`Page`] of signals. It computes nothing itself.

mod answer;
mod assumptions;
mod background;
mod browser;
mod compare;
mod editor;
mod export;
mod findings;
mod form;
mod header;
mod incident;
mod overview;
mod parts;
mod sharing;
mod shown;
mod solver;
mod start;
mod state;
mod timeline;

use leptos::prelude::*;

use state::Page;

pub fn mount() {
    std::panic::set_hook(Box::new(browser::report_panic));
    wasm_bindgen_futures::spawn_local(async {
        let team = start::team().await;
        leptos::mount::mount_to_body(move || app(team));
        browser::finish_loading();
    });
}

fn app(team: crate::advice::Team) -> AnyView {
    let page = Page::new();
    let comparison = compare::Comparison::new(page);
    let telling = timeline::telling(page, comparison);
    start::begin(page, team);
    view! {
        {header::header(page, comparison, telling)}
        <main>
            {editor::editor(page)}
            <div class="results" class:stale=move || page.shown.read().is_stale || page.progress.read().is_some()>
                {findings::notice(page)}
                {findings::unreadable(page)}
                {overview::overview(page)}
                {answer::answer(page)}
                {incident::placement(page)}
                {comparison.view()}
                {timeline::timeline(page, telling)}
                {findings::findings(page)}
            </div>
            <div class="settings">{form::form(page)} {solver::solver(page)} {assumptions::assumptions(page)}</div>
        </main>
        {header::footer(page)}
    }
    .into_any()
}
