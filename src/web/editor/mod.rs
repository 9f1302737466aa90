//! A plain textarea, with line numbers and marks drawn behind it.

mod files;
mod marks;

use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::JsCast;

use super::state::{Page, Pointed, utf16_length};
use crate::model::Span;
use crate::report::words;

/// As in the style sheet.
const LINE_HEIGHT: i32 = 19;

pub fn editor(page: Page) -> AnyView {
    let scroll = RwSignal::new((0, 0));
    let typed = move |event: ev::Event| {
        let kind = event.dyn_ref::<web_sys::InputEvent>().map(web_sys::InputEvent::input_type).unwrap_or_default();
        page.typed(
            event_target_value(&event),
            if kind == "insertText" || kind.starts_with("deleteContent") { "keys" } else { "" },
        );
    };
    let scrolled = move |event| {
        let textarea = event_target::<web_sys::Element>(&event);
        scroll.set((textarea.scroll_left(), textarea.scroll_top()));
    };
    take_over_undo(page);
    let is_dragging = files::accept_drops(page);
    let read_as = move || words::read_as(&page.reading.read()).map(|forms| format!("Read as: {forms}. "));
    let skipped =
        move || words::skipped(&page.reading.read()).map(|skipped| format!("Skipped: {}.", words::printable(&skipped)));
    view! {
        <section class="card source" class:dropping=is_dragging>
            <div class="card-head">
                <h2><label for="source">"Paste YAML or kubectl output"</label></h2>
                <span class="actions">
                    <button type="button" class="link" hidden=move || !page.history.read().can_undo() on:click=move |_| page.step_history(false)>"Undo"</button>
                    <button type="button" class="link" on:click=move |_| clear(page)>"Clear"</button>
                    {files::picker(page)}
                </span>
            </div>
            <div class="editor">
                {marks::gutter(page, scroll)}
                <div class="sheet">
                    {marks::marks(page, scroll)}
                    <textarea
                        id="source"
                        node_ref=page.textarea
                        wrap="off"
                        spellcheck="false"
                        autocomplete="off"
                        autocapitalize="off"
                        aria-describedby="read-as"
                        placeholder="Paste here, drop files, or switch on a probe in the form."
                        on:input=typed
                        on:scroll=scrolled
                        on:keyup=move |_| follow_caret(page)
                        on:click=move |_| follow_caret(page)
                        on:blur=move |_| page.point(None)
                    ></textarea>
                </div>
            </div>
            <progress aria-label="Reading the text" hidden=move || page.progress.read().is_none() value=move || page.progress.get()></progress>
            <p class="hint" id="read-as">{read_as}{skipped}</p>
        </section>
    }
    .into_any()
}

fn clear(page: Page) {
    page.open("");
    page.textarea.get_untracked().map(|textarea| textarea.focus());
}

/// Undo covers the text wherever it was edited from. Other boxes keep the browser's own.
fn take_over_undo(page: Page) {
    let is_ours = |event: &web_sys::Event| {
        let target = event.target().and_then(|target| target.dyn_into::<web_sys::Element>().ok());
        target.is_none_or(|target| target.matches("#source, #probes *, :not(input, textarea)").unwrap_or(false))
    };
    window_event_listener(ev::keydown, move |event| {
        let key = event.key().to_lowercase();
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

/// Points at the probe that the caret is in.
fn follow_caret(page: Page) {
    let Some(caret) = page.textarea.get_untracked().and_then(|textarea| textarea.selection_start().ok()?) else {
        return;
    };
    let (text, reading) = (page.text.get_untracked(), page.reading.get_untracked());
    let mut units = 0;
    let reaches_caret = |&(_, c): &(usize, char)| {
        units += c.len_utf16();
        units > caret as usize
    };
    let offset = if text.is_ascii() {
        caret
    } else {
        text.char_indices().find(reaches_caret).map_or(text.len(), |(at, _)| at) as u32
    };
    let line = |offset| reading.line(Span { start: offset, ..Span::default() });
    let is_around = |extent: Span| (line(extent.start)..=line(extent.end)).contains(&line(offset));
    let probe = untrack(|| {
        page.with_subject(|subject| {
            subject.container().all_probes().find(|probe| is_around(probe.extent())).map(|probe| probe.kind)
        })
    });
    page.point(probe.flatten().map(Pointed::Probe));
}

/// Scrolls the editor so that the span is near its top.
pub fn reveal(page: Page, span: Span) {
    if let Some(textarea) = page.textarea.get_untracked() {
        textarea.scroll_to_with_x_and_y(
            0.0,
            f64::from(LINE_HEIGHT) * (page.reading.read_untracked().line(span) as f64 - 4.0),
        );
    }
}

pub fn go_to(page: Page, span: Span) {
    let text = page.text.get_untracked();
    let position = |offset: u32| text.get(..offset as usize).map(utf16_length);
    if let (Some(textarea), Some(start), Some(end)) =
        (page.textarea.get_untracked(), position(span.start), position(span.end))
    {
        _ = textarea.set_selection_range(start, end);
        _ = textarea.focus();
        reveal(page, span);
    }
}
