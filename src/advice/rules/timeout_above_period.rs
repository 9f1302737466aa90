use super::{Advice, Case, Rule, can_spare_timeout, setting};
use crate::model::{Field, HandlerKind, ProbeKind, RuleName, Time};
use crate::timing::{Fault, sizing, textbook};

pub const RULE: Rule = Rule {
    name: RuleName::TimeoutAbovePeriod,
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
    // A TCP probe may never notice a hang, whatever its timeout.
    let long = || case.probes().filter(|probe| probe.timeout() > probe.period() && !probe.uses(HandlerKind::Tcp));
    let probe = long().next()?;
    let (expected, real) = (textbook::period_times_threshold(probe), case.subject.detection(probe, Fault::Hang));
    let message = format!(
        "The {} probe takes {real} to notice a hang, not {expected}. Its {} timeout is longer than its period, and each check waits for the one before it to end.",
        probe.kind.name(),
        probe.timeout()
    );
    let is_harmful = probe.kind == ProbeKind::Liveness && real.max >= expected + Time::secs(60);
    let advice = Advice::warning_if(is_harmful, probe.span_of(Field::Timeout), message);
    Some(
        advice
            .fix(long().all(can_spare_timeout).then(|| setting(long(), Field::Timeout, sizing::restful_timeout)))
            .fix(setting(long(), Field::Period, sizing::restful_period)),
    )
}
