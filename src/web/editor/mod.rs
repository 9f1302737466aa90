//! A plain textarea, with line numbers and marks drawn behind it.

mod files;
mod marks;

use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::JsCast;

use super::state::{LONG_TEXT, Page, Pointed, utf16_length};
use crate::input::MAX_BYTES;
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
                        on:paste=move |event| _ = paste_long_text(page, &event)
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

/// Takes a long paste past the textarea, which would lay it out before we could answer.
fn paste_long_text(page: Page, event: &ev::ClipboardEvent) -> Option<()> {
    let pasted = event.clipboard_data()?.get_data("text/plain").ok().filter(|pasted| pasted.len() > LONG_TEXT)?;
    let (textarea, text) = (page.textarea.get_untracked()?, page.text.get_untracked());
    let (start, end) =
        (byte_offset(&text, textarea.selection_start().ok()??), byte_offset(&text, textarea.selection_end().ok()??));
    event.prevent_default();
    if pasted.len() > MAX_BYTES {
        page.notice
            .set(Some(format!("That is more than {} MiB, which is the limit. Nothing was pasted.", MAX_BYTES >> 20)));
    } else if !textarea.read_only() {
        page.replace(&[&text[..start], &pasted, &text[end..]].concat(), "");
    }
    Some(())
}

/// A textarea counts in UTF-16.
fn byte_offset(text: &str, position: u32) -> usize {
    if text.is_ascii() {
        return text.len().min(position as usize);
    }
    let mut units = 0;
    let reaches = |&(_, c): &(usize, char)| {
        units += c.len_utf16();
        units > position as usize
    };
    text.char_indices().find(reaches).map_or(text.len(), |(at, _)| at)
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
    let offset = byte_offset(&text, caret) as u32;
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

pub fn line_link(page: Page, span: Span) -> AnyView {
    let line = page.reading.read_untracked().line(span);
    let point = move || page.point(Some(Pointed::Text(span)));
    view! {
        <button type="button" class="link" on:click=move |_| go_to(page, span) on:pointerenter=move |_| point() on:focus=move |_| point() on:pointerleave=move |_| page.point(None)>
            {format!("line {line}")}
        </button>
    }
    .into_any()
}

fn go_to(page: Page, span: Span) {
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
