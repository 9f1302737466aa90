//! What the pods already on the nodes mean for one more.

use std::collections::HashMap;

use super::Cluster;
use super::matching::{concerns, label_mismatch, selects, untolerated};
use crate::model::{Node, PodTerm, Spread, Workload};

/// What does not depend on the node being judged, worked out once for a pod.
pub struct Candidate<'c, 'a> {
    pub(super) cluster: &'c Cluster<'a>,
    pub(super) pod: &'c Workload,
    /// For each of its spread constraints, the matching pods in each domain.
    pub(super) spread: Vec<HashMap<&'a str, i64>>,
    /// For each of its pod terms, the domains that hold a matching pod.
    pub(super) near: Vec<Vec<&'a str>>,
    /// The labels and values that the residents' anti-affinity closes to it.
    pub(super) closed: Vec<(&'a str, &'a str)>,
}

impl<'a> Cluster<'a> {
    pub fn candidate<'c>(&'c self, pod: &'c Workload) -> Candidate<'c, 'a> {
        let wants = &pod.scheduling;
        let counts = |spread: &Spread| {
            let peers = wants.spread.iter().filter(|other| other.is_required == spread.is_required);
            let is_eligible = |node: &Node| {
                peers.clone().all(|other| node.label(&other.topology_key).is_some())
                    && !(spread.honours_affinity && label_mismatch(wants, node).is_some())
                    && !(spread.honours_taints && untolerated(wants, node, false).is_some())
            };
            let mut counts = HashMap::new();
            for (node, pods) in self.nodes.iter().zip(&self.residents).filter(|(node, _)| is_eligible(node)) {
                let matching = pods
                    .iter()
                    .filter(|other| {
                        other.namespace_or_default() == pod.namespace_or_default()
                            && !other.status.as_ref().is_some_and(|status| status.is_deleting)
                            // Here, unlike elsewhere, an empty selector counts no pod.
                            && selects(spread.selector.as_ref().filter(|selector| !selector.is_empty()), other)
                    })
                    .count();
                *counts.entry(node.label(&spread.topology_key).map_or("", String::as_str)).or_default() +=
                    matching as i64;
            }
            counts
        };
        // Required affinity counts only pods that meet all of its terms at once.
        let is_joint = |term: &PodTerm| term.is_required && !term.is_anti;
        let matches = |term: &PodTerm, other| {
            if is_joint(term) {
                wants.pod_terms.iter().filter(|term| is_joint(term)).all(|term| concerns(term, pod, other))
            } else {
                concerns(term, pod, other)
            }
        };
        let near = |term: &PodTerm| {
            self.each_resident()
                .filter(|&(_, other)| matches(term, other))
                .filter_map(|(node, _)| Some(node.label(&term.topology_key)?.as_str()))
                .collect()
        };
        let closed = self.each_resident().flat_map(|(node, other)| {
            let repelling = other
                .scheduling
                .pod_terms
                .iter()
                .filter(move |term| term.is_anti && term.is_required && concerns(term, other, pod));
            repelling.filter_map(|term| Some((term.topology_key.as_str(), node.label(&term.topology_key)?.as_str())))
        });
        Candidate {
            cluster: self,
            pod,
            spread: wants.spread.iter().map(counts).collect(),
            near: wants.pod_terms.iter().map(near).collect(),
            closed: closed.collect(),
        }
    }
}
