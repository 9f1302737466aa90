//! Joins what several commands said about one pod: its description, its row, its events, its manifest.

use std::collections::HashMap;

use super::Reading;
use crate::model::{Container, Event, Listed, Origin, Span, Status, Workload};

#[derive(Debug)]
pub enum Seen {
    Event(Event),
    Row(Listed),
    /// An event of something that is not a pod.
    Other,
}

#[derive(Debug)]
pub struct Sighting {
    pub name: Option<String>,
    pub namespace: Option<String>,
    pub seen: Seen,
}

fn is_pod(workload: &Workload) -> bool {
    workload.kind.as_deref() == Some("Pod")
}

fn agree(first: &Option<String>, second: &Option<String>) -> bool {
    first.is_none() || second.is_none() || first == second
}

/// `Successfully assigned NAMESPACE/NAME to NODE` names the pod of events that do not.
fn assigned_name(sighting: &Sighting) -> Option<(Option<String>, Option<String>)> {
    let Seen::Event(event) = &sighting.seen else { return None };
    let pod = event.message.strip_prefix("Successfully assigned ")?.split(' ').next()?;
    let (namespace, name) =
        pod.split_once('/').map_or((None, pod), |(namespace, name)| (Some(namespace.to_owned()), name));
    Some((Some(name.to_owned()), namespace))
}

impl Reading {
    pub(super) fn join_sightings(&mut self) {
        let sightings = std::mem::take(&mut self.sightings);
        let mut by_name = HashMap::<String, Vec<usize>>::new();
        for (index, workload) in self.workloads.iter().enumerate() {
            by_name.entry(workload.name.clone().unwrap_or_default()).or_default().push(index);
        }
        let only_spec = Some(0).filter(|_| self.workloads.len() == 1);
        let mut rows = sightings.iter().filter(|sighting| matches!(sighting.seen, Seen::Row(_)));
        let only_row =
            rows.next().filter(|_| rows.next().is_none()).map(|row| (row.name.clone(), row.namespace.clone()));
        let assumed = sightings
            .iter()
            .filter(|sighting| sighting.name.is_none())
            .find_map(assigned_name)
            .or(only_row)
            .unwrap_or_default();
        let mut nameless = only_spec.filter(|&only| {
            assumed.0.is_none() || self.workloads[only].status.is_some() || self.workloads[only].name.is_none()
        });
        for Sighting { name, namespace, seen } in sightings {
            let span = match &seen {
                Seen::Event(event) => event.span,
                Seen::Row(row) => row.span,
                Seen::Other => {
                    self.skip("event of another object");
                    continue;
                }
            };
            let is_nameless = name.is_none() || name == assumed.0;
            let (name, namespace) = if name.is_none() { assumed.clone() } else { (name, namespace) };
            let known = by_name.get(name.as_deref().unwrap_or_default()).into_iter().flatten().copied();
            let known = known
                .filter(|&index| is_pod(&self.workloads[index]) && agree(&self.workloads[index].namespace, &namespace))
                .max_by_key(|&index| self.workloads[index].status.is_some());
            let index = nameless.filter(|_| is_nameless).or(known).unwrap_or_else(|| {
                by_name.entry(name.clone().unwrap_or_default()).or_default().push(self.workloads.len());
                self.list_pod(name, namespace, span)
            });
            nameless = nameless.or(is_nameless.then_some(index));
            let Some(workload) = self.workloads.get_mut(index) else { return };
            let status = workload.status.get_or_insert_with(|| Status { span, ..Status::default() });
            match seen {
                Seen::Event(event) => status.events.push(event),
                // In `get pods -w`, the row before a back-off says what caused it.
                Seen::Row(row)
                    if row.status == "CrashLoopBackOff"
                        && status.listed.as_ref().is_some_and(|last| last.status == "OOMKilled") => {}
                Seen::Row(row) => status.listed = Some(row),
                Seen::Other => {}
            }
        }
        for index in 0..self.workloads.len() {
            if let Some(manifest) = self.manifest_of(&self.workloads[index], &by_name).cloned() {
                complete(&mut self.workloads[index], manifest);
            }
        }
    }

    fn list_pod(&mut self, name: Option<String>, namespace: Option<String>, span: Span) -> usize {
        let (index, containers) = (self.workloads.len(), vec![Container { span, ..Container::default() }]);
        self.add(
            Workload {
                kind: Some("Pod".to_owned()),
                name,
                namespace,
                containers,
                ..Workload::new(Origin::Listing, span)
            },
            self.findings.len(),
        );
        index
    }

    /// A pod's name is its controller's, with up to two parts added.
    fn manifest_of(&self, pod: &Workload, by_name: &HashMap<String, Vec<usize>>) -> Option<&Workload> {
        let name = pod
            .name
            .as_deref()
            .filter(|_| pod.status.is_some() && matches!(pod.origin, Origin::Describe | Origin::Listing))?;
        let names = std::iter::successors(Some(name), |name| Some(name.rsplit_once('-')?.0)).take(3);
        let candidates = names.filter_map(|name| by_name.get(name)).flatten().map(|&index| &self.workloads[index]);
        let has_spec =
            |other: &&Workload| matches!(other.origin, Origin::Manifest | Origin::Fragment) && other.status.is_none();
        candidates
            .filter(has_spec)
            .find(|other| agree(&other.namespace, &pod.namespace) && (!is_pod(other) || other.name == pod.name))
    }
}

/// Fills in from the manifest what kubectl's output leaves out.
fn complete(pod: &mut Workload, manifest: Workload) {
    if pod.origin == Origin::Listing {
        (pod.containers, pod.origin, pod.labels) = (manifest.containers.clone(), Origin::Describe, manifest.labels);
    }
    for container in &mut pod.containers {
        if let Some(written) = manifest.containers.iter().find(|written| written.name == container.name) {
            (container.pre_stop, container.post_start, container.role, container.restart_policy) =
                (written.pre_stop, written.post_start, written.role, written.restart_policy);
            for (probe, written) in container.probes.iter_mut().zip(&written.probes) {
                probe.iter_mut().for_each(|probe| probe.grace = written.as_ref().and_then(|written| written.grace));
            }
        }
    }
    let node_name = pod.scheduling.node_name.take();
    pod.scheduling = crate::model::Scheduling { node_name, ..manifest.scheduling };
    (pod.grace, pod.restart_policy, pod.has_manifest_beside) = (manifest.grace, manifest.restart_policy, true);
    pod.job = manifest.job;
    pod.owner = pod.owner.take().or(manifest.kind.filter(|kind| kind != "Pod"));
}
