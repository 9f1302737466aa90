use super::{Advice, Case, Rule};
use crate::model::{Change, Field, Fix, ProbeKind, Time};

pub const RULE: Rule = Rule {
    name: "slow-removal",
    why: "A long readiness period, or a high threshold, leaves a broken pod in service. This speaks from 90 s.",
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
        let advice = Advice::note(readiness.span_of(Field::Period), format!("Readiness needs {removal} to stop a broken pod's traffic. A period of 10 s with three failures needs 20–30 s."));
        let changes = [(Field::Period, 10), (Field::Failures, 3)].map(|(field, usual)| Change::Field(readiness.kind, field, Some(readiness.setting(field).value.min(usual))));
        advice.fix(Fix { summary: "the usual period and threshold".to_owned(), changes: changes.into() })
    })
}
