use super::{Advice, Case, Rule, whole_seconds};
use crate::model::{Field, ProbeKind, Range, Time};

pub const RULE: Rule = Rule {
    name: "timeout-above-period",
    why: "Checks never overlap. When the app hangs, each check waits for the whole timeout, so the probe takes much \
          longer than period × threshold. This is a warning if it delays a restart by a minute or more.",
    bad: "\
livenessProbe:
  httpGet: {path: /healthz, port: 8080}
  periodSeconds: 5
  timeoutSeconds: 30",
    good: "\
livenessProbe:
  httpGet: {path: /healthz, port: 8080}
  periodSeconds: 10
  timeoutSeconds: 5",
    options: "",
    check,
};

fn check(case: &Case<'_>) -> Option<Advice> {
    let probe = case.probes().find(|probe| probe.timeout() > probe.period())?;
    let (expected, real) = (case.trips(probe).max, Range::up_to(probe.period()) + probe.timeout() * probe.failures());
    let message = format!(
        "The {} probe takes {real} to notice a hang, not {expected}. Its {} timeout is longer than its period, and each check waits for the one before it to end.",
        probe.kind.name(),
        probe.timeout()
    );
    let is_harmful = probe.kind == ProbeKind::Liveness && real.max - expected >= Time::secs(60);
    Some(Advice::warning_if(is_harmful, probe.span_of(Field::Timeout), message).setting(
        probe,
        Field::Timeout,
        (whole_seconds(probe.period()) / 2).max(1),
    ))
}
