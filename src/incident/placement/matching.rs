//! Whether a selector, a term or a toleration speaks of a node or a pod.

use crate::model::{Node, PodTerm, Requirement, Scheduling, Selector, Taint, Workload, quoted};

pub fn describe(requirement: &Requirement) -> String {
    quoted(format!("{} {} {}", requirement.key, requirement.operator, requirement.values.join(", ")).trim_end())
}

pub fn unmet<'s>(selector: &'s Selector, node: &Node) -> Option<&'s Requirement> {
    selector.iter().find(|requirement| node.labels.is_some() && !requirement.is_met_by(node.label(&requirement.key)))
}

pub fn selects(selector: Option<&Selector>, pod: &Workload) -> bool {
    selector.is_some_and(|selector| {
        selector.iter().all(|requirement| requirement.is_met_by(pod.labels.get(&requirement.key)))
    })
}

/// Whether `owner`'s term speaks of `other`.
pub fn concerns(term: &PodTerm, owner: &Workload, other: &Workload) -> bool {
    let is_in_reach = term.namespaces.as_ref().is_none_or(|names| {
        if names.is_empty() {
            owner.namespace_or_default() == other.namespace_or_default()
        } else {
            names.iter().any(|name| name == other.namespace_or_default())
        }
    });
    is_in_reach && selects(term.selector.as_ref(), other)
}

pub fn untolerated<'n>(wants: &Scheduling, node: &'n Node, is_preference: bool) -> Option<&'n Taint> {
    node.taints.iter().flatten().find(|taint| {
        (taint.effect == "PreferNoSchedule") == is_preference
            && !wants.tolerations.iter().any(|toleration| toleration.tolerates(taint))
    })
}

pub fn label_mismatch(wants: &Scheduling, node: &Node) -> Option<String> {
    let by_selector = unmet(&wants.node_selector, node)
        .map(|requirement| format!("The nodeSelector needs {}.", describe(requirement)));
    let terms = wants
        .required_nodes
        .as_ref()
        .filter(|terms| terms.iter().all(|term| term.is_empty() || unmet(term, node).is_some()));
    by_selector.or_else(|| {
        let needs: Vec<_> = terms?.iter().filter_map(|term| unmet(term, node)).map(describe).collect();
        Some(if needs.is_empty() {
            "The node affinity has only empty terms, which match nothing.".to_owned()
        } else {
            format!("The node affinity needs {}.", needs.join(" or "))
        })
    })
}
