use super::{Advice, Case, Rule};
use crate::model::{RuleName, Time};
use crate::timing::Fact;

pub const RULE: Rule = Rule {
    name: RuleName::DrainExceedsGrace,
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
    let subject = case.subject;
    let (grace, hook) = (subject.pod.grace, subject.pre_stop().min);
    // A hook that leaves nothing at all has a rule of its own.
    grace.known().filter(|&grace| hook < Time::secs(grace))?;
    // In some versions the hook takes from the grace period only when a probe kills.
    let killer = subject.boot_guard().filter(|&guard| subject.grace(Some(guard)) == grace);
    let stops = [
        Some((subject.deletion()?, "")),
        killer.map(|guard| (subject.stop_after_kill(guard), " when a probe restarts it")),
    ];
    let (stop, when) = stops.into_iter().flatten().find(|(stop, _)| stop.cut_short(subject).min > Time::ZERO)?;
    let message = format!(
        "SIGKILL cuts the app's shutdown short by {}{when}. It needs {} to stop, but SIGTERM comes at {} and SIGKILL at {}.",
        stop.cut_short(subject),
        subject.assumed(Fact::Stop),
        stop.sigterm,
        stop.sigkill
    );
    let span = grace.span.or(subject.container().pre_stop.map(|hook| hook.span));
    Some(Advice::warning(span.unwrap_or(subject.container().span), message).fix(case.longer_grace(stop.sigterm.min)))
}
