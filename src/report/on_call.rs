//! What follows a diagnosis: clock times, the fix, and the commands to run next.

use crate::advice::settings;
use crate::incident::next_attempt::next_attempt;
use crate::incident::{Cause, Diagnosis};
use crate::model::{Field, Origin, ProbeKind, Workload};
use crate::timing::{Fact, Fault, Subject, TimedPod, Variant, sizing};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Briefing {
    /// "Cause: liveness probe. Look at the app, not the platform"
    pub heading: String,
    pub outlook: Vec<String>,
    pub commands: Vec<String>,
}

pub fn briefing(timed: TimedPod<'_>, diagnosis: &Diagnosis) -> Briefing {
    let (pod, subject) = (timed.pod, diagnosis.container.and_then(|index| timed.containers().nth(index)));
    let outlook = subject
        .into_iter()
        .flat_map(|subject| [clock_times(subject, diagnosis.cause), fix(subject, diagnosis)])
        .flatten()
        .collect();
    Briefing { heading: heading(diagnosis.cause), outlook, commands: commands(pod, subject, diagnosis.cause) }
}

fn heading(cause: Cause) -> String {
    let label = if cause.is_fine() || cause == Cause::Terminating { "Status" } else { "Cause" };
    let where_to_look = match cause.belongs_to() {
        Some((_, "app")) => ". Look at the app, not the platform",
        Some(_) => ". Look at the platform, not the app",
        None => "",
    };
    format!("{label}: {}{where_to_look}", cause.title())
}

fn clock_times(subject: Subject<'_>, cause: Cause) -> Option<String> {
    let next = next_attempt(subject, cause)?;
    let restarts = subject.container().observed.as_ref()?.restarts;
    let step = if next.is_inferred && restarts > 1 {
        format!("If its {restarts} restarts all belong to one crash loop, this back-off")
    } else {
        "This back-off".to_owned()
    };
    let boot = if subject.told(Fact::Boot).is_some() { "" } else { " plus its boot time" };
    let ready = if next.ready.is_never() || next.ready.unknown {
        String::new()
    } else {
        format!(" If the cause is fixed by then, it is Ready at **{}**{boot}.", next.exit.plus(next.ready))
    };
    Some(format!(
        "{step} lasts {}: the next restart is at **{}**.{ready} Deleting the pod skips the wait.",
        next.start,
        next.exit.plus(next.start)
    ))
}

/// Where a probe is at fault: what to change in the manifest.
fn fix(subject: Subject<'_>, diagnosis: &Diagnosis) -> Option<String> {
    let timed_out = subject
        .pod
        .status
        .as_ref()?
        .events
        .iter()
        .any(|event| !event.message.contains("Readiness") && event.is_timeout());
    match diagnosis.cause {
        _ if diagnosis.never_booted => {
            let safe =
                subject.safe_boot().filter(|_| subject.boot_guard().is_some_and(|guard| guard.knows(&Field::ALL)))?;
            let fix = settings::startup_probe(subject, sizing::boot_to_allow(subject, safe.min));
            let allowed = Variant::changed(subject, &fix.changes).subject().safe_boot()?;
            Some(format!(
                "The longest safe boot is {safe}. If the app is just slow to boot, {} allows {allowed}.",
                fix.summary
            ))
        }
        Cause::LivenessKill => {
            let liveness = subject.probe(ProbeKind::Liveness)?;
            let tolerated = subject.stall(ProbeKind::Liveness, Fault::Error).min;
            Some(match timed_out {
                true => format!(
                    "Its liveness checks time out after {}. If the app is slow rather than stuck, raise `timeoutSeconds` or `failureThreshold`.",
                    liveness.timeout()
                ),
                false => format!(
                    "The liveness probe tolerates {tolerated} of failed checks. If its check depends on another service, change it to test only the app itself."
                ),
            })
        }
        Cause::ProbeErrored => {
            Some("Correct the probe's port name or command. Until then, the probe cannot detect a failure.".to_owned())
        }
        _ => None,
    }
}

/// A word for a shell. One that starts with a dash would pass for an option, so it is not filled in.
fn shell_word(name: Option<&str>, stand_in: &str) -> String {
    match name.filter(|name| !name.is_empty() && !name.starts_with('-') && !name.contains(char::is_control)) {
        Some(name) if name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte)) => {
            name.to_owned()
        }
        Some(name) => format!("'{}'", name.replace('\'', r"'\''")),
        None => stand_in.to_owned(),
    }
}

fn commands(pod: &Workload, subject: Option<Subject<'_>>, cause: Cause) -> Vec<String> {
    let name = shell_word(pod.name.as_deref().filter(|_| pod.kind.as_deref().is_none_or(|kind| kind == "Pod")), "POD");
    let kubectl = pod
        .namespace
        .as_deref()
        .map_or("kubectl".to_owned(), |namespace| format!("kubectl -n {}", shell_word(Some(namespace), "NAMESPACE")));
    let container = subject
        .and_then(|subject| subject.container().name.as_deref())
        .map_or(" --all-containers".to_owned(), |name| format!(" -c {}", shell_word(Some(name), "CONTAINER")));
    let node = shell_word(pod.scheduling.node_name.as_deref(), "NODE");
    let has_restarted =
        subject.and_then(|subject| subject.container().observed.as_ref()).is_none_or(|seen| seen.last.is_some());
    let logs = format!("{kubectl} logs {name}{container}");
    let last_log = if has_restarted { format!("{logs} --previous") } else { logs.clone() };
    let events = format!("{kubectl} get events --field-selector involvedObject.name={name}");
    let field = |path: &str| format!("{kubectl} get pod {name} -o jsonpath='{{{path}}}'");
    let list = |kinds: &str| format!("{kubectl} get {kinds}");
    let describe =
        (pod.origin == Origin::Listing && !cause.is_fine()).then(|| format!("{kubectl} describe pod {name}"));
    let own = match cause {
        Cause::LivenessKill | Cause::StartupKill => vec![last_log],
        Cause::OwnExit | Cause::InitFailure => {
            vec![last_log, list("replicasets,configmaps,secrets --sort-by=.metadata.creationTimestamp")]
        }
        Cause::Oom => vec![field(".spec.containers[*].resources"), last_log],
        Cause::InitWaiting => vec![logs, list("services,endpointslices")],
        Cause::NotReady => vec![logs],
        Cause::ProbeErrored => vec![field(".spec.containers[*].ports"), events],
        Cause::ImagePull => vec![field(".spec.containers[*].image"), field(".spec.imagePullSecrets")],
        Cause::Config => vec![list("configmaps,secrets"), events],
        Cause::Volume => vec![format!("{kubectl} describe pvc"), "kubectl get storageclass,pv".to_owned()],
        Cause::Unschedulable => vec!["kubectl describe nodes".to_owned(), "kubectl get nodes --show-labels".to_owned()],
        Cause::NodeLost | Cause::Evicted => vec![format!("kubectl describe node {node}")],
        Cause::Terminating => vec![field(".metadata.finalizers"), format!("kubectl get node {node}")],
        Cause::Unexplained => vec![events, last_log],
        Cause::Completed | Cause::Healthy => Vec::new(),
    };
    describe.into_iter().chain(own).collect()
}
