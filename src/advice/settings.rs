//! The changes that give a probe some settings, whether or not the container has it yet.

use crate::model::{Change, Field, Fix, HandlerKind, ProbeKind, Time};
use crate::timing::{Subject, sizing};

/// A new probe makes the check of one that is there.
pub fn set(subject: Subject<'_>, kind: ProbeKind, values: impl IntoIterator<Item = (Field, i64)>) -> Vec<Change> {
    let existing = subject.probe(kind);
    let models = [ProbeKind::Liveness, ProbeKind::Readiness, ProbeKind::Startup];
    let switch = match models.into_iter().find(|&like| subject.probe(like).is_some()) {
        _ if existing.is_some() => None,
        Some(like) => Some(Change::SwitchOnLike(kind, like)),
        None => Some(Change::Switch(kind, true)),
    };
    // A chart's switched-off probe has values of its own waiting, so every field is set.
    let has_hidden_values = existing.is_none() && subject.container().switches[kind as usize].is_some();
    let present = |field: Field| existing.map_or(Some(field.default_value()), |probe| probe.setting(field).known());
    let delay = has_hidden_values.then_some((Field::Delay, 0));
    let differing =
        delay.into_iter().chain(values).filter(|&(field, value)| has_hidden_values || present(field) != Some(value));
    switch.into_iter().chain(differing.map(|(field, value)| Change::Field(kind, field, Some(value)))).collect()
}

/// A startup probe that always outlasts this boot: the present one with more patience, or a new one.
pub fn startup_probe(subject: Subject<'_>, boot: Time) -> Fix {
    const KIND: ProbeKind = ProbeKind::Startup;
    if let Some(probe) = subject.probe(KIND).filter(|probe| probe.knows(&[Field::Delay, Field::Period])) {
        let failures = sizing::failures_to_outlast(boot, probe.delay(), probe.period());
        // A TCP check passes as soon as the port is open, and leaves the rest of the boot to liveness.
        let exposed = subject
            .probe(ProbeKind::Liveness)
            .filter(|liveness| probe.uses(HandlerKind::Tcp) && !liveness.uses(HandlerKind::Tcp));
        let delay = exposed.map(|liveness| (liveness, Field::Delay, sizing::delay_to_outlast(boot, liveness)));
        let raised = [(probe, Field::Failures, failures)]
            .into_iter()
            .chain(delay)
            .filter(|&(probe, field, value)| value > probe.setting(field).value);
        let (summaries, changes): (Vec<_>, _) = raised
            .map(|(probe, field, value)| {
                (
                    format!("{} `{}: {value}`", probe.kind.name(), field.key()),
                    Change::Field(probe.kind, field, Some(value)),
                )
            })
            .unzip();
        return Fix { summary: summaries.join(" and "), changes };
    }
    // It runs the liveness probe's check, which may need all of that probe's timeout.
    let timeout = subject.probe(ProbeKind::Liveness).map_or(1, |liveness| liveness.setting(Field::Timeout).value);
    let period = timeout.max(if boot > Time::secs(120) { 10 } else { 5 });
    let failures = sizing::failures_to_outlast(boot, Time::ZERO, Time::secs(period)).max(3);
    let values = [(Field::Period, period), (Field::Timeout, timeout), (Field::Failures, failures)];
    let own_timeout = if timeout == 1 { String::new() } else { format!(", `timeoutSeconds: {timeout}`") };
    let delay = subject.probe(KIND).map(|_| (Field::Delay, 0));
    Fix {
        summary: format!(
            "a startup probe of `periodSeconds: {period}`{own_timeout} and `failureThreshold: {failures}`"
        ),
        changes: set(subject, KIND, delay.into_iter().chain(values)),
    }
}
