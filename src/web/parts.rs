//! Small pieces that several components use.

use leptos::ev;
use leptos::prelude::*;
use web_sys::HtmlDetailsElement;

use super::browser;
use super::dom::{Element, el, listen};
use super::state::{Page, Pointed};
use crate::report::words::{self, Style};

impl Element {
    /// A sentence with its figures in bold and its code as code. It only ever makes text nodes.
    pub fn prose(self, sentence: &str) -> Self {
        words::runs(sentence).fold(self, |parent, (style, text)| {
            let text = words::printable(text);
            match style {
                Style::Plain => parent.text(&text),
                Style::Strong if text.contains(|c: char| c.is_ascii_digit()) => {
                    parent.child(el("strong.time").text(&text))
                }
                Style::Strong => parent.child(el("strong").text(&text)),
                Style::Code => parent.child(el("code").text(&text)),
            }
        })
    }

    /// Marks its share of the text, the form and the timeline while the pointer or the focus is on it.
    pub fn pointing(self, page: Page, target: impl Fn() -> Option<Pointed> + Copy + 'static) -> Self {
        self.on(ev::pointerenter, move |_| page.point(target()))
            .on(ev::focusin, move |_| page.point(target()))
            .on(ev::pointerleave, move |_| page.point(None))
            .on(ev::focusout, move |_| page.point(None))
    }
}

pub fn notes(notes: &[String]) -> Vec<Element> {
    notes.iter().map(|note| el("p.note").prose(note)).collect()
}

pub fn card_head(title: Element, hint: Element) -> Element {
    el("div.card-head").child(title).child(hint)
}

pub fn button(label: &str, press: impl Fn() + 'static) -> Element {
    el("button[type=button]").text(label).on(ev::click, move |_| press())
}

/// A button that looks like a link.
pub fn link(label: &str, press: impl Fn() + 'static) -> Element {
    button(label, press).attr("class", "link")
}

/// One of a row of buttons, of which one is pressed.
pub fn choice(label: &str, is_pressed: impl Fn() -> bool + 'static, press: impl Fn() + 'static) -> Element {
    button(label, press).state("aria-pressed", is_pressed)
}

/// A button that folds something out and away again.
pub fn disclosure(label: &str, is_open: RwSignal<bool>) -> Element {
    button(label, move || is_open.set(!is_open.get_untracked()))
        .attr("class", "link disclose")
        .state("aria-expanded", move || is_open.get())
}

/// A `<details>` whose content can wait until it is open.
pub fn details(summary: Element, is_open: RwSignal<bool>) -> Element {
    el("details")
        .child(summary)
        .on(ev::toggle, move |event| is_open.set(event_target::<HtmlDetailsElement>(&event).open()))
}

pub fn checkbox(is_checked: impl Fn() -> bool + 'static, change: impl Fn(bool) + 'static) -> Element {
    el("input[type=checkbox]")
        .live(move |input| input.set_property("checked", is_checked()))
        .on(ev::change, move |event| change(event_target_checked(&event)))
}

pub fn option(value: &str, label: &str) -> Element {
    el("option").attr("value", value).text(&words::printable(label))
}

/// A `<select>` of these options, or groups of them.
pub fn select(
    options: Vec<Element>,
    chosen: impl Fn() -> String + 'static,
    choose: impl Fn(&str) + 'static,
) -> Element {
    el("select")
        .children(options)
        .live(move |select| select.set_property("value", chosen()))
        .on(ev::change, move |event| choose(&event_target_value(&event)))
}

pub fn table(headings: &[&str], body: Element) -> Element {
    let headings = headings.iter().map(|heading| el("th[scope=col]").text(heading));
    el("table.plain").child(el("thead").child(el("tr").children(headings))).child(body)
}

/// A button that opens a small panel. Escape, or a click elsewhere, closes it.
pub fn popover(id: &'static str, label: &str, on_open: Box<dyn Fn()>, panel: Element) -> Element {
    let is_open = RwSignal::new(false);
    let toggle = move || {
        is_open.set(!is_open.get_untracked());
        is_open.get_untracked().then(&on_open);
    };
    let frame = el("div.popover")
        .child(button(label, toggle).attr("id", id).state("aria-expanded", move || is_open.get()))
        .child(panel.hidden_if(move || !is_open.get()))
        .on(ev::keydown, move |event| {
            if event.key() == "Escape" {
                is_open.set(false);
                browser::focus(id);
            }
        });
    let close_if_outside = move |frame: &Element, event: &web_sys::Event| {
        if is_open.get_untracked() && !event.composed_path().includes(frame, 0) {
            is_open.set(false);
        }
    };
    let (clicked, focused) = (frame.clone(), frame.clone());
    listen(&window(), ev::click, move |event| close_if_outside(&clicked, &event));
    listen(&window(), ev::focusin, move |event| close_if_outside(&focused, &event));
    frame
}
