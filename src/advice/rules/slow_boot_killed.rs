use super::{Advice, Case, Rule};
use crate::model::Time;
use crate::timing::starting::{self, Survival};
use crate::timing::{Fact, Fault, Figure};

pub const RULE: Rule = Rule {
    name: "slow-boot-killed",
    why: "The boot time that you gave is not safely within the longest safe boot: initial delay + (failure threshold \
          − 1) × period. The container is killed before it is up, and every restart begins the boot again.",
    bad: "\
livenessProbe:
  httpGet: {path: /healthz, port: 8080}
  initialDelaySeconds: 30",
    good: "\
startupProbe:
  httpGet: {path: /healthz, port: 8080}
  periodSeconds: 5
  failureThreshold: 13
livenessProbe:
  httpGet: {path: /healthz, port: 8080}",
    options: "--boot 53",
    check,
};

fn check(case: &Case<'_>) -> Option<Advice> {
    let boot = case.subject.told(Fact::Boot)?;
    let guard = case.probe(case.subject.boot_guard()?.kind)?;
    let how_often = match starting::survival(case.subject, Fault::Error) {
        Survival::Always => return None,
        Survival::Sometimes => "sometimes",
        Survival::Never => "always",
    };
    let message = format!(
        "An app that needs {boot} to boot is {how_often} killed before it is up. The {} probe would kill it after {}, so the longest safe boot is {}.",
        guard.kind.name(),
        case.error[Figure::KillFromStart],
        starting::boot_budget(guard)
    );
    Some(Advice::warning(guard.span, message).fix(case.startup_probe(boot.scaled(1.5).whole_secs().max(Time::secs(5)))))
}
