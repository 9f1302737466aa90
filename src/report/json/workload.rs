use serde::Serialize;

use super::Place;
use super::container::Container;
use super::seconds::Bounds;
use crate::analysis::Analysis;
use crate::incident::placement::{self, Cluster};
use crate::model::{self, Origin, Range};
use crate::report::{on_call, words};
use crate::timing::node_loss::node_loss;
use crate::timing::{Assumptions, Fault, Subject, rollout, starting, stopping};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Workload<'a> {
    kind: &'a Option<String>,
    name: &'a Option<String>,
    namespace: &'a Option<String>,
    #[serde(flatten)]
    place: Place<'a>,
    containers: Vec<Container<'a>>,
    pod_ready: Option<Bounds>,
    shutdown: Option<Bounds>,
    rollout: Option<Rollout>,
    node_loss: NodeLoss,
    diagnosis: Option<Diagnosis<'a>>,
    placement: Option<Placement<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Rollout {
    #[serde(flatten)]
    duration: Bounds,
    waves: i64,
    fewest_ready: Option<i64>,
    deadline: Option<&'static str>,
}

#[derive(Serialize)]
struct NodeLoss {
    removal: Option<Bounds>,
    eviction: Option<Bounds>,
    replacement: Option<Bounds>,
}

#[derive(Serialize)]
struct Diagnosis<'a> {
    cause: &'a str,
    layer: Option<&'a str>,
    owner: Option<&'a str>,
    container: Option<&'a String>,
    summary: String,
    evidence: Vec<Evidence>,
    outlook: Vec<String>,
    commands: Vec<String>,
}

#[derive(Serialize)]
struct Evidence {
    text: String,
    line: usize,
}

#[derive(Serialize)]
struct Placement<'a> {
    fits: Vec<&'a str>,
    summary: String,
    nodes: Vec<Node<'a>>,
    unchecked: Vec<String>,
}

#[derive(Serialize)]
struct Node<'a> {
    name: &'a str,
    fits: bool,
    why: String,
}

impl<'a> Workload<'a> {
    pub fn of(analysis: &'a Analysis, cluster: &Cluster<'a>, index: usize, files: &'a [String]) -> Self {
        let (pod, given) = (&analysis.workloads()[index], &analysis.given);
        let (loss, shutdown) = (node_loss(pod, given), stopping::shutdown(pod, given));
        let has_spec = pod.origin != Origin::Listing;
        let bounds = |range| Bounds::of(if has_spec { range } else { Range::UNKNOWN });
        // A booting app may refuse or hang; this range holds both.
        let [refusing, hanging] = [Fault::Error, Fault::Hang].map(|fault| starting::pod_start(pod, given, fault).ready);
        let ready = refusing.hull(hanging);
        let containers = Subject::all(pod, given).zip(shutdown.stops).filter(|_| has_spec);
        Self {
            kind: &pod.kind,
            name: &pod.name,
            namespace: &pod.namespace,
            place: Place::of(pod.span, analysis, files),
            containers: containers.map(|(subject, stop)| Container::of(subject, stop)).collect(),
            pod_ready: bounds(if pod.readiness_gates.is_empty() { ready } else { ready.or_never() }),
            shutdown: bounds(shutdown.gone),
            rollout: Rollout::of(pod, given),
            node_loss: NodeLoss {
                removal: bounds(loss.removal),
                eviction: bounds(loss.eviction),
                replacement: bounds(loss.replacement),
            },
            diagnosis: Diagnosis::of(analysis, index),
            placement: cluster.place(pod).map(|placement| Placement::of(cluster, placement)),
        }
    }
}

impl Rollout {
    fn of(pod: &model::Workload, given: &Assumptions) -> Option<Self> {
        let (refusing, hanging) =
            (rollout::rollout(pod, given, Fault::Error)?, rollout::rollout(pod, given, Fault::Hang)?);
        Some(Self {
            duration: Bounds::of(refusing.duration.hull(hanging.duration))?,
            waves: refusing.plan.waves(),
            fewest_ready: (!refusing.duration.unknown && !refusing.uncounted).then(|| refusing.plan.fewest_ready()),
            deadline: hanging.deadline.map(rollout::Deadline::name),
        })
    }
}

impl<'a> Diagnosis<'a> {
    fn of(analysis: &'a Analysis, workload: usize) -> Option<Self> {
        let (pod, diagnosis) = (&analysis.workloads()[workload], analysis.diagnosis(workload)?);
        let briefing = on_call::briefing(pod, &analysis.given, diagnosis);
        let (layer, owner) = diagnosis.cause.belongs_to().unzip();
        let evidence = diagnosis.evidence.iter();
        Some(Self {
            cause: diagnosis.cause.name(),
            layer,
            owner,
            container: diagnosis.container.and_then(|index| pod.containers[index].name.as_ref()),
            summary: words::plain(&diagnosis.sentence),
            evidence: evidence
                .map(|(text, span)| Evidence { text: words::plain(text), line: analysis.reading.line(*span) })
                .collect(),
            outlook: briefing.outlook.iter().map(|sentence| words::plain(sentence)).collect(),
            commands: briefing.commands,
        })
    }
}

impl<'a> Placement<'a> {
    fn of(cluster: &Cluster<'a>, placement: placement::Placement) -> Self {
        let node = |verdict: &placement::Verdict| Node {
            name: &cluster.nodes[verdict.node].name,
            fits: verdict.objections.is_empty(),
            why: words::node_verdict(verdict),
        };
        let nodes: Vec<_> = placement.verdicts.iter().map(node).collect();
        Self {
            fits: nodes.iter().filter(|node| node.fits).map(|node| node.name).collect(),
            summary: placement.summary,
            nodes,
            unchecked: placement.unchecked.iter().map(ToString::to_string).collect(),
        }
    }
}
