use super::{Advice, Case, Rule};
use crate::model::{Role, Time};
use crate::timing::Behaviour;
use crate::timing::stopping::FLOOR;

pub const RULE: Rule = Rule {
    name: "drain-exceeds-grace",
    why: "The shutdown time that you gave is longer than what is left of the grace period after preStop, so SIGKILL \
          ends requests that are still running.",
    bad: "\
kind: Pod
spec:
  containers:
    - name: app
      image: app
      lifecycle:
        preStop:
          exec: {command: [sleep, '15']}",
    good: "\
kind: Pod
spec:
  containers:
    - name: app
      image: app
      lifecycle:
        preStop:
          exec: {command: [sleep, '5']}",
    options: "--stop 20",
    check,
};

fn check(case: &Case<'_>) -> Option<Advice> {
    let (drain, hook) = (case.drain().filter(|_| case.subject.role() != Role::Init)?, case.subject.pre_stop().min);
    let grace = case.subject.pod.grace;
    // In some versions the hook takes from the grace period only when a probe kills.
    let spares_deletions = case.subject.has(Behaviour::HookNotDeductedOnDeletion) && hook > Time::ZERO;
    let (deducted, when) = match case.subject.boot_guard() {
        Some(_) if spares_deletions => (hook, " when a probe restarts it"),
        None if spares_deletions => (Time::ZERO, ""),
        _ => (hook, ""),
    };
    let left = Time::secs(grace.known()?) - deducted;
    (left > Time::ZERO && drain > left.max(FLOOR)).then(|| {
        let message = format!(
            "SIGKILL cuts the app's shutdown short by {}{when}. It needs {drain} to stop, but has only {left} of the grace period.",
            drain - left.max(FLOOR)
        );
        let span = grace.span.or(case.subject.container().pre_stop.map(|hook| hook.span));
        Advice::warning(span.unwrap_or(case.subject.container().span), message).grace(hook + drain + Time::secs(5))
    })
}
