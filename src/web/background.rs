//! Reads the text: at once if that is quick, and else in slices, so that the page stays responsive.

use std::sync::Arc;
use std::task::{Context, Waker};

use leptos::prelude::*;

use super::{Page, browser};
use crate::input::{Reader, Reading};

const SLICE_MILLIS: f64 = 30.0;

pub fn read(page: Page) {
    // A reading that is under way sees the new text, and starts again.
    let Some(reader) = page.reader.write_value().take() else { return };
    let mut work = Box::pin(read_latest(page, reader));
    if work.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending() {
        wasm_bindgen_futures::spawn_local(work);
    }
}

async fn read_latest(page: Page, mut reader: Reader) {
    loop {
        let text = page.text.get_untracked();
        let is_latest = || Arc::ptr_eq(&text, &page.text.read_untracked());
        let mut slice_began = js_sys::Date::now();
        let go_on = async |done| {
            if js_sys::Date::now() - slice_began > SLICE_MILLIS {
                page.progress.set(Some(done));
                browser::next_task().await;
                slice_began = js_sys::Date::now();
            }
            is_latest()
        };
        if let Some(reading) = reader.read_in_steps(&[&text], go_on).await {
            page.reader.set_value(Some(reader));
            return show(page, Arc::new(reading));
        }
    }
}

fn show(page: Page, reading: Arc<Reading>) {
    let mut shown = page.shown.read_untracked().after_edit(reading.clone());
    if let Some(wanted) = page.next_pick.write_value().take() {
        shown.pick = wanted.filter(|&pick| shown.analysis.subject(pick).is_some()).or(shown.analysis.first_pick());
    }
    page.reading.set(reading);
    page.shown.set(shown);
    if page.progress.read_untracked().is_some() {
        page.progress.set(None);
    }
}
