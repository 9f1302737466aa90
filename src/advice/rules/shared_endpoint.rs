use super::{Advice, Case, Rule};
use crate::model::{HandlerKind, Probe, ProbeKind};

pub const RULE: Rule = Rule {
    name: "shared-endpoint",
    why: "One check can serve both probes if liveness waits clearly longer. Otherwise whatever takes the pod out \
          of service also restarts it. A warning if liveness is the quicker of the two, or as quick where replicas \
          share the load; nothing if it always comes after.",
    bad: "\
livenessProbe:
  httpGet: {path: /healthz, port: 8080}
  periodSeconds: 5
readinessProbe:
  httpGet: {path: /healthz, port: 8080}",
    good: "\
livenessProbe:
  httpGet: {path: /healthz, port: 8080}
  failureThreshold: 6
readinessProbe:
  httpGet: {path: /healthz, port: 8080}",
    options: "",
    check,
};

fn check(case: &Case<'_>) -> Option<Advice> {
    let (liveness, readiness) = (case.probe(ProbeKind::Liveness)?, case.probe(ProbeKind::Readiness)?);
    let (kill, removal) = (case.trips(liveness), case.trips(readiness));
    (is_shared(liveness, readiness) && kill.min < removal.max).then(|| {
        let message = format!(
            "Both probes make the same check, and liveness does not wait. An overload that takes the pod out of service at {removal} also restarts it, at {kill}."
        );
        let shares_load = case.gets_traffic() && case.subject.pod.controller.as_ref().is_some_and(|controller| controller.replicas > Some(1));
        let is_harmful = !liveness.uses(HandlerKind::Tcp) && (kill.min < removal.min || (kill.min == removal.min && shares_load));
        case.later_liveness(Advice::warning_if(is_harmful, liveness.span, message), liveness, readiness)
    })
}

pub fn is_shared(first: &Probe, second: &Probe) -> bool {
    // An ellipsis stands for whatever a template fills in.
    let check = |probe: &Probe| {
        probe
            .handler
            .clone()
            .filter(|handler| !handler.target.contains('…'))
            .map(|handler| (handler.kind, handler.port, handler.target))
    };
    check(first).is_some() && check(first) == check(second)
}
