use super::{Advice, Case, Rule};
use crate::model::{HandlerKind, ProbeKind};

pub const RULE: Rule = Rule {
    name: "tcp-misses-hang",
    why: "The kernel accepts connections for a frozen process until its queue is full, so a TCP probe can pass for \
          hours. Prefer `httpGet`, or else `exec`.",
    bad: "\
livenessProbe:
  tcpSocket: {port: 8080}",
    good: "\
livenessProbe:
  httpGet: {path: /healthz, port: 8080}",
    options: "",
    check,
};

fn check(case: &Case<'_>) -> Option<Advice> {
    let probe = case.probes().find(|probe| probe.uses(HandlerKind::Tcp) && probe.kind != ProbeKind::Startup)?;
    let message = format!(
        "The {} probe may never notice a hang. A TCP probe notices a closed port in {}, but the kernel still accepts connections for a frozen process.",
        probe.kind.name(),
        case.trips(probe)
    );
    Some(Advice::note(probe.handler.as_ref()?.span, message))
}
