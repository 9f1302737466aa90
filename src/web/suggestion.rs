//! What to do with suggested changes: make them in the text or, where that cannot be done, copy them.

use leptos::prelude::*;

use super::Page;
use super::controls::CopyButton;
use crate::analysis::Pick;
use crate::model::{Change, Origin};

#[component]
pub fn Suggestion(
    #[prop(into)] pick: Signal<Option<Pick>>,
    #[prop(into)] changes: Signal<Vec<Change>>,
    #[prop(into)] yaml: Signal<String>,
    /// Otherwise the YAML is shown only in place of Apply.
    #[prop(optional)]
    shows_yaml: bool,
    #[prop(optional, into)] applied: Option<Callback<()>>,
) -> impl IntoView {
    let page = Page::get();
    let can_apply = Memo::new(move |_| {
        let (analysis, pick, changes) = (page.analysis.read(), pick.get(), changes.read());
        // kubectl's output is evidence, and a check of the container's own is not ours to invent.
        let is_suitable = pick.and_then(|pick| analysis.subject(pick)).is_none_or(|subject| {
            subject.pod.origin != Origin::Describe
                && subject.pod.status.is_none()
                && !changes.iter().any(|change| matches!(change, Change::Switch(..)))
        });
        is_suitable && !page.is_stale.get() && page.edited(&page.answered.get(), pick, &changes).is_ok()
    });
    let apply = move |_| match page.apply(pick.get_untracked(), &changes.get_untracked()) {
        Ok(_) => applied.iter().for_each(|applied| applied.run(())),
        Err(error) => page.notice.set(Some(error.to_string())),
    };
    let has_yaml = move || shows_yaml || !can_apply.get();
    view! {
        <div class="choices">
            <Show when=move || can_apply.get()>
                <button type="button" on:click=apply>
                    "Apply"
                </button>
            </Show>
            <Show when=has_yaml>
                <CopyButton label="Copy YAML" text=move || yaml.get_untracked() />
            </Show>
        </div>
        <Show when=has_yaml>
            <pre>{yaml}</pre>
        </Show>
    }
}
