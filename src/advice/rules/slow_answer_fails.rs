use super::{Advice, Case, Rule, setting};
use crate::model::{Field, HandlerKind, RuleName};
use crate::timing::{Fact, Fault, sizing};

pub const RULE: Rule = Rule {
    name: RuleName::SlowAnswerFails,
    why: "The response time that you gave is at least a probe's timeout, so an app that is only slow fails every \
          check.",
    bad: "\
livenessProbe:
  httpGet: {path: /healthz, port: 8080}",
    good: "\
livenessProbe:
  httpGet: {path: /healthz, port: 8080}
  timeoutSeconds: 5",
    options: "--response 3",
    check,
};

fn check(case: &Case<'_>) -> Option<Advice> {
    let response = case.subject.told(Fact::Response)?;
    let failing = || case.probes().filter(|probe| response >= probe.timeout() && !probe.uses(HandlerKind::Tcp));
    let probe = failing().next()?;
    let message = format!(
        "An app that takes {response} to answer fails the {} probe after {}. Each check times out after {}.",
        probe.kind.name(),
        case.subject.detection(probe, Fault::Slow),
        probe.timeout()
    );
    let fix = setting(failing(), Field::Timeout, |_| sizing::whole_seconds(response) + 1);
    Some(Advice::warning(probe.span_of(Field::Timeout), message).fix(fix))
}
