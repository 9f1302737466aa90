use super::{Advice, Case, Rule};
use crate::model::{Change, Field, Fix, ProbeKind, RuleName, Time};
use crate::timing::Fault;

pub const RULE: Rule = Rule {
    name: RuleName::SlowRemoval,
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
    let (readiness, fault) = (case.probe(ProbeKind::Readiness)?, case.noticeable(Fault::Error));
    let removal = case.subject.detection(readiness, fault);
    (removal.min >= Time::secs(90)).then(|| {
        let message =
            format!("Readiness alone needs {removal} to remove a pod that {} from the endpoints.", fault.verb());
        let usual = |field: Field| {
            Change::Field(readiness.kind, field, Some(readiness.setting(field).value.min(field.default_value())))
        };
        let changes = [Field::Period, Field::Failures].map(usual).into();
        Advice::note(readiness.span_of(Field::Period), message)
            .fix(Fix { summary: "the usual period and failure threshold".to_owned(), changes })
    })
}
