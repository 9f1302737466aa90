use super::{Advice, Case, Rule};
use crate::model::{Change, Field, Fix, ProbeKind, Time};

pub const RULE: Rule = Rule {
    name: "slow-removal",
    why: "A long readiness period or a high `failureThreshold` keeps a broken pod in the endpoints. This is reported \
          when marking it NotReady takes at least 90 s.",
    bad: "\
readinessProbe:
  httpGet: {path: /readyz, port: 8080}
  periodSeconds: 60",
    good: "\
readinessProbe:
  httpGet: {path: /readyz, port: 8080}",
    options: "",
    check,
};

fn check(case: &Case<'_>) -> Option<Advice> {
    let readiness = case.probe(ProbeKind::Readiness)?;
    let removal = case.trips(readiness);
    (removal.min >= Time::secs(90)).then(|| {
        let advice = Advice::note(readiness.span_of(Field::Period), format!("Readiness needs {removal} to remove a broken pod from the endpoints. With a period of 10 s and a failure threshold of 3, it needs 20–30 s."));
        let changes = [(Field::Period, 10), (Field::Failures, 3)].map(|(field, usual)| Change::Field(readiness.kind, field, Some(readiness.setting(field).value.min(usual))));
        advice.fix(Fix { summary: "the usual period and failure threshold".to_owned(), changes: changes.into() })
    })
}
