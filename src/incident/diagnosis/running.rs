//! A pod that runs and has not restarted: Ready, or why not.

use super::Pod;
use crate::incident::cause::container_called;
use crate::incident::{Cause, Diagnosis, events};
use crate::model::{Phase, ProbeKind, Role, Time};

/// An older failure says nothing about the present.
const RECENT: Time = Time::secs(330);

impl Pod<'_> {
    pub(super) fn running(&self) -> Option<Diagnosis> {
        let status = self.status;
        let undeclared = self.observed.iter().find_map(|(subject, _)| {
            subject
                .container()
                .all_probes()
                .find(|probe| subject.container().undeclared_port(probe).is_some())
                .map(|probe| (subject.index, probe))
        });
        let errored = events::errored(status)
            .filter(|event| event.age.is_none_or(|age| age <= RECENT) || self.observed.is_empty());
        if undeclared.is_some() || errored.is_some() {
            let diagnosis = Diagnosis::new(Cause::ProbeErrored, "A probe **ends in an error**, which is neither a pass nor a failure. The kubelet ignores such checks, so they restart nothing and do not change readiness.").citing(errored);
            return Some(undeclared.into_iter().fold(diagnosis, |diagnosis, (index, probe)| {
                diagnosis.of(index).because("The probe names a port that the container does not declare.", probe.span)
            }));
        }
        let failure =
            events::failure(status, ProbeKind::Readiness, None).or(events::failure(status, ProbeKind::Startup, None));
        if let Some(&(subject, seen)) = self.observed.iter().find(|(subject, seen)| {
            subject.role() != Role::Init && seen.state.phase == Phase::Running && !seen.is_ready
        }) {
            let name = container_called(subject.container().name.as_deref());
            let diagnosis = Diagnosis::new(
                Cause::NotReady,
                format!("{name} is running but **NotReady**, so the pod gets no traffic. A failing readiness probe never restarts it."),
            )
            .of(subject.index);
            let since = seen
                .state
                .started
                .map_or(String::new(), |stamp| format!(" If it has only just started ({stamp}), that is normal."));
            return Some(diagnosis.because(format!("It has not restarted.{since}"), seen.state.span).citing(failure));
        }
        let is_running = self
            .observed
            .iter()
            .any(|(subject, seen)| subject.role() == Role::App && seen.state.phase == Phase::Running)
            && self.observed.iter().all(|(_, seen)| seen.state.phase != Phase::Waiting);
        let row = self.listed_as(&["Running"]);
        if (is_running && self.holds("Ready") != Some(false)) || row.is_some_and(|row| row.is_ready) {
            let diagnosis = self.say(Cause::Healthy, "The pod is **running and Ready**, and has not restarted.", None);
            return Some(failure.into_iter().fold(diagnosis, |diagnosis, event| {
                diagnosis.because(
                    "Its probes are no longer failing. A few failed checks during boot are normal.",
                    event.span,
                )
            }));
        }
        let is_failing = is_running
            || row.is_some()
            || (self.observed.is_empty() && failure.is_some_and(|event| event.age.is_none_or(|age| age <= RECENT)));
        let finished = self.observed.iter().find(|(subject, seen)| {
            subject.role() == Role::App && seen.state.phase == Phase::Terminated && seen.state.exit_code == Some(0)
        });
        if let Some((_, seen)) = finished.filter(|_| is_running && self.pod.owner.as_deref() == Some("Job")) {
            let sentence = "One container has finished, but **another is still running**, so the Job cannot complete. If the running one is a helper, make it a native sidecar.";
            return Some(
                self.say(Cause::NotReady, sentence, None)
                    .because("This container exited with code 0.", seen.state.span),
            );
        }
        let why = if is_running && !self.pod.readiness_gates.is_empty() {
            " because a readiness gate is not met"
        } else {
            ""
        };
        is_failing.then(|| {
            self.say(
                Cause::NotReady,
                &format!("The pod is running but **NotReady**{why}, so it gets no traffic."),
                failure,
            )
        })
    }
}
