use super::{Advice, Case, Rule};
use crate::model::{Field, ProbeKind, Time};
use crate::timing::Figure;

pub const RULE: Rule = Rule {
    name: "slow-recovery",
    why: "Each further success that readiness asks for keeps a healthy pod out for another period, after every \
          stall and every start. More than one makes sense only with many flapping dependencies. A warning from a \
          minute.",
    bad: "\
readinessProbe:
  httpGet: {path: /readyz, port: 8080}
  successThreshold: 6",
    good: "\
readinessProbe:
  httpGet: {path: /readyz, port: 8080}",
    options: "",
    check,
};

fn check(case: &Case<'_>) -> Option<Advice> {
    let readiness = case.probe(ProbeKind::Readiness).filter(|probe| probe.successes() > 1)?;
    let recovery = case.error[Figure::Recovery];
    let message = format!(
        "One stall of {} keeps this pod out of service for another {recovery}. It must then pass {} checks in a row.",
        case.trips(readiness).max,
        readiness.successes()
    );
    Some(Advice::warning_if(recovery.max >= Time::secs(60), readiness.span_of(Field::Successes), message).setting(
        readiness,
        Field::Successes,
        1,
    ))
}
