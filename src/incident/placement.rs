//! The scheduler's filters, in its order, over the nodes and pods in the text.

use std::collections::HashMap;

use crate::model::{Node, Origin, PodTerm, Requirement, Scheduling, Selector, Spread, Taint, Workload, quoted};
use crate::timing::{Behaviour, Version};

/// The nodes, and the pods that are on each.
#[derive(Clone)]
pub struct Cluster<'a> {
    pub nodes: &'a [Node],
    pub residents: Vec<Vec<&'a Workload>>,
    version: Version,
}

/// Why a node will not do.
#[derive(Clone, Debug, PartialEq)]
pub struct Objection {
    /// As the scheduler words it.
    pub reason: String,
    pub detail: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub node: usize,
    pub objections: Vec<Objection>,
    pub preferences: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Placement {
    pub verdicts: Vec<Verdict>,
    pub summary: String,
    pub unchecked: Vec<&'static str>,
}

fn objection(reason: &str, detail: String) -> Option<Vec<Objection>> {
    Some(vec![Objection { reason: reason.to_owned(), detail }])
}

fn describe(requirement: &Requirement) -> String {
    quoted(format!("{} {} {}", requirement.key, requirement.operator, requirement.values.join(", ")).trim_end())
}

fn unmet<'s>(selector: &'s Selector, node: &Node) -> Option<&'s Requirement> {
    selector.iter().find(|requirement| node.labels.is_some() && !requirement.is_met_by(node.label(&requirement.key)))
}

fn selects(selector: Option<&Selector>, pod: &Workload) -> bool {
    selector.is_some_and(|selector| {
        selector.iter().all(|requirement| requirement.is_met_by(pod.labels.get(&requirement.key)))
    })
}

fn namespace(pod: &Workload) -> &str {
    pod.namespace.as_deref().unwrap_or("default")
}

/// Whether `owner`'s term speaks of `other`.
fn concerns(term: &PodTerm, owner: &Workload, other: &Workload) -> bool {
    let is_in_reach = term.namespaces.as_ref().is_none_or(|names| {
        if names.is_empty() {
            namespace(owner) == namespace(other)
        } else {
            names.iter().any(|name| name == namespace(other))
        }
    });
    is_in_reach && selects(term.selector.as_ref(), other)
}

fn untolerated<'n>(wants: &Scheduling, node: &'n Node, is_preference: bool) -> Option<&'n Taint> {
    node.taints.iter().flatten().find(|taint| {
        (taint.effect == "PreferNoSchedule") == is_preference
            && !wants.tolerations.iter().any(|toleration| toleration.tolerates(taint))
    })
}

fn label_mismatch(wants: &Scheduling, node: &Node) -> Option<String> {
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

fn amount(resource: &str, thousandths: i128) -> String {
    match resource {
        "memory" | "ephemeral-storage" => format!("{}Mi", thousandths / 1000 / (1 << 20)),
        _ => (thousandths as f64 / 1000.0).to_string(),
    }
}

/// What does not depend on the node being judged, worked out once for a pod.
pub struct Candidate<'c, 'a> {
    cluster: &'c Cluster<'a>,
    pod: &'c Workload,
    /// For each of its spread constraints, the matching pods in each domain.
    spread: Vec<HashMap<&'a str, i64>>,
    /// For each of its pod terms, the domains that hold a matching pod.
    near: Vec<Vec<&'a str>>,
    /// The labels and values that the residents' anti-affinity closes to it.
    closed: Vec<(&'a str, &'a str)>,
}

impl<'a> Cluster<'a> {
    pub fn new(nodes: &'a [Node], workloads: &'a [Workload], version: Version) -> Self {
        let positions: HashMap<_, _> = nodes.iter().enumerate().map(|(index, node)| (&node.name, index)).collect();
        let mut residents = vec![Vec::new(); nodes.len()];
        for pod in workloads.iter().filter(|pod| {
            pod.is_on_a_node()
                && !pod.status.as_ref().is_some_and(|status| matches!(status.phase.as_str(), "Succeeded" | "Failed"))
        }) {
            pod.scheduling
                .node_name
                .as_ref()
                .and_then(|name| positions.get(name))
                .into_iter()
                .for_each(|&index| residents[index].push(pod));
        }
        Self { nodes, residents, version }
    }

    fn each_resident(&self) -> impl Iterator<Item = (&'a Node, &'a Workload)> {
        self.nodes.iter().zip(&self.residents).flat_map(|(node, pods)| pods.iter().map(move |&pod| (node, pod)))
    }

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
                    .filter(|other| namespace(other) == namespace(pod) && selects(spread.selector.as_ref(), other))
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

    /// None for a pod that has its node, or whose spec is not known.
    pub fn place(&self, pod: &Workload) -> Option<Placement> {
        if self.nodes.is_empty() || pod.is_on_a_node() || pod.origin == Origin::Listing {
            return None;
        }
        let candidate = self.candidate(pod);
        let verdicts: Vec<_> = (0..self.nodes.len())
            .map(|node| Verdict {
                node,
                objections: candidate.objections(node),
                preferences: candidate.preferences(node),
            })
            .collect();
        let mut tally = HashMap::<&str, i64>::new();
        verdicts
            .iter()
            .flat_map(|verdict| &verdict.objections)
            .for_each(|objection| *tally.entry(&objection.reason).or_default() += 1);
        let mut reasons: Vec<_> = tally.iter().map(|(reason, count)| format!("{count} {reason}")).collect();
        reasons.sort();
        let fitting = verdicts.iter().filter(|verdict| verdict.objections.is_empty()).count();
        let summary = format!(
            "{fitting}/{} nodes are available{}{}.",
            self.nodes.len(),
            if reasons.is_empty() { "" } else { ": " },
            reasons.join(", ")
        );
        Some(Placement { verdicts, summary, unchecked: self.unchecked(pod) })
    }

    fn unchecked(&self, pod: &Workload) -> Vec<&'static str> {
        let (wants, lacks) = (&pod.scheduling, |test: fn(&Node) -> bool| self.nodes.iter().any(test));
        let has_residents = self.each_resident().next().is_some();
        let gaps = [
            (lacks(|node| node.labels.is_none()), "node labels"),
            (lacks(|node| node.taints.is_none()), "taints"),
            (lacks(|node| node.allocatable.is_none()), "room for its requests"),
            (
                lacks(|node| node.allocatable.is_some() && node.requested.is_none()),
                if has_residents {
                    "the requests of pods that are not in the text"
                } else {
                    "what other pods already request"
                },
            ),
            (!has_residents && (!wants.pod_terms.is_empty() || !wants.spread.is_empty()), "where other pods run"),
            (wants.pod_terms.iter().any(|term| term.namespaces.is_none()), "namespace selectors"),
            (pod.is_only_described(), "its affinity, which `describe` omits"),
            (wants.has_claims, "its volumes"),
        ];
        gaps.into_iter().filter(|&(is_gap, _)| is_gap).map(|(_, what)| what).collect()
    }
}

