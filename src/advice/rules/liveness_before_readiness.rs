use super::{Advice, Case, Rule};
use crate::model::{Field, ProbeKind, RuleName};
use crate::timing::Fault;

pub const RULE: Rule = Rule {
    name: RuleName::LivenessBeforeReadiness,
    why: "A restart should be the last resort. If liveness reaches its threshold before readiness does, the \
          container is killed while it still gets traffic, with no chance to recover without load. This is a warning \
          if liveness always comes first, and a note if it only sometimes does.",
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
    let fault = case.noticeable(Fault::Error);
    let [kill, removal] = [liveness, readiness].map(|probe| case.subject.detection(probe, fault));
    (kill.min < removal.max && !liveness.makes_same_check_as(readiness)).then(|| {
        let is_certain = kill.max <= removal.min;
        let message = format!(
            "An app that fails both probes {} killed while it still gets traffic. If it {}, liveness kills it after {kill}, and readiness alone would need {removal} to mark it NotReady.",
            if is_certain { "is" } else { "can be" },
            fault.verb()
        );
        Advice::warning_if(is_certain, liveness.span_of(Field::Failures), message).fix(case.later_liveness(liveness, readiness))
    })
}
