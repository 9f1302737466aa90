//! Long work in slices, between which the page paints and takes input.

use futures_util::future::abortable;
use js_sys::Date;
use leptos::prelude::*;

use super::MOMENT_MILLIS;
use crate::model::Pace;
use crate::web::browser;

const SLICE_MILLIS: f64 = 6.0;

pub struct Slices {
    began: f64,
    slice_began: f64,
    /// Where to report progress, once the work has taken more than a moment.
    pub progress: Option<RwSignal<Option<f64>>>,
}

impl Slices {
    /// Begins after the next paint, and is given up when the effect that calls this runs again.
    pub fn spawn(work: impl AsyncFnOnce(&mut Self) + 'static) {
        let (task, handle) = abortable(async move {
            browser::next_paint().await;
            work(&mut Self { began: Date::now(), slice_began: Date::now(), progress: None }).await;
        });
        on_cleanup(move || handle.abort());
        wasm_bindgen_futures::spawn_local(async { _ = task.await });
    }
}

impl Pace for Slices {
    async fn pause(&mut self) {
        if Date::now() - self.slice_began > SLICE_MILLIS {
            browser::next_task().await;
            self.slice_began = Date::now();
        }
    }

    fn progress(&mut self, done: f64) {
        if let Some(progress) = self.progress.filter(|_| Date::now() - self.began > MOMENT_MILLIS) {
            progress.set(Some(done));
        }
    }
}
