use super::{Advice, Case, Rule};
use crate::model::{Change, Field, ProbeKind, Time};
use crate::timing::{Figure, starting};

pub const RULE: Rule = Rule {
    name: "delay-instead-of-startup",
    why: "With a long `initialDelaySeconds`, liveness checks nothing for that long after every start, even when the \
          app is up in seconds. A startup probe allows the same boot time, and liveness takes over as soon as it \
          passes.",
    bad: "\
livenessProbe:
  httpGet: {path: /healthz, port: 8080}
  initialDelaySeconds: 120",
    good: "\
startupProbe:
  httpGet: {path: /healthz, port: 8080}
  periodSeconds: 10
  failureThreshold: 16
livenessProbe:
  httpGet: {path: /healthz, port: 8080}",
    options: "",
    check,
};

fn check(case: &Case<'_>) -> Option<Advice> {
    let liveness = case.probe(ProbeKind::Liveness).filter(|_| case.subject.probe(ProbeKind::Startup).is_none())?;
    (liveness.delay() >= Time::secs(60)).then(|| {
        let message = format!(
            "An app that fails soon after booting is not restarted until {} after its start. The liveness probe has an initial delay of {}, where a startup probe would wait only until the app is up.",
            case.error[Figure::KillFromStart],
            liveness.delay()
        );
        let mut fix = case.startup_probe(starting::boot_budget(liveness).min);
        fix.changes.push(Change::Field(ProbeKind::Liveness, Field::Delay, Some(0)));
        Advice::note(liveness.span_of(Field::Delay), message).fix(fix)
    })
}
