//! Changes that often help a service, although no rule asks for them. Only a simulation can say.

use super::settings;
use crate::model::{Change, Field, Fix, Probe, ProbeKind, Time};
use crate::timing::service::{Incident, Story};
use crate::timing::{Behaviour, Fact, Subject, sizing};

pub fn for_incident(incident: Incident<'_>) -> Vec<Fix> {
    let subject = incident.subject;
    let [liveness, readiness] = [ProbeKind::Liveness, ProbeKind::Readiness].map(|kind| subject.probe(kind));
    let can_queue = incident.capacity.is_some();
    let quicker_readiness = readiness.filter(|probe| probe.period() > Time::secs(3)).map(|probe| {
        let period = sizing::restful_period(probe).max(3);
        tuned(subject, probe.kind, &[(Field::Period, period), (Field::Failures, probe.failures().min(3))])
    });
    let patient_liveness = liveness.filter(|_| can_queue).map(|probe| {
        let failures = sizing::failures_to_tolerate(Time::secs(60), probe.period()).max(probe.failures());
        tuned(subject, probe.kind, &[(Field::Timeout, longer_timeout(probe)), (Field::Failures, failures)])
    });
    let longer_timeouts = [liveness, readiness]
        .into_iter()
        .flatten()
        .filter(|_| can_queue)
        .map(|probe| tuned(subject, probe.kind, &[(Field::Timeout, longer_timeout(probe))]));
    let budget = (incident.story == Story::Drain && incident.evictions_allowed() > 1).then(|| Fix {
        summary: "a disruption budget of `maxUnavailable: 1`".to_owned(),
        changes: vec![Change::AllowEviction],
    });
    let can_sleep = incident.story.replaces_pods() && subject.container().pre_stop.is_none();
    let pre_stop = (can_sleep && subject.told(Fact::Stop) != Some(Time::FOREVER) && subject.lag() > Time::ZERO)
        .then(|| pre_stop_sleep(subject, subject.lag()));
    let min_ready = (incident.story == Story::Rollout).then(|| min_ready(subject)).flatten();
    [quicker_readiness, patient_liveness, budget, pre_stop, min_ready]
        .into_iter()
        .flatten()
        .chain(longer_timeouts)
        .collect()
}

/// Keeps old pods until the load balancer sends to new ones.
fn min_ready(subject: Subject<'_>) -> Option<Fix> {
    let joining = Some(subject.timed_pod().joining()).filter(|joining| joining.is_bounded())?;
    // Beside a hook that is too short, it would hide the real cure.
    let is_refusing = subject.refused_for(subject.deletion()?).max > Time::ZERO;
    (!is_refusing || subject.container().can_replace_pre_stop()).then_some(())?;
    let seconds = sizing::whole_seconds(joining.max);
    (seconds > subject.pod.controller.as_ref()?.min_ready.value).then(|| Fix {
        summary: format!("`minReadySeconds: {seconds}`, so that old pods stay until new ones get traffic"),
        changes: vec![Change::MinReady(seconds)],
    })
}

fn longer_timeout(probe: &Probe) -> i64 {
    sizing::restful_timeout(probe).max(probe.setting(Field::Timeout).value)
}

fn tuned(subject: Subject<'_>, kind: ProbeKind, values: &[(Field, i64)]) -> Fix {
    let changes = settings::set(subject, kind, values.iter().copied());
    let written = changes.iter().filter_map(|change| match change {
        Change::Field(_, field, Some(value)) => Some(format!("`{}: {value}`", field.key())),
        _ => None,
    });
    Fix { summary: format!("{} {}", kind.name(), written.collect::<Vec<_>>().join(" and ")), changes }
}

/// With a grace period that holds it.
pub fn pre_stop_sleep(subject: Subject<'_>, wait: Time) -> Fix {
    let (seconds, grace) = (sizing::whole_seconds(wait), sizing::grace_for(subject, wait));
    let mut fix = Fix {
        summary: format!("a preStop sleep of {seconds} s"),
        changes: vec![Change::PreStopSleep { seconds, as_action: subject.has(Behaviour::SleepHooks) }],
    };
    if grace > subject.pod.grace.value {
        fix.summary += &format!(" and `terminationGracePeriodSeconds: {grace}`");
        fix.changes.push(Change::Grace(grace));
    }
    fix
}
