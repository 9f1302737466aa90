//! The run that kubectl reported, against the window that the probes predict.

use super::{Telling, last_of};
use crate::incident::next_attempt::next_attempt;
use crate::incident::{self, Cause};
use crate::model::{Range, Time};
use crate::report::chart::{Lane, Scene, Tone};
use crate::timing::Subject;

fn length(subject: Subject<'_>) -> Option<Time> {
    subject.container().observed.as_ref()?.last_run()?.length()
}

pub fn tell(subject: Subject<'_>, telling: &mut Telling) {
    let Some(length) = length(subject) else {
        telling.sentence = "The text does not show a finished run of this container.".to_owned();
        return;
    };
    let windows = incident::kill_windows(subject);
    telling.sentence = match subject.boot_guard().zip(windows) {
        Some((guard, (prompt, _))) => {
            format!(
                "The last run lasted **{length}**. Had it never booted, the {} probe would have killed it after **{prompt}**.",
                guard.kind.name()
            )
        }
        None => format!("The last run lasted **{length}**, and no probe could have ended it."),
    };
    let cause = incident::diagnose(subject.pod, subject.given).map_or(Cause::Unexplained, |diagnosis| diagnosis.cause);
    let next = next_attempt(subject, cause).map(|next| next.start + length);
    let predicted = windows.into_iter().flat_map(|(prompt, forced)| [prompt, forced]);
    let to = last_of(predicted.chain(next).chain([Range::exactly(length)])).max(Time::secs(5)).scaled(1.1);
    let (mut observed, mut probes) = (Lane::new("Observed"), Lane::new("Predicted"));
    observed.bar(Time::ZERO, length.max(Time::INSTANT), Tone::Bad, "last run", "From the timestamps in the paste.");
    if let Some(next) = next {
        observed.bar(length, next.min, Tone::Busy, "back-off", "CrashLoopBackOff.");
        observed.window("next restart", Time::ZERO, next);
    }
    if let Some((prompt, forced)) = windows {
        probes.bar(
            Time::ZERO,
            prompt.min,
            Tone::Good,
            "no probe can kill",
            "A run that ends in here was not ended by a probe.",
        );
        probes.bar(
            prompt.min,
            Time::FOREVER,
            Tone::Quiet,
            "a probe can kill",
            "Later than the windows below, only if the app first passed and then failed.",
        );
        probes.window("killed, if it never boots", Time::ZERO, prompt);
        probes.window("gone, if it ignores SIGTERM", Time::ZERO, forced);
    }
    let mut scene =
        Scene { to, lanes: std::iter::once(observed).chain(windows.map(|_| probes)).collect(), ..Scene::default() };
    scene.milestone("ended", Some(length));
    telling.scene = Some(scene);
}
