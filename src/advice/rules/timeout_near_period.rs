use super::{Advice, Case, Rule, whole_seconds};
use crate::model::{Field, Probe, Time};

pub const RULE: Rule = Rule {
    name: "timeout-near-period",
    why: "A timeout of more than half the period leaves a struggling app little rest between checks.",
    bad: "\
livenessProbe:
  httpGet: {path: /healthz, port: 8080}
  timeoutSeconds: 9",
    good: "\
livenessProbe:
  httpGet: {path: /healthz, port: 8080}
  timeoutSeconds: 5",
    options: "",
    check,
};

fn check(case: &Case<'_>) -> Option<Advice> {
    let is_near = |probe: &&Probe| {
        probe.timeout() > Time::secs(1) && probe.timeout() * 2 > probe.period() && probe.timeout() <= probe.period()
    };
    let probe = case.probes().find(is_near)?;
    let message = format!(
        "A slow app gets as little as {} of rest between {} checks. The timeout is usually at most half the period.",
        probe.period() - probe.timeout(),
        probe.kind.name()
    );
    Some(Advice::note(probe.span_of(Field::Timeout), message).setting(
        probe,
        Field::Timeout,
        whole_seconds(probe.period()) / 2,
    ))
}
