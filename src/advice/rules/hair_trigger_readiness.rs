use super::{Advice, Case, Rule};
use crate::model::{Field, ProbeKind};

pub const RULE: Rule = Rule {
    name: "hair-trigger-readiness",
    why: "With `failureThreshold: 1`, a single failed check marks the pod NotReady and removes it from the \
          endpoints. The usual threshold is 3.",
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
        "One failed check removes this pod from the endpoints. Even if the next checks pass, it takes up to {} to be Ready again.",
        readiness.period() * readiness.successes()
    );
    Some(Advice::note(readiness.span_of(Field::Failures), message).setting(readiness, Field::Failures, 3))
}