impl Candidate<'_, '_> {
    /// The first filter that fails; only the one for resources can give several reasons.
    pub fn objections(&self, index: usize) -> Vec<Objection> {
        let (node, wants) = (&self.cluster.nodes[index], &self.pod.scheduling);
        let cordon = Taint {
            key: "node.kubernetes.io/unschedulable".to_owned(),
            value: String::new(),
            effect: "NoSchedule".to_owned(),
        };
        let is_cordoned = node.is_cordoned && !wants.tolerations.iter().any(|toleration| toleration.tolerates(&cordon));
        let taken_port = || {
            wants.host_ports.iter().find(|port| {
                self.cluster.residents[index].iter().any(|other| other.scheduling.host_ports.contains(port))
            })
        };
        objection("node(s) were unschedulable", "It is cordoned.".to_owned())
            .filter(|_| is_cordoned)
            .or_else(|| {
                objection(
                    "node(s) didn't match the requested node name",
                    format!("The pod names {}.", quoted(wants.node_name.as_ref().filter(|&name| *name != node.name)?)),
                )
            })
            .or_else(|| self.taints(node))
            .or_else(|| objection("node(s) didn't match Pod's node affinity/selector", label_mismatch(wants, node)?))
            .or_else(|| {
                objection(
                    "node(s) didn't have free ports for the requested pod ports",
                    format!("Host port {} is taken.", taken_port()?),
                )
            })
            .or_else(|| self.room(index))
            .or_else(|| self.evenness(node))
            .or_else(|| self.company(node))
            .unwrap_or_default()
    }

    fn taints(&self, node: &Node) -> Option<Vec<Objection>> {
        let Taint { key, value, effect } = untolerated(&self.pod.scheduling, node, false)?;
        let which = if self.cluster.version.has(Behaviour::TaintsUnnamed) {
            "(s)".to_owned()
        } else {
            format!(" {{{key}: {value}}}")
        };
        objection(
            &format!("node(s) had untolerated taint{which}"),
            format!(
                "The pod does not tolerate {}.",
                quoted(&format!("{key}{}{value}:{effect}", if value.is_empty() { "" } else { "=" }))
            ),
        )
    }

    fn room(&self, index: usize) -> Option<Vec<Objection>> {
        let (node, residents) = (&self.cluster.nodes[index], &self.cluster.residents[index]);
        let allocatable = node.allocatable.as_ref()?;
        let free = |resource: &str| {
            let by_pods: i128 = residents
                .iter()
                .map(|other| {
                    if resource == "pods" {
                        1000
                    } else {
                        other.scheduling.requests.get(resource).copied().unwrap_or(0)
                    }
                })
                .sum();
            allocatable.get(resource).unwrap_or(&0)
                - node
                    .requested
                    .as_ref()
                    .and_then(|requested| requested.get(resource))
                    .map_or(by_pods, |&stated| stated.max(by_pods))
        };
        let full = (allocatable.contains_key("pods") && free("pods") < 1000).then(|| Objection {
            reason: "Too many pods".to_owned(),
            detail: "It is at its limit of pods.".to_owned(),
        });
        let short =
            self.pod.scheduling.requests.iter().filter(|&(resource, &needed)| needed > free(resource).max(0)).map(
                |(resource, &needed)| Objection {
                    reason: format!("Insufficient {resource}"),
                    detail: format!(
                        "The pod requests {} of {}, and {} is free.",
                        amount(resource, needed),
                        quoted(resource),
                        amount(resource, free(resource).max(0))
                    ),
                },
            );
        Some(full.into_iter().chain(short).collect::<Vec<_>>()).filter(|objections| !objections.is_empty())
    }

