//! A pod with a container that has ended a run.

use super::Pod;
use crate::incident::{Cause, Diagnosis, events, restart};
use crate::model::{Phase, ProbeKind, Role, Time, quoted};
use crate::timing::Fault;

impl Pod<'_> {
    /// Of the containers that have ended a run, one that is down just now comes first, then the latest.
    pub(super) fn restarted(&self) -> Option<Diagnosis> {
        let ended = self
            .observed
            .iter()
            .filter(|(subject, _)| subject.role() != Role::Init)
            .filter_map(|&(subject, seen)| Some((subject, seen, seen.last_run()?)));
        let failed = ended.filter(|(subject, seen, run)| {
            seen.restarts > 0
                || run.exit_code != Some(0)
                || subject.restarts() && self.pod.owner.as_deref() != Some("Job") && seen.state.phase == Phase::Waiting
        });
        let (subject, _, run) =
            failed.max_by_key(|(_, seen, run)| (seen.state.phase != Phase::Running, run.finished))?;
        Some(restart::explain(subject, self.status, run))
    }

    /// Restarts that show only in events, a count or a row of `get pods`.
    pub(super) fn restarted_by_hearsay(&self) -> Option<Diagnosis> {
        let status = self.status;
        let restarts = self
            .observed
            .iter()
            .map(|(_, seen)| seen.restarts)
            .chain(status.listed.as_ref().map(|row| row.restarts))
            .max()
            .unwrap_or(0);
        if self.listed_as(&["OOMKilled"]).is_some() {
            return Some(self.say(
                Cause::Oom,
                "A container was **killed for using too much memory**. The probes are not the cause.",
                None,
            ));
        }
        let failing =
            events::failure(status, ProbeKind::Liveness, None).filter(|event| restarts > 0 && event.count >= restarts);
        let Some((kind, event)) = events::kill(status, None).or(failing.map(|event| (ProbeKind::Liveness, event)))
        else {
            let back_off = status.event(|event| event.message.contains("Back-off restarting"));
            let is_looping = back_off.is_some() || self.listed_as(&["CrashLoopBackOff"]).is_some();
            let ends = if is_looping { "keeps exiting" } else { "has exited" };
            let sentence = &format!(
                "A container **{ends}**, but this output does not show why. Paste `kubectl describe pod`, which has its exit code."
            );
            return (restarts > 0 || back_off.is_some() || self.listed_as(&["Error", "CrashLoopBackOff"]).is_some())
                .then(|| self.say(Cause::Unexplained, sentence, back_off));
        };
        let (cause, named) = (
            if kind == ProbeKind::Startup { Cause::StartupKill } else { Cause::LivenessKill },
            events::container(event),
        );
        let (who, verb) = (
            named.map_or("A container".to_owned(), |name| format!("Container {}", quoted(name))),
            if event.reason == "Killing" { "is" } else { "is most likely" },
        );
        let mut diagnosis = self
            .say(cause, &format!("{who} {verb} **killed by its {} probe**.", kind.name()), Some(event))
            .citing(events::failure(status, kind, None).filter(|&failure| failure != event));
        let subject = self.timed.containers().find(|subject| {
            subject.working(kind).is_some()
                && named.zip(subject.container().name.as_deref()).is_none_or(|(named, name)| named == name)
        });
        diagnosis.container = subject.map(|subject| subject.index);
        if let Some((row, age)) =
            status.listed.as_ref().filter(|row| row.restarts > 1).and_then(|row| Some((row, row.age?)))
        {
            let predicted = subject.and_then(|subject| Some(subject.detection(subject.working(kind)?, Fault::Hang)));
            let predicted =
                predicted.map_or(String::new(), |kill| format!(" This probe kills a hanging app after **{kill}**."));
            diagnosis = diagnosis.because(
                format!(
                    "That is one restart every **{}**.{predicted}",
                    age.scaled(1.0 / row.restarts as f64).whole_secs()
                ),
                row.span,
            );
        }
        let started = events::with_reason(status, &["Started"]).and_then(|event| event.age);
        if let Some(gap) = event
            .age
            .zip(started)
            .map(|(killed, started)| killed - started)
            .filter(|gap| event.reason == "Killing" && (Time::secs(28)..=Time::secs(33)).contains(gap))
        {
            diagnosis = diagnosis.because(
                format!(
                    "The container started again {gap} after the kill, so it ignored SIGTERM for the whole default grace period."
                ),
                event.span,
            );
        }
        Some(match events::failure(status, ProbeKind::Startup, None).filter(|_| kind == ProbeKind::Liveness) {
            Some(booting) => diagnosis.because(
                "Failed startup checks are normal while the app boots. The startup probe passed later, which leaves no event.",
                booting.span,
            ),
            None => diagnosis,
        })
    }
}
