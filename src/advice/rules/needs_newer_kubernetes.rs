use super::{Advice, Case, Rule};
use crate::model::{HandlerKind, Range, Role, Severity};
use crate::timing::{Behaviour, Version};

pub const RULE: Rule = Rule {
    name: "needs-newer-kubernetes",
    why: "The chosen version does not know this field yet. An error where its API server would refuse the pod; a \
          warning where it would drop the field.",
    bad: "\
livenessProbe:
  grpc: {port: 9090}",
    good: "\
livenessProbe:
  httpGet: {path: /healthz, port: 8080}",
    options: "--kubernetes 1.23",
    check,
};

fn check(case: &Case<'_>) -> Option<Advice> {
    let (subject, container) = (case.subject, case.subject.container());
    let sleeps =
        || [container.pre_stop, container.post_start].into_iter().flatten().filter(|hook| hook.is_sleep_action);
    let grpc = container.all_probes().find(|probe| probe.uses(HandlerKind::Grpc)).map(|probe| probe.span);
    let is_sidecar = container.role == Role::Sidecar;
    let uses = [
        (grpc, Behaviour::GrpcProbes, "A gRPC probe", true),
        (sleeps().next().map(|hook| hook.span), Behaviour::SleepHooks, "A `sleep` hook", true),
        (
            sleeps().find(|hook| hook.length == Range::ZERO).map(|hook| hook.span),
            Behaviour::ZeroSleep,
            "A `sleep` of 0 s",
            true,
        ),
        (
            is_sidecar.then_some(container.span),
            Behaviour::Sidecars,
            "A native sidecar",
            container.has_probes() || container.pre_stop.is_some(),
        ),
        (
            container.all_probes().find_map(|probe| probe.grace?.span),
            Behaviour::ProbeGrace,
            "A probe's own grace period",
            false,
        ),
    ];
    let (span, behaviour, what, is_refused) = uses.into_iter().find_map(|(span, behaviour, what, is_refused)| {
        Some((span.filter(|_| !subject.has(behaviour))?, behaviour, what, is_refused))
    })?;
    let (severity, fate) =
        if is_refused { (Severity::Error, "refuses the pod") } else { (Severity::Warning, "drops the field") };
    Some(Advice::new(
        severity,
        span,
        format!(
            "{what} needs Kubernetes {}. By default, {} {fate}.",
            Version::first_with(behaviour),
            subject.given.version
        ),
    ))
}
