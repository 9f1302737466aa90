//! The scheduler's FailedScheduling message in plain words.

use super::cause::excerpt;
use crate::model::{Sign, Span, Status, quoted};

const FAR_FROM_VOLUME: &str = "cannot reach the pod's volume, usually because it is in another zone";

/// By a phrase of the old or the new wording.
const MEANINGS: [(&str, &str); 26] = [
    (
        "node.kubernetes.io/unreachable",
        "down or cut off. Bring the nodes back: a toleration would only put the pod on a dead node",
    ),
    ("node.kubernetes.io/not-ready", "NotReady. Mend the nodes, or wait for them: a toleration would not help"),
    ("-pressure", "low on memory, disk or process IDs. Relieve the nodes: a toleration would not help"),
    ("node.kubernetes.io/network-unavailable", "without a working network. A toleration would not help"),
    ("Insufficient cpu", "not enough CPU left. The scheduler counts what pods request, not what they use"),
    ("Insufficient memory", "not enough memory left. The scheduler counts what pods request, not what they use"),
    ("Insufficient", "not enough RESOURCE left. The scheduler counts what pods request, not what they use"),
    ("Too many pods", "already running the maximum number of pods"),
    ("were unschedulable", "cordoned"),
    ("not ready", "NotReady"),
    ("taint", "a taint that the pod does not tolerate"),
    ("volume node affinity", FAR_FROM_VOLUME),
    ("PersistentVolume's node affinity", FAR_FROM_VOLUME),
    ("node affinity", "labels that do not match the pod's nodeSelector or required node affinity"),
    ("node selector", "labels that do not match the pod's nodeSelector"),
    ("missing required label", "missing the label that the pod's topology spread constraint uses"),
    ("topology spread", "a pod here would spread the replicas too unevenly"),
    ("existing pods anti-affinity", "the anti-affinity of a pod that is already there keeps this pod away"),
    ("affinity/anti-affinity", "the pod's affinity or anti-affinity rules it out"),
    ("anti-affinity", "too close to a pod that this pod's anti-affinity avoids"),
    ("pod affinity", "not close to a pod that this pod's affinity requires"),
    ("free ports", "the host port is taken"),
    ("unbound", "a PersistentVolumeClaim is not bound to a volume yet. Check the claim and its storage class"),
    ("persistentvolumeclaim", "a PersistentVolumeClaim is missing or being deleted"),
    ("volume", "no suitable volume can be attached or provisioned"),
    ("requested node name", "not the node in the pod's nodeName"),
];

pub fn message(status: &Status) -> Option<(&str, Span)> {
    let condition =
        status.condition("PodScheduled").filter(|condition| !condition.holds && !condition.message.is_empty());
    // An autoscaler uses the same reason, for why it cannot add a node.
    let own = status.event(|event| event.sign == Sign::Unschedulable && event.message.contains("nodes are available"));
    own.map(|event| (event.message.as_str(), event.span))
        .or(condition.map(|condition| (condition.message.as_str(), condition.span)))
        .or(status.newest(&[Sign::Unschedulable]).map(|event| (event.message.as_str(), event.span)))
}

/// One sentence for each reason.
pub fn explain(message: &str) -> Vec<String> {
    let (own, preemption) = message.split_once(" preemption:").unwrap_or((message, ""));
    let own = own.split(" no new claims").next().unwrap_or_default();
    let Some((_, list)) = own.split_once("available: ") else { return vec![format!("{}.", excerpt(message))] };
    let list = list.trim_end_matches(['.', ',', ' ']);
    let mut reasons: Vec<String> = Vec::new();
    for part in list.split(", ") {
        // The old wording of a taint has a comma of its own.
        match reasons.last_mut().filter(|_| !part.starts_with(|c: char| c.is_ascii_digit())) {
            Some(last) => *last += part,
            None => reasons.push(part.to_owned()),
        }
    }
    let in_words = |reason: &String| {
        let (count, rest) = reason
            .split_once(' ')
            .and_then(|(count, rest)| Some((count.parse::<u32>().ok()?, rest)))
            .map_or((None, reason.as_str()), |(count, rest)| (Some(count), rest));
        let who = count
            .map_or("Every node".to_owned(), |count| format!("{count} {}", if count == 1 { "node" } else { "nodes" }));
        let taint = rest
            .split_once('{')
            .and_then(|(_, rest)| rest.split('}').next())
            .filter(|taint| !taint.starts_with("node.kubernetes.io/"))
            .map_or(String::new(), |taint| format!(", {}", quoted(taint)));
        let meaning = MEANINGS
            .iter()
            .find(|(phrase, _)| rest.contains(phrase))
            .map(|(_, meaning)| meaning.replace("RESOURCE", &quoted(rest.rsplit(' ').next().unwrap_or_default())));
        format!("{who}: {}{taint}.", meaning.unwrap_or_else(|| quoted(rest)))
    };
    let eviction = match preemption {
        "" => None,
        _ if preemption.contains("terminating pod") || preemption.contains("preempting") => {
            Some("A lower-priority pod is being evicted to make room.")
        }
        _ if preemption.contains("not eligible") => Some("This pod is not allowed to evict others to make room."),
        _ if preemption.trim_start().starts_with("0/") => Some("Evicting lower-priority pods would not make room."),
        _ => None,
    };
    reasons.iter().take(20).map(in_words).chain(eviction.map(str::to_owned)).collect()
}
