//! A plain textarea, over a layer with its colours, line numbers and marks.

mod caret;
mod colours;
mod files;
mod layer;

use std::sync::Arc;

use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlTextAreaElement;

use super::browser;
use super::state::{Edit, Page};
use crate::input::{Difference, MAX_BYTES};
use crate::report::words;
pub use caret::LineLink;
use caret::{byte_offset, utf16_length};
use files::OpenFiles;
use layer::Layer;

/// As in the style sheet.
const LINE_HEIGHT: i32 = 19;
/// In bytes. A browser takes far longer to lay out such a text than we take to read it, so the
/// textarea holds only its start until the answer is painted.
const LONG_TEXT: usize = 100_000;

#[component]
pub fn Editor() -> impl IntoView {
    let page = Page::get();
    take_over_undo(page);
    let is_dropping = files::accept_drops(page);
    let clear = move |_| {
        page.set_text(String::new(), Edit::Whole);
        page.source.get_untracked().inspect(|source| _ = source.focus());
    };
    let read_as = move || {
        let reading = &page.latest.read().reading;
        let skipped = words::skipped(reading).map(|skipped| format!("Skipped: {skipped}."));
        words::printable(&words::read_as(reading).into_iter().chain(skipped).collect::<Vec<_>>().join(" "))
    };
    view! {
        <section class="card source" class:dropping=is_dropping>
            <div class="card-head">
                <h2>
                    <label for="source">"Paste YAML or kubectl output"</label>
                </h2>
                <span class="actions">
                    <button
                        type="button"
                        class="link"
                        hidden=move || !page.history.read().can_undo()
                        on:click=move |_| page.step_history(false)
                    >
                        "Undo"
                    </button>
                    <button type="button" class="link" on:click=clear>
                        "Clear"
                    </button>
                    <OpenFiles />
                </span>
            </div>
            <TextArea />
            <progress
                aria-label="Reading the text"
                hidden=move || page.progress.read().is_none()
                prop:value=move || page.progress.get().unwrap_or_default()
            />
            <p id="read-as" class="hint">
                {read_as}
            </p>
        </section>
    }
}

#[component]
fn TextArea() -> impl IntoView {
    let page = Page::get();
    let (scroll, replaces_all) = (RwSignal::new((0, 0)), StoredValue::new(false));
    // None while it holds only the start of a long text.
    let held = StoredValue::new(Some(Arc::<String>::default()));
    Effect::new(move || {
        let (text, Some(source)) = (page.text.get(), page.source.get()) else { return };
        held.set_value(show(&source, held.get_value(), &text));
        if held.read_value().is_none() && Arc::ptr_eq(&page.latest.read().text, &text) {
            browser::after_paint(move || {
                if held.read_value().is_none() && Arc::ptr_eq(&page.text.read_untracked(), &text) {
                    source.set_value(&text);
                    source.set_read_only(false);
                    _ = source.set_selection_range(0, 0);
                    held.set_value(Some(text));
                    caret::reveal_chosen(page);
                }
            });
        }
    });
    Effect::new(move || {
        page.container_shown.track();
        // The browser scrolls to the end of a paste, which is seldom where its probes are.
        browser::after_paint(move || caret::reveal_chosen(page));
    });
    let typed = move |event: ev::Event| {
        let kind = event.dyn_ref::<web_sys::InputEvent>().map(web_sys::InputEvent::input_type).unwrap_or_default();
        let is_key = kind.starts_with("deleteContent")
            || ["insertText", "insertCompositionText", "insertLineBreak"].contains(&kind.as_str());
        let edit = match is_key {
            _ if replaces_all.get_value() => Edit::Whole,
            true => Edit::Key,
            false => Edit::Part,
        };
        page.set_text(event_target_value(&event), edit);
        held.set_value(Some(page.text.get_untracked()));
    };
    let scrolled = move |event| {
        let source = event_target::<HtmlTextAreaElement>(&event);
        scroll.set((source.scroll_left(), source.scroll_top()));
    };
    view! {
        <Layer scroll>
            <textarea
                id="source"
                node_ref=page.source
                wrap="off"
                spellcheck="false"
                autocomplete="off"
                autocapitalize="off"
                aria-describedby="read-as"
                placeholder="Paste here, drop files, or tick a probe below."
                on:beforeinput=move |event| replaces_all.set_value(is_all_selected(&event_target(&event)))
                on:input=typed
                on:paste=move |event| _ = paste_long_text(page, &event)
                on:scroll=scrolled
                on:keyup=move |_| caret::point_at_probe(page)
                on:click=move |_| caret::point_at_probe(page)
                on:blur=move |_| page.point(None)
            />
        </Layer>
    }
}

