//! The run that kubectl reported, against the window that the probes predict.

use super::ScenarioResult;
use crate::incident::next_attempt::next_attempt;
use crate::incident::{self, Cause};
use crate::model::{Range, Time};
use crate::report::chart::{Lane, Scene, Tone};
use crate::timing::Subject;
use crate::timing::runs::last_of;

fn length(subject: Subject<'_>) -> Option<Time> {
    subject.container().observed.as_ref()?.last_run()?.length()
}

pub fn summarise(subject: Subject<'_>, result: &mut ScenarioResult) {
    let Some(length) = length(subject) else {
        result.sentence = "The text does not show a finished run of this container.".to_owned();
        return;
    };
    let windows = subject.killed_run_lengths();
    result.sentence = match subject.boot_guard().zip(windows) {
        Some((guard, (prompt, forced))) => {
            format!(
                "The last run lasted **{length}**. Had it never booted, the {} probe would have ended it after **{prompt}**, or **{forced}** if it ignores SIGTERM.",
                guard.kind.name()
            )
        }
        None if subject.container().is_partly_shown || subject.boot_guard().is_some() => {
            format!("The last run lasted **{length}**.")
        }
        None => format!("The last run lasted **{length}**, and no probe could have ended it."),
    };
}

pub fn draw(subject: Subject<'_>, result: &mut ScenarioResult) -> Option<()> {
    let (length, windows) = (length(subject)?, subject.killed_run_lengths());
    let cause = incident::diagnose(subject.timed_pod()).map_or(Cause::Unexplained, |diagnosis| diagnosis.cause);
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
    result.scene = Some(scene);
    Some(())
}
