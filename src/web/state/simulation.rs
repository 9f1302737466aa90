//! Simulates all replicas in slices, and starts again whenever the question changes.

use std::sync::Arc;

use futures_util::future::{AbortHandle, abortable};
use js_sys::Date;
use leptos::prelude::*;

use super::Page;
use crate::advice::cure::Alternatives;
use crate::model::Pace;
use crate::report::scenarios::{self, service::Outlook};
use crate::timing::service::Forecast;
use crate::web::browser;

const SLICE_MILLIS: f64 = 6.0;

/// The last results stay until there are new ones, so that nothing jumps under the user's hands.
#[derive(Clone, Copy, Default)]
pub struct Simulation {
    pub forecast: RwSignal<Option<Arc<Forecast>>>,
    pub outlook: RwSignal<Option<Outlook>>,
    pub is_outlook_pending: RwSignal<bool>,
    /// Of the forecast, once it has taken more than a moment.
    pub progress: RwSignal<Option<f64>>,
}

struct Slices {
    slice_began: f64,
    /// From when on to report progress, and where to.
    shown: Option<(f64, RwSignal<Option<f64>>)>,
}

impl Pace for Slices {
    async fn pause(&mut self) {
        if Date::now() - self.slice_began > SLICE_MILLIS {
            browser::next_task().await;
            self.slice_began = Date::now();
        }
    }

    fn progress(&mut self, done: f64) {
        if let Some((_, progress)) = self.shown.filter(|&(from, _)| Date::now() > from) {
            progress.set(Some(done));
        }
    }
}

impl Page {
    pub fn keep_simulating(self) {
        let Simulation { forecast, outlook, is_outlook_pending, progress } = self.simulation;
        let topic = Memo::new(move |_| (self.options.read().scenario, self.pick.get()));
        Effect::new(move |last: Option<(_, Option<AbortHandle>)>| {
            let (topic @ (scenario, pick), analysis) = (topic.get(), self.analysis.read());
            let (last_topic, running) = last.unzip();
            running.flatten().inspect(AbortHandle::abort);
            let subject = pick.and_then(|pick| analysis.subject(pick));
            let incident = subject.and_then(|subject| scenarios::incident(subject, self.fault.get(), scenario)?.ok());
            if (incident.is_none() || last_topic != Some(topic)) && forecast.read_untracked().is_some() {
                forecast.set(None);
                outlook.set(None);
            }
            progress.set(None);
            is_outlook_pending.set(incident.is_some());
            let running = incident.map(|incident| {
                let (work, standards) = (Forecast::of(incident), analysis.standards.clone());
                let (task, handle) = abortable(async move {
                    // The drawn run is painted first.
                    browser::next_paint().await;
                    let now = Date::now();
                    let mut pace = Slices { slice_began: now, shown: Some((now + super::MOMENT_MILLIS, progress)) };
                    let result = Arc::new(work(&mut pace).await);
                    pace.shown = None;
                    progress.set(None);
                    forecast.set(Some(result.clone()));
                    browser::next_paint().await;
                    let alternatives = Alternatives::to(&result, &standards, &mut pace).await;
                    outlook.set(Some(Outlook::of(&result, &alternatives)));
                    is_outlook_pending.set(false);
                });
                wasm_bindgen_futures::spawn_local(async { _ = task.await });
                handle
            });
            (topic, running)
        });
    }
}
