//! The few things asked of the browser outside a component.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;

use crate::report::chart::Theme;

pub fn finish_loading() {
    if let Some(notice) = document().get_element_by_id("notice") {
        _ = notice.set_attribute("hidden", "");
    }
}

/// A panic ends the wasm, but the editor and its text are still there.
pub fn report_panic(panic: &std::panic::PanicHookInfo<'_>) {
    if let Some(notice) = document().get_element_by_id("notice") {
        notice.set_text_content(Some(&format!(
            "probetime has hit a bug, and the figures are no longer updated. Copy your text, then reload. ({panic})"
        )));
        _ = notice.remove_attribute("hidden");
    }
}

/// Follows the system's light or dark setting.
pub fn theme() -> RwSignal<Theme> {
    let theme = RwSignal::new(Theme::Light);
    if let Ok(Some(dark)) = window().match_media("(prefers-color-scheme: dark)") {
        let query = dark.clone();
        let update = move || theme.set(if query.matches() { Theme::Dark } else { Theme::Light });
        update();
        dark.set_onchange(Some(Closure::<dyn Fn()>::new(update).into_js_value().unchecked_ref()));
    }
    theme
}

/// Calls `measure` now and whenever the element's size changes.
pub fn watch_size(element: &web_sys::Element, measure: impl Fn(&web_sys::Element) + 'static) {
    let watched = element.clone();
    measure(element);
    let callback = Closure::<dyn Fn()>::new(move || measure(&watched)).into_js_value();
    if let Ok(observer) = web_sys::ResizeObserver::new(callback.unchecked_ref()) {
        observer.observe(element);
    }
}

pub fn pixels(count: impl std::fmt::Display) -> String {
    format!("{count}px")
}

/// What a promise gives, or none if it is rejected.
pub async fn settled(promise: js_sys::Promise) -> Option<wasm_bindgen::JsValue> {
    wasm_bindgen_futures::JsFuture::from(promise).await.ok()
}
