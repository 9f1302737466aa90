use super::{Advice, Case, Rule, can_spare_timeout, setting};
use crate::model::{Field, Probe, RuleName};
use crate::timing::sizing;

pub const RULE: Rule = Rule {
    name: RuleName::TimeoutNearPeriod,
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
        probe.setting(Field::Timeout).value > sizing::restful_timeout(probe) && probe.timeout() <= probe.period()
    };
    let near = || case.probes().filter(is_near);
    let probe = near().next()?;
    let message = format!(
        "A slow app gets little rest between {} checks: each can take {} of a period of {}. The timeout is usually at most half the period.",
        probe.kind.name(),
        probe.timeout(),
        probe.period()
    );
    let advice = Advice::note(probe.span_of(Field::Timeout), message);
    Some(
        advice
            .fix(near().all(can_spare_timeout).then(|| setting(near(), Field::Timeout, sizing::restful_timeout)))
            .fix(setting(near(), Field::Period, sizing::restful_period)),
    )
}