/// Puts `text` in place of `held`, touching only what differs so that the scroll position stays.
fn show(source: &HtmlTextAreaElement, held: Option<Arc<String>>, text: &Arc<String>) -> Option<Arc<String>> {
    if held.as_ref().is_some_and(|held| Arc::ptr_eq(held, text)) {
        return held;
    }
    let difference = held.as_ref().map(|held| (held, Difference::find(held, text)));
    let Some((held, (range, new))) = difference.filter(|(_, (_, new))| new.len() <= LONG_TEXT) else {
        source.set_read_only(true);
        source.set_value(&text.chars().take(4000).collect::<String>());
        return None;
    };
    let start = utf16_length(&held[..range.start]);
    _ = source.set_range_text_with_start_and_end(new, start, start + utf16_length(&held[range]));
    _ = source.set_selection_range(start + utf16_length(new), start + utf16_length(new));
    Some(text.clone())
}

fn is_all_selected(source: &HtmlTextAreaElement) -> bool {
    (source.selection_start(), source.selection_end()) == (Ok(Some(0)), Ok(Some(source.text_length())))
}

/// Takes a long paste past the textarea, which would lay it out before we could answer.
fn paste_long_text(page: Page, event: &ev::ClipboardEvent) -> Option<()> {
    let pasted = event.clipboard_data()?.get_data("text/plain").ok().filter(|pasted| pasted.len() > LONG_TEXT)?;
    let (source, text) = (event_target::<HtmlTextAreaElement>(event), page.text.get_untracked());
    event.prevent_default();
    if pasted.len() > MAX_BYTES {
        let limit = MAX_BYTES >> 20;
        page.notice.set(Some(format!("That is more than {limit} MiB, which is the limit. Nothing was pasted.")));
    } else if is_all_selected(&source) {
        page.set_text(pasted, Edit::Whole);
    } else if !source.read_only() {
        let [start, end] =
            [source.selection_start().ok()??, source.selection_end().ok()??].map(|at| byte_offset(&text, at));
        page.set_text([&text[..start], &pasted, &text[end..]].concat(), Edit::Part);
    }
    Some(())
}

/// Undo covers the text wherever it was edited from. Other boxes keep the browser's own.
fn take_over_undo(page: Page) {
    let is_ours = |event: &web_sys::Event| {
        let target = event.target().and_then(|target| target.dyn_into::<web_sys::Element>().ok());
        target
            .is_none_or(|target| target.matches("#source, #probes fieldset *, :not(input, textarea)").unwrap_or(false))
    };
    window_event_listener(ev::keydown, move |event| {
        let key = event.key().to_ascii_lowercase();
        if (event.ctrl_key() || event.meta_key()) && !event.alt_key() && (key == "z" || key == "y") && is_ours(&event) {
            event.prevent_default();
            page.step_history(key == "y" || event.shift_key());
        }
    });
    window_event_listener(ev::beforeinput, move |event| {
        if event.input_type().starts_with("history") && is_ours(&event) {
            event.prevent_default();
            page.step_history(event.input_type() == "historyRedo");
        }
    });
}
