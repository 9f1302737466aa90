//! A box that shows a value, but leaves what is being typed into it alone.

use std::cell::Cell;
use std::rc::Rc;

use leptos::ev;
use leptos::prelude::*;

use super::dom::{Element, el};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Content {
    pub value: String,
    /// What applies while the box is empty.
    pub placeholder: String,
    pub is_unknown: bool,
    pub is_disabled: bool,
}

/// Takes what was typed, and whether the user is done. False if it is not valid.
type Take = Box<dyn Fn(&str, bool) -> bool>;

struct TextBox {
    input: Element,
    content: Memo<Content>,
    take: Take,
    /// The content is about to change because of what was typed here.
    is_typing: Cell<bool>,
}

pub fn text_box(id: &str, is_numeric: bool, content: Box<dyn Fn() -> Content + Send + Sync>, take: Take) -> Element {
    let input = el("input[type=text][autocomplete=off][autocapitalize=off][spellcheck=false]").attr("id", id);
    let text_box = Rc::new(TextBox {
        input: input.clone(),
        content: Memo::new(move |_| content()),
        take,
        is_typing: Cell::new(false),
    });
    let [changed, typed, emptied, left, stepped] = std::array::from_fn(|_| text_box.clone());
    let input = input
        .live(move |_| changed.follow())
        .on(ev::input, move |event| typed.send(&event_target_value(&event), false))
        .on(ev::change, move |event| {
            if event_target_value(&event).trim().is_empty() {
                emptied.send("", true);
            }
        })
        .on(ev::blur, move |_| left.show());
    if !is_numeric {
        return input;
    }
    input.attr("inputmode", "decimal").attr("class", "numeric").on(ev::keydown, move |event| stepped.step(&event))
}

impl TextBox {
    fn follow(&self) {
        let content = self.content.get();
        self.input.set("placeholder", Some(&content.placeholder));
        self.input.set("disabled", content.is_disabled.then_some(""));
        self.input.set("data-unknown", content.is_unknown.then_some(""));
        if !self.is_typing.take() {
            self.show();
        }
    }

    fn show(&self) {
        self.input.set_property("value", self.content.get_untracked().value);
        self.input.set("aria-invalid", Some("false"));
    }

    fn send(&self, typed: &str, is_done: bool) {
        let before = self.content.get_untracked();
        let is_valid = (self.take)(typed, is_done);
        self.input.set("aria-invalid", Some(if is_valid { "false" } else { "true" }));
        self.is_typing.set(!is_done && self.content.get_untracked() != before);
    }

    fn step(&self, event: &ev::KeyboardEvent) {
        let by = match event.key().as_str() {
            "ArrowUp" => 1.0,
            "ArrowDown" => -1.0,
            _ => return,
        };
        let Content { value, placeholder, .. } = self.content.get_untracked();
        event.prevent_default();
        self.send(&(value.parse().or(placeholder.parse::<f64>()).unwrap_or(0.0) + by).max(0.0).to_string(), true);
    }
}
