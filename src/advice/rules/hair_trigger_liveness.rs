use super::{Advice, Case, Rule};
use crate::model::{Field, ProbeKind, Time};

pub const RULE: Rule = Rule {
    name: "hair-trigger-liveness",
    why: "A short period or a low threshold turns a busy moment into a restart. Under load the survivors then take \
          more traffic and fail in turn. A warning if a stall of under 5 s can do it; a note under 10 s.",
    bad: "\
livenessProbe:
  httpGet: {path: /healthz, port: 8080}
  failureThreshold: 1",
    good: "\
livenessProbe:
  httpGet: {path: /healthz, port: 8080}",
    options: "",
    check,
};

fn check(case: &Case<'_>) -> Option<Advice> {
    let liveness = case.probe(ProbeKind::Liveness)?;
    let tolerated = case.trips(liveness).min;
    (tolerated < Time::secs(10)).then(|| {
        let cause = if tolerated == Time::ZERO {
            "One failed check".to_owned()
        } else {
            format!("A stall of just over {tolerated}")
        };
        let message = format!(
            "{cause} can restart this container. Under load, the other replicas then take more and fail in turn."
        );
        let failures = (Time::secs(20) - Time::INSTANT).count(liveness.period()) + 2;
        Advice::warning_if(tolerated < Time::secs(5), liveness.span_of(Field::Failures), message).setting(
            liveness,
            Field::Failures,
            failures.max(3),
        )
    })
}
