//! Takes text from the browser in one piece. wasm-bindgen copies a string character by character,
//! which for a long one takes longer than reading it.

use js_sys::JsString;
use leptos::ev;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    type TextEncoder;
    #[wasm_bindgen(constructor)]
    fn new() -> TextEncoder;
    #[wasm_bindgen(method, js_name = encodeInto)]
    fn encode_into(this: &TextEncoder, text: &JsString, bytes: &mut [u8]) -> Encoded;

    type Encoded;
    #[wasm_bindgen(method, getter)]
    fn read(this: &Encoded) -> u32;
    #[wasm_bindgen(method, getter)]
    fn written(this: &Encoded) -> usize;

    type Transfer;
    #[wasm_bindgen(method, js_name = getData)]
    fn get_data(this: &Transfer, format: &str) -> JsString;
}

fn encoded(text: &JsString) -> String {
    // A UTF-16 unit takes up to three bytes, but nearly all of a manifest takes one.
    let (units, mut bytes) = (text.length() as usize, Vec::new());
    for room in [units + units / 16, 3 * units] {
        bytes = vec![0; room];
        let outcome = TextEncoder::new().encode_into(text, &mut bytes);
        if outcome.read() == text.length() {
            bytes.truncate(outcome.written());
            break;
        }
    }
    String::from_utf8(bytes).unwrap_or_default()
}

pub fn typed(textarea: &web_sys::HtmlTextAreaElement) -> String {
    encoded(js_sys::Reflect::get(textarea, &"value".into()).unwrap_throw().unchecked_ref())
}

pub fn pasted(event: &ev::ClipboardEvent) -> Option<String> {
    Some(encoded(&event.clipboard_data()?.unchecked_ref::<Transfer>().get_data("text/plain")))
}
