//! The few things asked of the browser outside a component.

use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use crate::report::chart::Theme;

pub fn finish_loading() {
    if let Some(notice) = document().get_element_by_id("notice") {
        _ = notice.set_attribute("hidden", "");
    }
}

fn callback(run: Box<dyn Fn()>) -> js_sys::Function {
    Closure::wrap(run).into_js_value().unchecked_into()
}

/// Follows the system's light or dark setting.
pub fn theme() -> RwSignal<Theme> {
    let theme = RwSignal::new(Theme::Light);
    if let Ok(Some(dark)) = window().match_media("(prefers-color-scheme: dark)") {
        let query = dark.clone();
        let update = move || theme.set(if query.matches() { Theme::Dark } else { Theme::Light });
        update();
        dark.set_onchange(Some(&callback(Box::new(update))));
    }
    theme
}

/// Calls `measure` before the element is first painted, and whenever its size changes.
pub fn watch_size(element: &web_sys::Element, measure: impl Fn(&web_sys::Element) + 'static) {
    let watched = element.clone();
    if let Ok(observer) = web_sys::ResizeObserver::new(&callback(Box::new(move || measure(&watched)))) {
        observer.observe(element);
    }
}

pub fn after_paint(run: impl Fn() + 'static) {
    let run = callback(Box::new(run));
    let wait = move || _ = window().set_timeout_with_callback_and_timeout_and_arguments_0(&run, 20);
    _ = window().request_animation_frame(&callback(Box::new(wait)));
}

/// What a promise gives, or none if it is rejected.
pub async fn settled(promise: js_sys::Promise) -> Option<JsValue> {
    wasm_bindgen_futures::JsFuture::from(promise).await.ok()
}

pub fn when_settled(promise: js_sys::Promise, then: impl FnOnce(Option<JsValue>) + 'static) {
    fn wait(promise: js_sys::Promise, then: Box<dyn FnOnce(Option<JsValue>)>) {
        spawn(Box::pin(async move { then(settled(promise).await) }));
    }
    wait(promise, Box::new(then));
}

/// Boxed, so that the page holds the code for one kind of task.
pub fn spawn(task: std::pin::Pin<Box<dyn Future<Output = ()>>>) {
    wasm_bindgen_futures::spawn_local(task);
}

/// Lets the browser paint and take input. A timer would make us wait 4 ms each time.
pub async fn next_task() {
    let channel = web_sys::MessageChannel::new().unwrap_throw();
    _ = channel.port2().post_message(&JsValue::NULL);
    settled(js_sys::Promise::new(&mut |resolve, _| channel.port1().set_onmessage(Some(&resolve)))).await;
}

pub fn focus(id: &str) {
    if let Some(element) =
        document().get_element_by_id(id).and_then(|element| element.dyn_into::<web_sys::HtmlElement>().ok())
    {
        _ = element.focus();
    }
}

/// `then` gets false where the browser withholds the clipboard, as it does on a plain HTTP host.
pub fn copy(text: &str, then: impl FnOnce(bool) + 'static) {
    let clipboard = window().navigator().clipboard();
    if clipboard.is_undefined() {
        return then(false);
    }
    when_settled(clipboard.write_text(text), move |outcome| then(outcome.is_some()));
}

pub fn download(name: &str, address: &str) -> Option<()> {
    let link: web_sys::HtmlAnchorElement = document().create_element("a").ok()?.dyn_into().ok()?;
    link.set_download(name);
    link.set_href(address);
    link.click();
    Some(())
}
