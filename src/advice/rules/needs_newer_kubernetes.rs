use super::{Advice, Case, Rule};
use crate::model::{HandlerKind, Range, Role, Severity};
use crate::timing::{Behaviour, Version};

pub const RULE: Rule = Rule {
    name: "needs-newer-kubernetes",
    why: "The chosen Kubernetes version does not support this field yet. This is an error if its API server would \
          refuse the pod, and a warning if it would drop the field.",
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
            "`terminationGracePeriodSeconds` on a probe",
            false,
        ),
    ];
    let (span, behaviour, what, is_refused) = uses.into_iter().find_map(|(span, behaviour, what, is_refused)| {
        Some((span.filter(|_| !subject.has(behaviour))?, behaviour, what, is_refused))
    })?;
    let (severity, fate) =
        if is_refused { (Severity::Error, "refuses this pod") } else { (Severity::Warning, "drops this field") };
    Some(Advice::new(
        severity,
        span,
        format!(
            "By default, Kubernetes {} {fate}. {what} needs {} or later.",
            subject.given.version,
            Version::first_with(behaviour)
        ),
    ))
}
