//! The pod's node dies.

use super::{Telling, last_of};
use crate::incident::placement::Cluster;
use crate::incident::resilience::{self, Domain};
use crate::model::{Range, Time, Workload};
use crate::report::chart::{Lane, Scene, Tone};
use crate::timing::Subject;
use crate::timing::node_loss::{NodeLoss, node_loss};
use crate::timing::sim::Lean;

pub fn tell(subject: Subject<'_>, telling: &mut Telling) {
    let loss = node_loss(subject.pod, subject.given);
    let fate = match (subject.pod.controller_kind(), loss.replacement) {
        _ if loss.eviction.is_never() => "it is **never evicted**".to_owned(),
        (Some("StatefulSet"), _) => {
            "a StatefulSet makes **no replacement** until the node returns or is deleted".to_owned()
        }
        (None, Range::NEVER) => "**nothing replaces** a bare pod".to_owned(),
        (Some("Node"), _) => "**nothing replaces** a static pod".to_owned(),
        (_, Range::NEVER) => "its replacement is **never Ready**".to_owned(),
        (_, ready) => format!("a replacement is Ready after **{ready}**"),
    };
    telling.sentence = format!("If its node dies, it leaves the endpoints after **{}**, and {fate}.", loss.removal);
    telling.card("nodeRemoval", "Removed from endpoints", loss.removal, "once the node is marked NotReady");
    let tolerated = if loss.toleration.is_forever() { "ever".to_owned() } else { loss.toleration.to_string() };
    telling.card("eviction", "Evicted", loss.eviction, format!("it tolerates a lost node for {tolerated}"));
    let room = if loss.replacement.is_never() { "" } else { "if another node has room" };
    telling.card("replacement", "A replacement is Ready", loss.replacement, room);
    telling.notes.push(
        "Probes play no part. When many nodes fail together, Kubernetes evicts more slowly, or not at all.".to_owned(),
    );
    telling.scene = Some(scene(&loss, subject.given.lag.unwrap_or_default(), telling.play.lean));
}

/// Adds how many replicas are left, where the text holds nodes.
pub fn count_survivors<'a>(cluster: &Cluster<'a>, pod: &'a Workload, telling: &mut Telling) {
    for (domain, name, label) in [
        (Domain::Node, "nodeSurvivors", "Replicas left if a node dies"),
        (Domain::Zone, "zoneSurvivors", "Replicas left if a zone dies"),
    ] {
        if let Some(left) = resilience::survivors(cluster, pod, domain) {
            let count = if left.packed == left.spread {
                left.packed.to_string()
            } else {
                format!("{}–{}", left.packed, left.spread)
            };
            telling.row(name, label, format!("{count} of {}", left.replicas));
        }
    }
}

fn scene(loss: &NodeLoss, lag: Time, lean: Lean) -> Scene {
    let at = |range: Range| {
        if lean == Lean::Typical && range.is_bounded() {
            (range.min + range.max).scaled(0.5).whole_secs()
        } else {
            lean.pick_finite(range)
        }
    };
    let (removed, evicted, ready) = (at(loss.removal), at(loss.eviction), at(loss.replacement));
    let to = last_of([loss.removal * 2, loss.eviction, loss.replacement]).scaled(1.12);
    let (from, end) = (-to.scaled(0.05), Time::FOREVER);
    let [mut node, mut pod, mut replacement, mut traffic] = ["Node", "Pod", "Replacement", "Traffic"].map(Lane::new);
    node.bar(from, Time::ZERO, Tone::Good, "up", "");
    node.bar(
        Time::ZERO,
        removed,
        Tone::Bad,
        "dead, unnoticed",
        "Its heartbeats have stopped, but the grace period is not over.",
    );
    node.bar(removed, end, Tone::Quiet, "NotReady", "");
    pod.bar(from, removed, Tone::Good, "Ready", "Nobody is left to say otherwise.");
    pod.bar(removed, evicted, Tone::Busy, "not evicted yet", "It keeps its place in case the node comes back.");
    pod.bar(evicted, end, Tone::Quiet, "Terminating", "It stays so until the node returns or is deleted.");
    pod.window("evicted", Time::ZERO, loss.eviction);
    replacement.bar(
        if ready.is_forever() { end } else { evicted },
        ready,
        Tone::Quiet,
        "starts",
        "On another node, if one has room.",
    );
    replacement.bar(ready, end, Tone::Good, "Ready", "");
    replacement.window("Ready", Time::ZERO, loss.replacement);
    traffic.bar(from, Time::ZERO, Tone::Good, "served", "");
    traffic.bar(Time::ZERO, removed + lag, Tone::Bad, "failing", "Requests still go to the dead node.");
    traffic.bar(removed + lag, ready + lag, Tone::Quiet, "one replica short", "");
    traffic.bar(ready + lag, end, Tone::Good, "served", "");
    traffic.window("removed", Time::ZERO, loss.removal);
    let lanes = [node, pod, replacement, traffic].into_iter().filter(|lane| !lane.bars.is_empty()).collect();
    let mut scene = Scene { from, to, lanes, ..Scene::default() };
    for (label, time) in [("removed", removed), ("evicted", evicted), ("Ready", ready)] {
        scene.milestone(label, Some(time));
    }
    scene
}