    fn skew(&self, spread: &Spread, counts: &HashMap<&str, i64>, node: &Node) -> Option<i64> {
        let fewest = counts.values().min().copied().filter(|_| counts.len() as i64 >= spread.min_domains).unwrap_or(0);
        Some(
            counts.get(node.label(&spread.topology_key)?.as_str()).unwrap_or(&0)
                + i64::from(selects(spread.selector.as_ref(), self.pod))
                - fewest,
        )
    }

    fn evenness(&self, node: &Node) -> Option<Vec<Objection>> {
        const REASON: &str = "node(s) didn't match pod topology spread constraints";
        self.pod
            .scheduling
            .spread
            .iter()
            .zip(&self.spread)
            .filter(|(spread, _)| spread.is_required && node.labels.is_some())
            .find_map(|(spread, counts)| {
                let key = quoted(&spread.topology_key);
                match self.skew(spread, counts, node) {
                    None => objection(
                        &format!("{REASON} (missing required label)"),
                        format!("It has no label {key} to spread by."),
                    ),
                    Some(skew) => objection(
                        REASON,
                        format!(
                            "A pod here makes the skew over {key} {skew}, and the most allowed is {}.",
                            spread.max_skew
                        ),
                    )
                    .filter(|_| skew > spread.max_skew),
                }
            })
    }

    fn terms(&self, node: &Node) -> impl Iterator<Item = (&PodTerm, bool)> {
        self.pod.scheduling.pod_terms.iter().zip(&self.near).map(|(term, near)| {
            (term, node.label(&term.topology_key).is_some_and(|domain| near.contains(&domain.as_str())))
        })
    }

    fn company(&self, node: &Node) -> Option<Vec<Objection>> {
        node.labels.as_ref()?;
        let required = |is_anti| self.terms(node).filter(move |(term, _)| term.is_required && term.is_anti == is_anti);
        // The first of a group that must stay together has nobody to join.
        let is_first = self
            .pod
            .scheduling
            .pod_terms
            .iter()
            .zip(&self.near)
            .filter(|(term, _)| term.is_required && !term.is_anti)
            .all(|(term, near)| near.is_empty() && concerns(term, self.pod, self.pod));
        let lonely = required(false)
            .find(|&(term, is_near)| !(is_near || (is_first && node.label(&term.topology_key).is_some())));
        let closed = || self.closed.iter().find(|&&(key, domain)| node.label(key).is_some_and(|own| own == domain));
        lonely
            .and_then(|(term, _)| {
                objection(
                    "node(s) didn't match pod affinity rules",
                    format!("No pod that it must be near shares its {}.", quoted(&term.topology_key)),
                )
            })
            .or_else(|| {
                objection(
                    "node(s) didn't match pod anti-affinity rules",
                    format!(
                        "A pod that it must avoid shares its {}.",
                        quoted(&required(true).find(|&(_, is_near)| is_near)?.0.topology_key)
                    ),
                )
            })
            .or_else(|| {
                objection(
                    "node(s) didn't satisfy existing pods anti-affinity rules",
                    format!("A pod that shares its {} will not have this one near it.", quoted(closed()?.0)),
                )
            })
    }

    /// What makes the scheduler like a node more or less. None of it rules a node out.
    fn preferences(&self, index: usize) -> Vec<String> {
        let (node, wants) = (&self.cluster.nodes[index], &self.pod.scheduling);
        let liked = wants
            .preferred_nodes
            .iter()
            .filter(|term| node.labels.is_some() && unmet(term, node).is_none())
            .filter_map(|term| Some(format!("Preferred for {}.", describe(term.first()?))));
        let company = self.terms(node).filter(|&(term, is_near)| !term.is_required && is_near).map(|(term, _)| {
            format!(
                "{} a matching pod shares its {}.",
                if term.is_anti { "Less preferred:" } else { "Preferred:" },
                quoted(&term.topology_key)
            )
        });
        let uneven = wants.spread.iter().zip(&self.spread).filter(|(spread, counts)| {
            !spread.is_required && self.skew(spread, counts, node).is_some_and(|skew| skew > spread.max_skew)
        });
        let tainted = untolerated(wants, node, true)
            .map(|taint| format!("Less preferred: it has the taint {}.", quoted(&taint.key)));
        liked
            .chain(company)
            .chain(uneven.map(|(spread, _)| {
                format!("Less preferred: it makes the spread over {} uneven.", quoted(&spread.topology_key))
            }))
            .chain(tainted)
            .collect()
    }
}
