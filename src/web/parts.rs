//! Small pieces that several components use.

use leptos::html::Input;
use leptos::prelude::*;

use crate::report::words::{self, Style};

/// A sentence with its figures in bold and its code as code. It only ever makes text nodes.
pub fn prose(sentence: &str) -> AnyView {
    let run = |(style, text): (Style, &str)| {
        let text = words::printable(text);
        match style {
            Style::Plain => text.into_any(),
            Style::Strong => view! { <strong>{text}</strong> }.into_any(),
            Style::Code => view! { <code>{text}</code> }.into_any(),
        }
    };
    words::runs(sentence).map(run).collect_view().into_any()
}

pub fn notes(notes: &[String]) -> AnyView {
    notes.iter().map(|note| view! { <p class="note">{prose(note)}</p> }).collect_view().into_any()
}

/// One of a row of buttons, of which one is pressed.
pub fn choice(
    label: impl Into<String>,
    is_pressed: impl Fn() -> bool + Send + Sync + 'static,
    press: impl Fn() + 'static,
) -> AnyView {
    toggle(label.into(), Box::new(is_pressed), Box::new(press))
}

fn toggle(label: String, is_pressed: Box<dyn Fn() -> bool + Send + Sync>, press: Box<dyn Fn()>) -> AnyView {
    view! { <button type="button" aria-pressed=move || is_pressed().to_string() on:click=move |_| press()>{label}</button> }.into_any()
}

pub fn button(label: &'static str, press: impl Fn() + 'static) -> AnyView {
    let press: Box<dyn Fn()> = Box::new(press);
    view! { <button type="button" on:click=move |_| press()>{label}</button> }.into_any()
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Content {
    pub value: String,
    /// What applies while the box is empty.
    pub placeholder: String,
    pub is_unknown: bool,
    pub is_disabled: bool,
}

pub struct TextBox {
    pub id: String,
    /// For screen readers, where no `<label>` holds the box.
    pub label: Option<String>,
    pub is_numeric: bool,
    pub content: Memo<Content>,
    pub take: Take,
}

/// Takes what was typed, and whether the user is done. False if it is not valid.
type Take = Box<dyn Fn(&str, bool) -> bool>;

/// A box that shows a value, but leaves what is being typed into it alone.
pub fn text_box(TextBox { id, label, is_numeric, content, take }: TextBox) -> AnyView {
    let (node, is_invalid, is_typing) = (NodeRef::<Input>::new(), RwSignal::new(false), StoredValue::new(false));
    let show = move || {
        if let Some(input) = node.get_untracked() {
            input.set_value(&content.read_untracked().value);
            is_invalid.set(false);
        }
    };
    Effect::new(move || {
        content.track();
        node.track();
        if !std::mem::take(&mut *is_typing.write_value()) {
            show();
        }
    });
    let take = StoredValue::new_local(take);
    let send = move |typed: &str, is_done: bool| {
        let before = content.get_untracked();
        is_invalid.set(!take.with_value(|take| take(typed, is_done)));
        is_typing.set_value(!is_done && content.get_untracked() != before);
    };
    let step = move |event: leptos::ev::KeyboardEvent| {
        let Some(by) = [("ArrowUp", 1.0), ("ArrowDown", -1.0)]
            .into_iter()
            .find(|(key, _)| is_numeric && event.key() == *key)
            .map(|(_, by)| by)
        else {
            return;
        };
        let Content { value, placeholder, .. } = content.get_untracked();
        event.prevent_default();
        send(&(value.parse().or(placeholder.parse::<f64>()).unwrap_or(0.0) + by).max(0.0).to_string(), true);
    };
    view! {
        <input
            node_ref=node
            id=id
            type="text"
            inputmode=is_numeric.then_some("decimal")
            autocomplete="off"
            autocapitalize="off"
            spellcheck="false"
            aria-label=label
            aria-invalid=move || is_invalid.get().to_string()
            class:numeric=is_numeric
            class:unknown=move || content.read().is_unknown
            placeholder=move || content.read().placeholder.clone()
            disabled=move || content.read().is_disabled
            on:input=move |event| send(&event_target_value(&event), false)
            on:change=move |event| {
                let typed = event_target_value(&event);
                if typed.trim().is_empty() {
                    send(&typed, true);
                }
            }
            on:blur=move |_| show()
            on:keydown=step
        />
    }
    .into_any()
}

/// A button that opens a small panel. Escape, or a click elsewhere, closes it.
pub fn popover(id: &'static str, label: &'static str, on_open: impl Fn() + 'static, panel: AnyView) -> AnyView {
    let (frame, is_open) = (NodeRef::<leptos::html::Div>::new(), RwSignal::new(false));
    let close_if_outside = move |event: &web_sys::Event| {
        let is_inside = frame.get_untracked().is_some_and(|frame| event.composed_path().includes(&frame, 0));
        if is_open.get_untracked() && !is_inside {
            is_open.set(false);
        }
    };
    window_event_listener(leptos::ev::click, move |event| close_if_outside(&event));
    window_event_listener(leptos::ev::focusin, move |event| close_if_outside(&event));
    let toggle = move |_| {
        is_open.update(|is_open| *is_open = !*is_open);
        is_open.get_untracked().then(&on_open);
    };
    let escape = move |event: leptos::ev::KeyboardEvent| {
        if event.key() == "Escape" {
            is_open.set(false);
            super::browser::focus(id);
        }
    };
    view! {
        <div class="popover" node_ref=frame on:keydown=escape>
            <button type="button" id=id aria-expanded=move || is_open.get().to_string() on:click=toggle>{label}</button>
            <div class="card" hidden=move || !is_open.get()>{panel}</div>
        </div>
    }
    .into_any()
}
