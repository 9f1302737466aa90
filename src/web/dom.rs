//! Elements that follow Leptos's signals. It stands in for `view!`, whose type for every piece of
//! markup is what a page of this size cannot afford; see `docs/speed.md`.

use leptos::ev::EventDescriptor;
use leptos::prelude::*;
use wasm_bindgen::closure::Closure;
use wasm_bindgen::{JsCast, JsValue, UnwrapThrowExt};
use web_sys::{Event, EventTarget, HtmlElement, Node};

#[derive(Clone)]
pub struct Element(HtmlElement);

impl std::ops::Deref for Element {
    type Target = HtmlElement;
    fn deref(&self) -> &HtmlElement {
        &self.0
    }
}

/// An element from its selector, such as `p#link.hint.long[role=status][hidden]`. Being static, a
/// selector never holds the user's text.
pub fn el(selector: &'static str) -> Element {
    let mut parts = selector.split('[');
    let mut classes = parts.next().unwrap_or_default().split('.');
    let mut names = classes.next().unwrap_or_default().split('#');
    let element = Element(document().create_element(names.next().unwrap_or_default()).unwrap_throw().unchecked_into());
    if let Some(id) = names.next() {
        element.set("id", Some(id));
    }
    for class in classes {
        _ = element.class_list().toggle_with_force(class, true);
    }
    for attribute in parts {
        let attribute = attribute.trim_end_matches(']');
        let (name, value) = attribute.split_once('=').unwrap_or((attribute, ""));
        element.set(name, Some(value));
    }
    element
}

/// Runs `update` now, and again when a signal that it read changes, while the present owner lives.
pub fn watch(update: impl FnMut() + 'static) {
    fn start(mut update: Box<dyn FnMut()>) {
        StoredValue::new_local(RenderEffect::new(move |_| update()));
    }
    start(Box::new(update));
}

/// A handler that holds its own element, or an ancestor, keeps both alive for good.
pub fn listen<E: EventDescriptor>(target: &EventTarget, event: E, mut handle: impl FnMut(E::EventType) + 'static)
where
    E::EventType: JsCast,
{
    fn add(target: &EventTarget, name: &str, handle: Box<dyn FnMut(Event)>) {
        _ = target.add_event_listener_with_callback(name, Closure::wrap(handle).into_js_value().unchecked_ref());
    }
    add(target, &event.name(), Box::new(move |event| handle(event.unchecked_into())));
}

impl Element {
    pub fn set(&self, attribute: &str, value: Option<&str>) {
        _ = match value {
            Some(value) => self.set_attribute(attribute, value),
            None => self.remove_attribute(attribute),
        };
    }

    /// Through the style object, since the Content-Security-Policy forbids the attribute.
    pub fn set_style(&self, property: &str, value: &str) {
        _ = self.0.style().set_property(property, value);
    }

    pub fn set_pixels(&self, property: &str, count: i32) {
        self.set_style(property, &format!("{count}px"));
    }

    /// For what the user can change, such as `value` and `checked`, where the attribute is only the start.
    pub fn set_property(&self, name: &str, value: impl Into<JsValue>) {
        _ = js_sys::Reflect::set(self, &name.into(), &value.into());
    }

    pub fn attr(self, name: &str, value: &str) -> Self {
        self.set(name, Some(value));
        self
    }

    /// Only ever a text node.
    pub fn text(self, text: &str) -> Self {
        _ = self.append_with_str_1(text);
        self
    }

    pub fn child(self, child: Self) -> Self {
        _ = self.append_child(&child);
        self
    }

    pub fn children(self, children: impl IntoIterator<Item = Self>) -> Self {
        let mut parent = self;
        for child in children {
            parent = parent.child(child);
        }
        parent
    }

    pub fn on<E: EventDescriptor>(self, event: E, handle: impl FnMut(E::EventType) + 'static) -> Self
    where
        E::EventType: JsCast,
    {
        listen(&self, event, handle);
        self
    }

    /// Keeps the element up to date with the signals that `update` reads.
    pub fn live(self, update: impl FnMut(&Self) + 'static) -> Self {
        fn start(element: Element, mut update: Box<dyn FnMut(&Element)>) {
            watch(move || update(&element));
        }
        start(self.clone(), Box::new(update));
        self
    }

    pub fn hidden_if(self, test: impl Fn() -> bool + 'static) -> Self {
        self.live(move |element| element.set_hidden(test()))
    }

    pub fn class_if(self, class: &'static str, test: impl Fn() -> bool + 'static) -> Self {
        self.live(move |element| _ = element.class_list().toggle_with_force(class, test()))
    }

    /// An ARIA state, which is spelt out either way.
    pub fn state(self, name: &'static str, test: impl Fn() -> bool + 'static) -> Self {
        self.live(move |element| element.set(name, Some(if test() { "true" } else { "false" })))
    }

    pub fn live_text(self, text: impl Fn() -> String + 'static) -> Self {
        fn start(node: Node, text: Box<dyn Fn() -> String>) {
            let mut shown = String::new();
            // Writing the same text again would drop a selection, and be read out again.
            watch(move || {
                let text = text();
                if text != shown {
                    node.set_text_content(Some(&text));
                    shown = text;
                }
            });
        }
        start(self.anchor(), Box::new(text));
        self
    }

    /// Children that are made anew when a signal that `view` read changes.
    pub fn slot<I: IntoIterator<Item = Self>>(self, view: impl Fn() -> I + 'static) -> Self {
        fn start(anchor: Node, view: Box<dyn Fn() -> Vec<Element>>) {
            let mut shown = Vec::<Element>::new();
            watch(move || {
                shown.iter().for_each(|old| old.remove());
                shown = view();
                shown.iter().for_each(|new| new.put_before(&anchor));
            });
        }
        start(self.anchor(), Box::new(move || Vec::from_iter(view())));
        self
    }

    /// A child for each key. One whose key stays is left alone, and so keeps its focus and its drag;
    /// such keys must not change their order.
    pub fn keyed<K: PartialEq + 'static>(
        self,
        keys: impl Fn() -> Vec<K> + 'static,
        view: impl Fn(&K) -> Self + 'static,
    ) -> Self {
        let (anchor, owner, mut shown) = (self.anchor(), Owner::new(), Vec::<(K, Self, Owner)>::new());
        watch(move || {
            let keys = keys();
            for (_, gone, _) in shown.extract_if(.., |(key, ..)| !keys.contains(key)) {
                gone.remove();
            }
            let mut next = anchor.clone();
            for key in keys.into_iter().rev() {
                let at = shown.iter().position(|(other, ..)| *other == key).unwrap_or_else(|| {
                    let own = owner.child();
                    let new = own.with(|| untrack(|| view(&key)));
                    new.put_before(&next);
                    shown.push((key, new, own));
                    shown.len() - 1
                });
                next = shown[at].1.0.clone().into();
            }
        });
        self
    }

    /// An empty text node that keeps a place among the children.
    fn anchor(&self) -> Node {
        self.append_child(&document().create_text_node("")).unwrap_throw()
    }

    fn put_before(&self, next: &Node) {
        _ = next.parent_node().map(|parent| parent.insert_before(self, Some(next)));
    }
}
