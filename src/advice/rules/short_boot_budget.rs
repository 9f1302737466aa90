use super::{Advice, Case, Rule};
use crate::model::{ProbeKind, Time};
use crate::timing::{Fact, Figure, starting};

pub const RULE: Rule = Rule {
    name: "short-boot-budget",
    why: "With no startup probe and a short initial delay, liveness gives the app under 30 s to boot. That is fine \
          for a quick app, but becomes a restart loop on the day it starts slowly. Give a boot time to have it \
          checked instead.",
    bad: "\
livenessProbe:
  httpGet: {path: /healthz, port: 8080}",
    good: "\
startupProbe:
  httpGet: {path: /healthz, port: 8080}
  periodSeconds: 5
  failureThreshold: 13
livenessProbe:
  httpGet: {path: /healthz, port: 8080}",
    options: "",
    check,
};

fn check(case: &Case<'_>) -> Option<Advice> {
    let is_open = case.subject.probe(ProbeKind::Startup).is_none() && case.subject.told(Fact::Boot).is_none();
    let liveness = case.probe(ProbeKind::Liveness).filter(|_| is_open)?;
    let budget = starting::boot_budget(liveness).min;
    (budget < Time::secs(30)).then(|| {
        let message = format!(
            "An app that needs more than {budget} to boot can end up in a restart loop. There is no startup probe, so the liveness probe would kill it after {}.",
            case.error[Figure::KillFromStart]
        );
        Advice::note(liveness.span, message).fix(case.startup_probe(Time::secs(60)))
    })
}
