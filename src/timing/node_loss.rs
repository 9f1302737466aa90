//! A node dies. No probe plays a part: the control plane's own timers do.

use super::{Assumptions, Behaviour, Fault, starting};
use crate::model::{Range, Taint, Time, Workload};

const HEARTBEAT: Time = Time::secs(10);
/// The node controller looks this often.
const PASS: Time = Time::secs(5);
/// Admission gives this to every pod that has no toleration of its own.
const DEFAULT_TOLERATION: Time = Time::secs(300);

/// Counted from the node's death.
pub struct NodeLoss {
    pub removal: Range,
    /// How long the pod tolerates an unreachable node.
    pub toleration: Time,
    pub eviction: Range,
    /// A replacement is Ready, given room for it on another node.
    pub replacement: Range,
}

pub fn node_loss(pod: &Workload, given: &Assumptions) -> NodeLoss {
    let has = |behaviour| given.version.has(behaviour);
    let grace = Time::secs(if has(Behaviour::LongerNodeGrace) { 50 } else { 40 });
    // The last heartbeat can be a period old; one pass notices it, and another its absence.
    let removal = Range::new(grace - HEARTBEAT, grace + PASS * 2);
    let unreachable =
        Taint { key: Taint::UNREACHABLE.to_owned(), value: String::new(), effect: "NoExecute".to_owned() };
    // The first that matches counts, however short a later one is.
    let first = pod.scheduling.tolerations.iter().find(|toleration| toleration.tolerates(&unreachable));
    let own = first.map(|toleration| toleration.seconds.map_or(Time::FOREVER, |seconds| Time::secs(seconds.max(0))));
    let toleration =
        if pod.controller_kind() == Some("DaemonSet") { Time::FOREVER } else { own.unwrap_or(DEFAULT_TOLERATION) };
    let eviction = removal + if has(Behaviour::NodeTaintedAtOnce) { Time::ZERO } else { PASS } + toleration;
    let ready = starting::pod_start(pod, given, Fault::Error).ready;
    let replacement = match pod.controller_kind() {
        None | Some("StatefulSet" | "Node") if pod.kind.is_some() => Range::NEVER,
        _ => eviction + ready,
    };
    NodeLoss { removal, toleration, eviction, replacement }
}
