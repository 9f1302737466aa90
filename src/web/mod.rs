//! The page: Leptos components over one [`Page`] of signals. It computes nothing itself.

mod answer;
mod assumptions;
mod background;
mod browser;
mod compare;
mod dom;
mod editor;
mod export;
mod figures;
mod findings;
mod form;
mod header;
mod incident;
mod long_text;
mod overview;
mod parts;
mod rehearsal;
mod sharing;
mod shown;
mod solver;
mod start;
mod state;
mod text_box;
mod timeline;

use leptos::prelude::*;

use dom::el;
use state::Page;

pub fn mount() {
    browser::when_settled(start::team_file(), |team_file| {
        leptos::mount::mount_to_body(move || {
            let page = Page::new();
            start::adopt_team(page, team_file.and_then(|text| text.as_string()));
            lay_out(page);
            start::reopen(page);
        });
        browser::finish_loading();
        browser::after_paint(rehearsal::rehearse);
    });
}

fn lay_out(page: Page) {
    let comparison = compare::Comparison::new(page);
    let telling = timeline::telling(page, comparison);
    let results = el("div.results")
        .class_if("stale", move || page.shown.read().is_stale || page.progress.read().is_some())
        .child(findings::notice(page))
        .child(findings::unreadable(page))
        .slot(overview::overview(page))
        .child(answer::answer(page))
        .slot(move || incident::placement(page))
        .child(comparison.view())
        .child(timeline::timeline(page, telling))
        .child(findings::findings(page));
    let settings =
        el("div.settings").child(form::form(page)).child(solver::solver(page)).child(assumptions::assumptions(page));
    let main = el("main").child(editor::editor(page)).child(results).child(settings);
    let (header, footer) = (header::header(page, comparison, telling), header::footer(page));
    _ = document().body().map(|body| body.append_with_node_3(&header, &main, &footer));
}
