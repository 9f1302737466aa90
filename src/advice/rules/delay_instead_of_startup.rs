use super::{Advice, Case, Rule};
use crate::model::{Change, Field, ProbeKind, Time};
use crate::timing::{Figure, starting};

pub const RULE: Rule = Rule {
    name: "delay-instead-of-startup",
    why: "A long liveness delay leaves every start unwatched for its whole length, even when the app is up in \
          seconds. A startup probe allows the same boot, and hands over as soon as it passes.",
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
            "A delay of {} stands in for a startup probe. An app that boots quickly and then fails is not restarted until {} after its start.",
            liveness.delay(),
            case.error[Figure::KillFromStart]
        );
        let mut fix = case.startup_probe(starting::boot_budget(liveness).min);
        fix.changes.push(Change::Field(ProbeKind::Liveness, Field::Delay, Some(0)));
        Advice::note(liveness.span_of(Field::Delay), message).fix(fix)
    })
}
