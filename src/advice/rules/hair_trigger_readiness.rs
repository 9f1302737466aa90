use super::{Advice, Case, Rule};
use crate::model::{Field, ProbeKind};

pub const RULE: Rule = Rule {
    name: "hair-trigger-readiness",
    why: "With a failure threshold of 1, a single lost check takes the pod out of service. Three is usual.",
    bad: "\
readinessProbe:
  httpGet: {path: /readyz, port: 8080}
  failureThreshold: 1",
    good: "\
readinessProbe:
  httpGet: {path: /readyz, port: 8080}",
    options: "",
    check,
};

fn check(case: &Case<'_>) -> Option<Advice> {
    let readiness = case.probe(ProbeKind::Readiness).filter(|probe| probe.failures() == 1)?;
    let message = format!(
        "One failed check takes this pod out of service. It is then out for up to {}.",
        readiness.period() * readiness.successes()
    );
    Some(Advice::note(readiness.span_of(Field::Failures), message).setting(readiness, Field::Failures, 3))
}
