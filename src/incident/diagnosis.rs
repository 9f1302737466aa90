//! Goes down a pod's layers in order: scheduling, start-up, process, health.

use super::{Cause, Diagnosis, events, restart, scheduler_words};
use crate::model::{Event, Listed, Observed, Phase, ProbeKind, Role, Status, Time, Workload, quoted};
use crate::timing::{Assumptions, Fault, Subject, attempts, stopping};

const PULL_REASONS: [&str; 5] =
    ["ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "ImageInspectError"];
const CONFIG_REASONS: [&str; 5] =
    ["CreateContainerConfigError", "CreateContainerError", "RunContainerError", "StartError", "ContainerCannotRun"];
/// An older failure says nothing about the present.
const RECENT: Time = Time::secs(330);

struct Pod<'a> {
    pod: &'a Workload,
    status: &'a Status,
    given: &'a Assumptions,
    /// The containers whose state the paste shows.
    observed: Vec<(Subject<'a>, &'a Observed)>,
}

/// None where the text holds no status.
pub fn diagnose(pod: &Workload, given: &Assumptions) -> Option<Diagnosis> {
    let observed = Subject::all(pod, given)
        .filter_map(|subject| Some((subject, subject.container().observed.as_ref()?)))
        .collect();
    let pod = Pod { pod, status: pod.status.as_ref()?, given, observed };
    let steps = [
        Pod::gone,
        Pod::unscheduled,
        Pod::cannot_start,
        Pod::initialising,
        Pod::restarted,
        Pod::restarted_by_hearsay,
        Pod::running,
    ];
    steps.into_iter().find_map(|step| step(&pod)).or_else(|| Some(pod.unexplained()))
}

