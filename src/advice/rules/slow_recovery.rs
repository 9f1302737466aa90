use super::{Advice, Case, Rule};
use crate::model::{Field, ProbeKind, Time};
use crate::timing::Figure;

pub const RULE: Rule = Rule {
    name: "slow-recovery",
    why: "Each step of `successThreshold` above 1 keeps a healthy pod NotReady for one more period, after every \
          stall and every start. More than 1 makes sense only with many flapping dependencies. This is a warning if \
          being Ready again can take a minute or more.",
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
        "After a stall of {}, this pod stays NotReady for another {recovery}. It must pass {} checks in a row to be Ready again.",
        case.trips(readiness).max,
        readiness.successes()
    );
    Some(Advice::warning_if(recovery.max >= Time::secs(60), readiness.span_of(Field::Successes), message).setting(
        readiness,
        Field::Successes,
        1,
    ))
}
