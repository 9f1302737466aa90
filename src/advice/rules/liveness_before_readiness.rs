use super::{Advice, Case, Rule};
use crate::model::{Field, ProbeKind};

pub const RULE: Rule = Rule {
    name: "liveness-before-readiness",
    why: "A restart should be the last resort. If liveness trips first, the container is killed while it still \
          gets traffic, and never gets the rest that might have cured it. A warning if liveness always comes \
          first; a note if it only can.",
    bad: "\
livenessProbe:
  httpGet: {path: /healthz, port: 8080}
  periodSeconds: 5
readinessProbe:
  httpGet: {path: /readyz, port: 8080}
  failureThreshold: 4",
    good: "\
livenessProbe:
  httpGet: {path: /healthz, port: 8080}
  failureThreshold: 5
readinessProbe:
  httpGet: {path: /readyz, port: 8080}
  periodSeconds: 5",
    options: "",
    check,
};

fn check(case: &Case<'_>) -> Option<Advice> {
    let (liveness, readiness) = (case.probe(ProbeKind::Liveness)?, case.probe(ProbeKind::Readiness)?);
    let (kill, removal) = (case.trips(liveness), case.trips(readiness));
    (kill.min < removal.max && !super::shared_endpoint::is_shared(liveness, readiness)).then(|| {
        let is_certain = kill.max <= removal.min;
        let message = format!(
            "Liveness {} before readiness. An app that fails both is killed at {kill}, while readiness needs {removal} to stop its traffic.",
            if is_certain { "trips" } else { "can trip" }
        );
        case.later_liveness(Advice::warning_if(is_certain, liveness.span_of(Field::Failures), message), liveness, readiness)
    })
}
