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

/// Lets the browser paint and take input.
pub async fn next_task() {
    settled(js_sys::Promise::new(&mut |resolve, _| drop(window().set_timeout_with_callback(&resolve)))).await;
}

pub fn focus(id: &str) {
    if let Some(element) =
        document().get_element_by_id(id).and_then(|element| element.dyn_into::<web_sys::HtmlElement>().ok())
    {
        _ = element.focus();
    }
}

/// False where the browser withholds the clipboard, as it does on a plain HTTP host.
pub async fn copy(text: &str) -> bool {
    let clipboard = window().navigator().clipboard();
    !clipboard.is_undefined() && settled(clipboard.write_text(text)).await.is_some()
}

pub fn download(name: &str, address: &str) -> Option<()> {
    let link: web_sys::HtmlAnchorElement = document().create_element("a").ok()?.dyn_into().ok()?;
    link.set_download(name);
    link.set_href(address);
    link.click();
    Some(())
}
