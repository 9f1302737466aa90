//! The page: Leptos components over one [`Page`] of signals. It computes nothing itself.

mod answer;
mod assumptions;
mod browser;
mod editor;
mod findings;
mod form;
mod header;
mod overview;
mod parts;
mod shown;
mod state;
mod timeline;

use leptos::prelude::*;

use state::Page;

pub fn mount() {
    std::panic::set_hook(Box::new(browser::report_panic));
    leptos::mount::mount_to_body(|| {
        let page = Page::new();
        view! {
            {header::header(page)}
            <main>
                {editor::editor(page)}
                <div class="results" class:stale=move || page.shown.read().is_stale>
                    {findings::notice(page)}
                    {findings::unreadable(page)}
                    {overview::overview(page)}
                    {answer::answer(page)}
                    {timeline::timeline(page)}
                    {findings::findings(page)}
                </div>
                <div class="settings">{form::form(page)} {assumptions::assumptions(page)}</div>
            </main>
            {header::footer(page)}
        }
    });
    browser::finish_loading();
}
