//! Reads the text: at once if that is quick, and else in slices, so that the page stays responsive.

use std::sync::Arc;
use std::task::{Context, Waker};

use leptos::prelude::*;

use super::shown::Shown;
use super::state::textarea;
use super::{Page, browser};
use crate::input::{Reader, Reading};
use crate::report::stories::{Play, Story};

const SLICE_MILLIS: f64 = 30.0;
/// A progress bar for less than this would only flicker.
const MOMENT_MILLIS: f64 = 150.0;

pub fn read(page: Page) {
    // A reading that is under way sees the new text, and starts again.
    let Some(reader) = page.reader.write_value().take() else { return };
    let mut work = Box::pin(read_latest(page, reader));
    if work.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending() {
        browser::spawn(work);
    }
}

async fn read_latest(page: Page, mut reader: Reader) {
    let began = js_sys::Date::now();
    loop {
        let text = page.text.get_untracked();
        make_room(text.len());
        let is_latest = || Arc::ptr_eq(&text, &page.text.read_untracked());
        let mut slice_began = js_sys::Date::now();
        let go_on = async |done| {
            if js_sys::Date::now() - slice_began > SLICE_MILLIS {
                if js_sys::Date::now() - began > MOMENT_MILLIS {
                    page.progress.set(Some(done));
                }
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

/// The wasm's memory grows in small, slow steps, unless it is asked for much at once.
fn make_room(text_length: usize) {
    const MOST: usize = 64 << 20;
    std::hint::black_box(Vec::<u8>::with_capacity((text_length * 16).min(MOST)));
}

fn show(page: Page, reading: Arc<Reading>) {
    let mut shown = page.shown.read_untracked().after_edit(reading.clone());
    let is_restored = page.next_pick.get_value().flatten().is_some();
    if let Some(wanted) = page.next_pick.write_value().take() {
        shown.pick = wanted.filter(|&pick| shown.analysis.subject(pick).is_some()).or(shown.analysis.first_pick());
    }
    // A pasted status opens on what happened; a link keeps the story that it was made with.
    let has_run = |shown: &Shown| shown.subject().is_some_and(|subject| Story::LastRun.applies_to(subject));
    if has_run(&shown)
        && !has_run(&page.shown.read_untracked())
        && page.play.read_untracked().story == Story::Breaks
        && !is_restored
    {
        page.play.set(Play::of(Story::LastRun));
    }
    page.reading.set(reading);
    page.shown.set(shown);
    if page.progress.read_untracked().is_some() {
        page.progress.set(None);
    }
    if textarea().read_only() {
        browser::after_paint(move || fill_editor(page));
    }
}

/// Once the answer is painted, gives the editor the rest of a long text.
fn fill_editor(page: Page) {
    let textarea = textarea();
    if textarea.read_only() && page.reader.read_value().is_some() {
        textarea.set_value(&page.text.read_untracked());
        textarea.set_read_only(false);
        _ = textarea.set_selection_range(0, 0);
        super::editor::reveal_chosen(page);
    }
}
