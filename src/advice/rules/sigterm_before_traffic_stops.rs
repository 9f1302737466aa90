use super::{Advice, Case, Rule, whole_seconds};
use crate::model::{Change, Fix, Origin, ProbeKind, Role, Time};
use crate::timing::{Behaviour, Fact};

pub const RULE: Rule = Rule {
    name: "sigterm-before-traffic-stops",
    why: "When a pod is deleted, it can get SIGTERM before the load balancer stops sending it traffic. If the app \
          closes its port first, connections are refused: these are the 502s seen on every deploy. This is a warning \
          if you gave a load balancer lag that preStop does not cover, and a note if a Service sends it traffic and \
          there is no preStop.",
    bad: "\
kind: Pod
spec:
  containers:
    - name: app
      image: app
      ports: [{containerPort: 8080}]",
    good: "\
kind: Pod
spec:
  containers:
    - name: app
      image: app
      ports: [{containerPort: 8080}]
      lifecycle:
        preStop:
          exec: {command: [sleep, '10']}",
    options: "--lag 10",
    check,
};

fn check(case: &Case<'_>) -> Option<Advice> {
    let (subject, container) = (case.subject, case.subject.container());
    let serves = case.gets_traffic() || (subject.role() == Role::App && subject.probe(ProbeKind::Readiness).is_some());
    let hook = subject.pre_stop();
    let is_visible = subject.pod.origin != Origin::Describe && subject.pod.origin != Origin::Foreign;
    if !serves || !is_visible || !hook.is_bounded() || subject.told(Fact::Stop) == Some(Time::FOREVER) {
        return None;
    }
    let span = container.pre_stop.map_or(container.span, |hook| hook.span);
    let (advice, wait) = match subject.given.lag {
        Some(lag) if lag > hook.min => {
            let message = format!(
                "Connections are refused for {} every time a pod is deleted. The app gets SIGTERM after {}, but the load balancer keeps sending traffic for {lag}.",
                lag - hook.min,
                hook.min
            );
            (Advice::warning(span, message), lag)
        }
        None if case.is_served() && container.pre_stop.is_none() => {
            let message = "Requests can fail every time a pod is deleted. With no preStop hook, the app gets SIGTERM at 0 s. Unless it keeps serving, requests fail until the load balancer stops sending them.";
            (Advice::note(span, message.to_owned()), Time::secs(5))
        }
        _ => return None,
    };
    let seconds = whole_seconds(wait);
    let mut changes = vec![Change::PreStopSleep { seconds, as_action: subject.has(Behaviour::SleepHooks) }];
    let needed = seconds + whole_seconds(case.drain().unwrap_or(Time::secs(10)));
    changes.extend((needed > subject.pod.grace.value).then_some(Change::Grace(needed + 5)));
    // A hook that does more than sleep must not be thrown away.
    let is_replaceable = container.pre_stop.is_none_or(|hook| hook.is_sleep_action);
    Some(advice.fix(is_replaceable.then(|| Fix { summary: format!("a preStop sleep of {seconds} s"), changes })))
}
