use super::{Advice, Case, Rule, setting};
use crate::model::{Field, ProbeKind, RuleName, Time};
use crate::timing::{Fault, sizing};

pub const RULE: Rule = Rule {
    name: RuleName::HairTriggerLiveness,
    why: "A short period or a low `failureThreshold` turns a busy moment into a restart. Under load, the other \
          replicas then get more traffic and fail too. This is a warning if a stall of under 5 s can cause a \
          restart, and a note if one of under 10 s can.",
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
    let tolerated = case.subject.stall(ProbeKind::Liveness, Fault::Error).min;
    (tolerated < Time::secs(10)).then(|| {
        let cause = match tolerated {
            Time::ZERO => "One failed check".to_owned(),
            _ => format!("A burst of errors of just over {tolerated}"),
        };
        let message = format!(
            "{cause} can restart this container. Under load, the other replicas then get its traffic and can fail too."
        );
        let fix = setting([liveness], Field::Failures, |probe| {
            sizing::failures_to_tolerate(Time::secs(20), probe.period()).max(3)
        });
        let slower = setting([liveness], Field::Period, |_| Field::Period.default_value());
        Advice::warning_if(tolerated < Time::secs(5), liveness.span_of(Field::Failures), message).fix(fix).fix(slower)
    })
}