impl Pod<'_> {
    /// Its row of `get pods`, if that shows one of these.
    fn listed_as(&self, statuses: &[&str]) -> Option<&Listed> {
        self.status.listed.as_ref().filter(|row| statuses.contains(&row.status.trim_start_matches("Init:")))
    }

    fn say(&self, cause: Cause, sentence: &str, event: Option<&Event>) -> Diagnosis {
        let diagnosis = Diagnosis::new(cause, sentence);
        match (&self.status.listed, self.status.phase.as_str()) {
            (Some(row), _) => diagnosis.because(
                format!("It is listed as {}, with a restart count of {}.", quoted(&row.status), row.restarts),
                row.span,
            ),
            (None, "") => diagnosis,
            (None, phase) => diagnosis.because(
                format!("Its status is {}.", quoted(format!("{phase} {}", self.status.reason).trim_end())),
                self.status.span,
            ),
        }
        .citing(event)
    }

    fn holds(&self, condition: &str) -> Option<bool> {
        self.status.condition(condition).map(|condition| condition.holds)
    }

    /// Events of a step that the pod has since got past are history.
    fn has_started(&self) -> bool {
        let listed = self.status.listed.as_ref().is_some_and(|row| row.status == "Running" || row.restarts > 0);
        listed
            || self.observed.iter().any(|(_, seen)| seen.state.phase != Phase::Waiting || seen.last.is_some())
            || (self.observed.is_empty() && events::with_reason(self.status, &["Started"]).is_some())
    }

    fn gone(&self) -> Option<Diagnosis> {
        let status = self.status;
        let (eviction, silence) =
            (events::with_reason(status, &["Evicted", "Preempted"]), events::node_silence(status));
        let all_ready = !self.observed.is_empty()
            && self.observed.iter().all(|(subject, seen)| seen.is_ready || subject.role() == Role::Init);
        // The control plane marks the pod unready, but only the kubelet could say so of its containers.
        let is_abandoned = all_ready
            && self.holds("Ready") == Some(false)
            && self.pod.readiness_gates.is_empty()
            && (silence.is_some() || self.holds("ContainersReady") == Some(true));
        let is_silent_only = self.observed.is_empty()
            && status.listed.as_ref().is_none_or(|row| !row.is_ready || row.status == "Terminating")
            && silence.is_some_and(|event| status.event(|_| true) == Some(event));
        let stop = events::stop(status).filter(|_| self.observed.is_empty() && status.listed.is_none());
        if status.reason == "Evicted" || eviction.is_some() || self.listed_as(&["Evicted"]).is_some() {
            Some(self.say(
                Cause::Evicted,
                "The pod was **evicted**: its node ran short of something, or needed room for a more important pod.",
                eviction,
            ))
        } else if status.reason == "NodeLost"
            || status.phase == "Unknown"
            || self.listed_as(&["Unknown", "NodeLost"]).is_some()
            || is_silent_only
            || (is_abandoned && (silence.is_some() || !status.is_deleting))
        {
            Some(self.say(Cause::NodeLost, "Its **node has stopped reporting**. The containers' states are the last ones heard, and no probe is involved.", silence))
        } else if status.is_deleting
            || (stop.is_some() && events::kill(status, None).is_none())
            || self.listed_as(&["Terminating"]).is_some()
        {
            let by = stopping::shutdown(self.pod, self.given).gone.max;
            Some(self.say(Cause::Terminating, &format!("The pod is **being deleted**, which takes up to {by}. If it stays longer, look for a finalizer or a lost node."), stop))
        } else if status.phase == "Succeeded"
            || self.listed_as(&["Completed"]).is_some_and(|row| row.restarts == 0 && self.observed.is_empty())
        {
            Some(self.say(Cause::Completed, "The pod has **completed**: all its containers exited with 0.", None))
        } else {
            None
        }
    }

    fn unscheduled(&self) -> Option<Diagnosis> {
        let (status, event) = (self.status, events::with_reason(self.status, &["FailedScheduling"]));
        let is_placed = self.pod.scheduling.node_name.is_some()
            || self.has_started()
            || events::with_reason(status, &["Scheduled", "Pulling", "Pulled"]).is_some();
        let is_waiting = event.is_some()
            || self.holds("PodScheduled") == Some(false)
            || self.listed_as(&["SchedulingGated"]).is_some();
        if is_placed || !is_waiting {
            return None;
        }
        let Some((message, span)) = scheduler_words::message(status) else {
            return Some(match self.pod.scheduling.has_claims {
                true => self.say(
                    Cause::Unexplained,
                    "The pod has **no node**, for want of room or of its volume. Its events would say which.",
                    None,
                ),
                false => self.say(
                    Cause::Unschedulable,
                    "The pod has **no node**. Its events, or the nodes pasted beside it, would say why.",
                    None,
                ),
            });
        };
        let is_volume =
            ["PersistentVolumeClaim", "persistentvolumeclaim", "volume node affinity", "persistent volumes"]
                .iter()
                .any(|words| message.split(" preemption:").next().is_some_and(|own| own.contains(words)));
        let (cause, sentence) = if is_volume {
            (Cause::Volume, "The pod is **waiting for a volume**, and has no node until then.")
        } else {
            (Cause::Unschedulable, "**No node fits** this pod, so it stays Pending.")
        };
        Some(
            scheduler_words::explain(message)
                .into_iter()
                .fold(Diagnosis::new(cause, sentence), |diagnosis, reason| diagnosis.because(reason, span)),
        )
    }

    fn cannot_start(&self) -> Option<Diagnosis> {
        let only_events = self.observed.is_empty() && !self.has_started();
        let waiting_for = |cause, reasons: &[&str], sentence: &str, event: Option<&Event>| {
            let waiting = self.observed.iter().find(|(subject, seen)| {
                seen.state.phase == Phase::Waiting
                    && reasons.contains(&seen.state.reason.as_str())
                    && !(subject.role() == Role::Init && seen.last.is_some() && cause == Cause::Config)
            });
            match waiting {
                Some((subject, seen)) => Some(
                    Diagnosis::new(cause, sentence)
                        .of(subject.index)
                        .because(
                            format!("The container is waiting with {}.", quoted(&seen.state.reason)),
                            seen.state.span,
                        )
                        .citing(event),
                ),
                None => (self.listed_as(reasons).is_some() || (only_events && event.is_some()))
                    .then(|| self.say(cause, sentence, event)),
            }
        };
        let config = self.status.event(|event| {
            event.reason == "Failed" && event.message.starts_with("Error:") && !event.message.contains("Image")
        });
        let mount = events::with_reason(self.status, &["FailedMount", "FailedAttachVolume", "FailedMapVolume"])
            .filter(|_| !self.has_started());
        waiting_for(
            Cause::ImagePull,
            &PULL_REASONS,
            "Its **image cannot be pulled**: check the name, the tag, the credentials and the way to the registry.",
            events::failed_pull(self.status),
        )
        .or_else(|| {
            waiting_for(
                Cause::Config,
                &CONFIG_REASONS,
                "Its container **cannot be created**: check its ConfigMaps, Secrets, command and security context.",
                config,
            )
        })
        .or_else(|| {
            Some(self.say(Cause::Volume, "A **volume cannot be mounted**, so no container starts.", Some(mount?)))
        })
    }

    fn initialising(&self) -> Option<Diagnosis> {
        let app_has_run = self.observed.iter().any(|(subject, seen)| {
            subject.role() == Role::App && (seen.state.phase != Phase::Waiting || seen.last.is_some())
        });
        let is_done = |seen: &Observed| seen.state.phase == Phase::Terminated && seen.state.exit_code == Some(0);
        let mut open = self
            .observed
            .iter()
            .filter(|(subject, seen)| subject.role() == Role::Init && !is_done(seen) && !app_has_run);
        // In `describe`, a sidecar without probes looks like an init container that is still running.
        if let Some(&(subject, seen)) = open
            .clone()
            .find(|(_, seen)| seen.last_run().is_some())
            .or(open.rfind(|(_, seen)| seen.state.phase == Phase::Running))
        {
            let Some(run) = seen.last_run() else {
                let name = quoted(subject.container().name.as_deref().unwrap_or_default());
                let since = seen.state.started.map_or(String::new(), |stamp| format!(" since {stamp}"));
                let sentence = format!(
                    "Init container {name} is **still running**, and the app waits for it. Nothing times it out, so it can wait for ever."
                );
                return Some(
                    Diagnosis::new(Cause::InitWaiting, sentence)
                        .of(subject.index)
                        .because(format!("It has been running{since}."), seen.state.span),
                );
            };
            return Some(restart::explain(subject, self.status, run));
        }
        let row =
            self.status.listed.as_ref().filter(|row| self.observed.is_empty() && row.status.starts_with("Init:"))?;
        Some(match row.status.contains('/') && row.restarts == 0 {
            true => self.say(
                Cause::InitWaiting,
                "An init container is **still running**, and the app waits for it. Nothing times it out.",
                None,
            ),
            false => self.say(Cause::InitFailure, "An **init container fails**, so the app never starts.", None),
        })
    }

    /// Of the containers that have ended a run, one that is down just now comes first, then the latest.
    fn restarted(&self) -> Option<Diagnosis> {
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
    fn restarted_by_hearsay(&self) -> Option<Diagnosis> {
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
            let ends = if is_looping { "keeps ending" } else { "has ended" };
            let sentence = &format!(
                "A container **{ends}**, and this does not say why. Its exit code, in `kubectl describe pod`, would settle it."
            );
            return (restarts > 0 || back_off.is_some() || self.listed_as(&["Error", "CrashLoopBackOff"]).is_some())
                .then(|| self.say(Cause::Unexplained, sentence, back_off));
        };
        let (cause, named) = (
            if kind == ProbeKind::Startup { Cause::StartupKill } else { Cause::LivenessKill },
            events::container(event),
        );
        let (who, verb) = (
            named.map_or("A container".to_owned(), quoted),
            if event.reason == "Killing" { "is" } else { "is most likely" },
        );
        let mut diagnosis = self
            .say(cause, &format!("{who} {verb} **killed by its {} probe**.", kind.name()), Some(event))
            .citing(events::failure(status, kind, None).filter(|&failure| failure != event));
        let subject = Subject::all(self.pod, self.given).find(|subject| {
            subject.working(kind).is_some()
                && named.zip(subject.container().name.as_deref()).is_none_or(|(named, name)| named == name)
        });
        diagnosis.container = subject.map(|subject| subject.index);
        if let Some((row, age)) =
            status.listed.as_ref().filter(|row| row.restarts > 1).and_then(|row| Some((row, row.age?)))
        {
            let predicted =
                subject.and_then(|subject| Some(attempts::detection(subject, subject.working(kind)?, Fault::Hang)));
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
                    "The next start came {gap} after the kill: it ignored SIGTERM for the whole default grace period."
                ),
                event.span,
            );
        }
        Some(match events::failure(status, ProbeKind::Startup, None).filter(|_| kind == ProbeKind::Liveness) {
            Some(booting) => diagnosis.because(
                "Startup failures while it boots are normal, and the pass that followed leaves no event.",
                booting.span,
            ),
            None => diagnosis,
        })
    }

    fn running(&self) -> Option<Diagnosis> {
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
            let diagnosis = Diagnosis::new(Cause::ProbeErrored, "A probe **errors instead of failing**. Errors are dropped, so it restarts nothing and readiness stays as it was.").citing(errored);
            return Some(undeclared.into_iter().fold(diagnosis, |diagnosis, (index, probe)| {
                diagnosis.of(index).because("The probe names a port that the container does not declare.", probe.span)
            }));
        }
        let failure =
            events::failure(status, ProbeKind::Readiness, None).or(events::failure(status, ProbeKind::Startup, None));
        if let Some(&(subject, seen)) = self.observed.iter().find(|(subject, seen)| {
            subject.role() != Role::Init && seen.state.phase == Phase::Running && !seen.is_ready
        }) {
            let name = subject.container().name.as_deref().map_or("The container".to_owned(), quoted);
            let diagnosis = Diagnosis::new(
                Cause::NotReady,
                format!("{name} runs but is **not Ready**, so the pod gets no traffic. Readiness never restarts it."),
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
                diagnosis.because("Its probe failures are over. Some while booting are normal.", event.span)
            }));
        }
        let is_failing = is_running
            || row.is_some()
            || (self.observed.is_empty() && failure.is_some_and(|event| event.age.is_none_or(|age| age <= RECENT)));
        let finished = self.observed.iter().find(|(subject, seen)| {
            subject.role() == Role::App && seen.state.phase == Phase::Terminated && seen.state.exit_code == Some(0)
        });
        if let Some((_, seen)) = finished.filter(|_| is_running && self.pod.owner.as_deref() == Some("Job")) {
            let sentence = "One container has finished, but **another still runs**, so the Job waits. If that is a helper, make it a native sidecar.";
            return Some(self.say(Cause::NotReady, sentence, None).because("This one exited with 0.", seen.state.span));
        }
        let why = if is_running && !self.pod.readiness_gates.is_empty() { ": a readiness gate is shut" } else { "" };
        is_failing.then(|| {
            self.say(
                Cause::NotReady,
                &format!("The pod runs but is **not Ready**{why}, so it gets no traffic."),
                failure,
            )
        })
    }

    fn unexplained(&self) -> Diagnosis {
        if let Some(lead) = events::lead(self.status) {
            return self.say(
                Cause::Unexplained,
                "This does not settle it, but its **newest warning** is the lead to follow.",
                Some(lead),
            );
        }
        let sentence = "This **does not say** how the pod is doing now. All of `kubectl describe pod`, with its events, would settle it.";
        self.say(Cause::Unexplained, sentence, self.status.event(|event| event.is_warning))
    }
}
