//! A plain textarea, with line numbers and marks drawn behind it.

mod files;
mod marks;

use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::JsCast;

use super::browser;
use super::dom::{Element, el, listen};
use super::long_text;
use super::parts::{card_head, link};
use super::state::{LONG_TEXT, Page, Pointed, textarea, utf16_length};
use crate::input::MAX_BYTES;
use crate::model::Span;
use crate::report::words;
use crate::timing::Subject;

/// As in the style sheet.
const LINE_HEIGHT: i32 = 19;

pub fn editor(page: Page) -> Element {
    let scroll = RwSignal::new((0, 0));
    take_over_undo(page);
    let is_dragging = files::accept_drops(page);
    let actions = el("span.actions")
        .child(link("Undo", move || page.step_history(false)).hidden_if(move || !page.history.read().can_undo()))
        .child(link("Clear", move || clear(page)))
        .child(files::picker(page));
    let sheet = el("div.sheet").child(marks::marks(page, scroll)).child(text_area(page, scroll));
    let progress = el("progress[aria-label=Reading the text]").live(move |bar| {
        bar.set_hidden(page.progress.read().is_none());
        bar.set_property("value", page.progress.get().unwrap_or_default());
    });
    let read_as = move || {
        let reading = page.reading.read();
        let forms = words::read_as(&reading).map_or(String::new(), |forms| format!("Read as: {forms}. "));
        let skipped = words::skipped(&reading).map_or(String::new(), |skipped| format!("Skipped: {skipped}."));
        words::printable(&(forms + &skipped))
    };
    el("section.card.source")
        .class_if("dropping", move || is_dragging.get())
        .child(card_head(el("h2").child(el("label[for=source]").text("Paste YAML or kubectl output")), actions))
        .child(el("div.editor").child(marks::gutter(page, scroll)).child(sheet))
        .child(progress)
        .child(el("p#read-as.hint").live_text(read_as))
}

fn text_area(page: Page, scroll: RwSignal<(i32, i32)>) -> Element {
    let replaces_all = RwSignal::new(false);
    let pasted = move |event: ev::ClipboardEvent| {
        let textarea = textarea();
        replaces_all.set(
            (textarea.selection_start(), textarea.selection_end()) == (Ok(Some(0)), Ok(Some(textarea.text_length()))),
        );
        paste_long_text(page, &event);
    };
    let typed = move |event: ev::Event| {
        let kind = event.dyn_ref::<web_sys::InputEvent>().map(web_sys::InputEvent::input_type).unwrap_or_default();
        let source = if kind == "insertText" || kind.starts_with("deleteContent") { "keys" } else { "" };
        let is_all_new = kind == "insertFromPaste" && replaces_all.get_untracked();
        page.typed(long_text::typed(&textarea()), source);
        // The browser scrolls to the end of a paste, which is seldom where its probes are.
        if is_all_new {
            browser::after_paint(move || reveal_chosen(page));
        }
    };
    el("textarea#source[wrap=off][spellcheck=false][autocomplete=off][autocapitalize=off][aria-describedby=read-as]")
        .attr("placeholder", "Paste here, drop files, or switch on a probe in the form.")
        .on(ev::input, typed)
        .on(ev::paste, pasted)
        .on(ev::scroll, move |_| scroll.set((textarea().scroll_left(), textarea().scroll_top())))
        .on(ev::keyup, move |_| follow_caret(page))
        .on(ev::click, move |_| follow_caret(page))
        .on(ev::blur, move |_| page.point(None))
}

/// Takes a long paste past the textarea, which would lay it out before we could answer.
fn paste_long_text(page: Page, event: &ev::ClipboardEvent) -> Option<()> {
    let mut pasted = long_text::pasted(event).filter(|pasted| pasted.len() > LONG_TEXT)?;
    let (textarea, text) = (textarea(), page.text.get_untracked());
    let (start, end) =
        (byte_offset(&text, textarea.selection_start().ok()??), byte_offset(&text, textarea.selection_end().ok()??));
    event.prevent_default();
    if pasted.len() > MAX_BYTES {
        page.notice
            .set(Some(format!("That is more than {} MiB, which is the limit. Nothing was pasted.", MAX_BYTES >> 20)));
    } else if !textarea.read_only() {
        pasted.insert_str(0, &text[..start]);
        page.replace(pasted + &text[end..], "");
    }
    Some(())
}

/// A textarea counts in UTF-16.
fn byte_offset(text: &str, position: u32) -> usize {
    if let Some(before) = text.get(..position as usize).filter(|before| before.is_ascii()) {
        return before.len();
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
    _ = textarea().focus();
}

/// Undo covers the text wherever it was edited from. Other boxes keep the browser's own.
fn take_over_undo(page: Page) {
    let is_ours = |event: &web_sys::Event| {
        let target = event.target().and_then(|target| target.dyn_into::<web_sys::Element>().ok());
        target.is_none_or(|target| target.matches("#source, #probes *, :not(input, textarea)").unwrap_or(false))
    };
    listen(&window(), ev::keydown, move |event| {
        let key = event.key().to_ascii_lowercase();
        if (event.ctrl_key() || event.meta_key()) && !event.alt_key() && (key == "z" || key == "y") && is_ours(&event) {
            event.prevent_default();
            page.step_history(key == "y" || event.shift_key());
        }
    });
    listen(&window(), ev::beforeinput, move |event| {
        if event.input_type().starts_with("history") && is_ours(&event) {
            event.prevent_default();
            page.step_history(event.input_type() == "historyRedo");
        }
    });
}

/// Points at the probe that the caret is in.
fn follow_caret(page: Page) {
    let Ok(Some(caret)) = textarea().selection_start() else { return };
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

/// Scrolls the editor to the chosen container's first probe.
pub fn reveal_chosen(page: Page) {
    let shown = page.shown.read_untracked();
    if let Some(container) = shown.subject().filter(|_| !shown.is_stale).map(Subject::container) {
        reveal(page, container.all_probes().map(|probe| probe.span).min().unwrap_or(container.span));
    }
}

/// Scrolls the editor so that the span is near its top.
fn reveal(page: Page, span: Span) {
    let line = page.reading.read_untracked().line(span) as f64;
    textarea().scroll_to_with_x_and_y(0.0, f64::from(LINE_HEIGHT) * (line - 4.0));
}

pub fn line_link(page: Page, span: Span) -> Element {
    link(&format!("line {}", page.reading.read_untracked().line(span)), move || go_to(page, span))
        .pointing(page, move || Some(Pointed::Text(span)))
}

fn go_to(page: Page, span: Span) {
    let (textarea, text) = (textarea(), page.text.get_untracked());
    let position = |offset: u32| text.get(..offset as usize).map(utf16_length);
    if let Some((start, end)) = position(span.start).zip(position(span.end)) {
        _ = textarea.set_selection_range(start, end);
        _ = textarea.focus();
        reveal(page, span);
    }
}
