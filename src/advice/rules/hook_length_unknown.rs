use super::{Advice, Case, Rule};
use crate::model::Time;

pub const RULE: Rule = Rule {
    name: "hook-length-unknown",
    why: "A script's length cannot be read from a manifest, and it is cut short when the grace period ends. Say \
          how long it takes to have that checked.",
    bad: "\
kind: Pod
spec:
  containers:
    - name: app
      image: app
      lifecycle:
        preStop:
          exec: {command: [/drain.sh]}",
    good: "\
kind: Pod
spec:
  containers:
    - name: app
      image: app
      lifecycle:
        preStop:
          exec: {command: [sleep, '10']}",
    options: "",
    check,
};

fn check(case: &Case<'_>) -> Option<Advice> {
    let hook = case.subject.container().pre_stop.filter(|_| !case.subject.pre_stop().is_bounded())?;
    let grace = Time::secs(case.subject.pod.grace.known()?);
    let message = format!(
        "This preStop hook is cut short after {grace}, the grace period. The text does not say how long it takes; give that to have it checked."
    );
    (hook.length.min < grace).then(|| Advice::note(hook.span, message))
}
