//! Long work in slices, between which the page paints and takes input.

use futures_util::future::abortable;
use js_sys::Date;
use leptos::prelude::*;

use crate::model::Pace;
use crate::web::browser;

/// Leaves most of a frame to the user's drag.
const BACKGROUND_MILLIS: f64 = 6.0;
/// A progress bar for less than this would only flicker.
const MOMENT_MILLIS: f64 = 150.0;

pub struct Slices {
    slice_millis: f64,
    began: f64,
    slice_began: f64,
    done: f64,
    /// Where to report progress, once the work has taken more than a moment.
    pub progress: Option<RwSignal<Option<f64>>>,
}

impl Slices {
    pub fn of(slice_millis: f64) -> Self {
        Self { slice_millis, began: Date::now(), slice_began: Date::now(), done: 0.0, progress: None }
    }

    /// Begins after the next paint, and is given up when the effect that calls this runs again.
    pub fn spawn(work: impl AsyncFnOnce(&mut Self) + 'static) {
        let (task, handle) = abortable(async move {
            browser::next_paint().await;
            work(&mut Self::of(BACKGROUND_MILLIS)).await;
        });
        on_cleanup(move || handle.abort());
        wasm_bindgen_futures::spawn_local(async { _ = task.await });
    }
}

impl Pace for Slices {
    async fn pause(&mut self) {
        if Date::now() - self.slice_began > self.slice_millis {
            if let Some(progress) = self.progress.filter(|_| Date::now() - self.began > MOMENT_MILLIS) {
                progress.set(Some(self.done));
            }
            browser::next_task().await;
            self.slice_began = Date::now();
        }
    }

    fn progress(&mut self, done: f64) {
        self.done = done;
    }
}
