//! Files that are dropped on the page or opened.

use leptos::ev;
use leptos::prelude::*;
use web_sys::{File, FileList, HtmlInputElement};

use crate::input::{self, MAX_BYTES};
use crate::web::Page;
use crate::web::browser::{settled, spawn};
use crate::web::dom::{Element, el, listen};

pub fn picker(page: Page) -> Element {
    let chosen = move |event| {
        let input = event_target::<HtmlInputElement>(&event);
        open(page, input.files());
        input.set_value("");
    };
    el("label.link").text("Open files").child(el("input#files.unseen[type=file][multiple]").on(ev::change, chosen))
}

/// Returns whether files are being held over the page.
pub fn accept_drops(page: Page) -> RwSignal<bool> {
    let is_dragging = RwSignal::new(false);
    let has_files =
        |event: &ev::DragEvent| event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0));
    listen(&window(), ev::dragover, move |event| {
        if has_files(&event) {
            event.prevent_default();
            is_dragging.set(true);
        }
    });
    listen(&window(), ev::dragleave, move |_| is_dragging.set(false));
    listen(&window(), ev::drop, move |event| {
        is_dragging.set(false);
        if has_files(&event) {
            event.prevent_default();
            open(page, event.data_transfer().and_then(|data| data.files()));
        }
    });
    is_dragging
}

fn open(page: Page, list: Option<FileList>) {
    let files: Vec<File> =
        list.map(|list| (0..list.length()).filter_map(|index| list.get(index)).collect()).unwrap_or_default();
    if !files.is_empty() {
        spawn(Box::pin(async move {
            match read(&files).await {
                Ok(text) => page.open(&text),
                Err(reason) => page.notice.set(Some(reason)),
            }
        }));
    }
}

async fn read(files: &[File]) -> Result<String, String> {
    if files.iter().map(|file| file.size()).sum::<f64>() > MAX_BYTES as f64 {
        return Err(format!("That is more than {} MiB, which is the limit. Nothing was opened.", MAX_BYTES >> 20));
    }
    let mut texts = Vec::new();
    for file in files {
        let buffer = settled(file.array_buffer())
            .await
            .ok_or_else(|| format!("{} could not be read. If it is a folder, drop the files in it.", file.name()))?;
        let text = input::decode(js_sys::Uint8Array::new(&buffer).to_vec());
        if text.contains('\0') {
            return Err(format!("{} is not a text file. Nothing was opened.", file.name()));
        }
        texts.push((file.name(), text));
    }
    Ok(input::join_files(texts))
}
