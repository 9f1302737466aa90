use super::{Advice, Case, Rule};
use crate::model::{Change, Fix, Origin, ProbeKind, RuleName};
use crate::timing::{Fault, Figure};

pub const RULE: Rule = Rule {
    name: RuleName::NoReadiness,
    why: "Without a readiness probe, traffic arrives before the app is up and keeps arriving after it breaks. This \
          is a warning if a Service in the same text sends it traffic and no container in the pod has a readiness \
          probe. Jobs, init containers and workers without ports are not reported, and neither is a missing liveness \
          probe.",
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
      readinessProbe:
        httpGet: {path: /readyz, port: 8080}",
    options: "",
    check,
};

fn check(case: &Case<'_>) -> Option<Advice> {
    let subject = case.subject;
    let is_whole = matches!(subject.pod.origin, Origin::Manifest | Origin::Describe)
        && !subject.pod.is_knative
        && !subject.may_have(ProbeKind::Readiness);
    (is_whole && case.gets_traffic() && subject.probe(ProbeKind::Readiness).is_none()).then(|| {
        let from = if subject.probe(ProbeKind::Startup).is_some() {
            "as soon as its startup probe passes"
        } else {
            "as soon as it starts, before the app is up"
        };
        let fault = case.noticeable(Fault::Error);
        let kept = match subject.figures(fault)[Figure::BrokenTraffic] {
            range if range.is_bounded() => format!("for {range}"),
            _ => "until it exits".to_owned(),
        };
        let message = format!(
            "With no readiness probe, it gets traffic {from}. If it {}, it keeps getting traffic {kept}.",
            fault.verb()
        );
        let is_harmful =
            case.is_served() && subject.pod.containers.iter().all(|mate| mate.probe(ProbeKind::Readiness).is_none());
        let like_liveness = Fix {
            summary: "a readiness probe that runs the same check as liveness".to_owned(),
            changes: vec![Change::SwitchOnLike(ProbeKind::Readiness, ProbeKind::Liveness)],
        };
        Advice::warning_if(is_harmful, subject.container().span, message)
            .fix(case.probe(ProbeKind::Liveness).map(|_| like_liveness))
    })
}
