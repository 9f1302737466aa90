//! Joins each workload to the objects around it: Services and what leads to them, a mesh, a
//! disruption budget and an autoscaler.

mod index;
mod mesh;
mod paths;
pub mod settings;

use std::collections::HashMap;

use super::Reading;
use super::around::Kind;
use super::document::{Document, Item};
use crate::model::{
    Amount, BudgetLimit, DisruptionBudget, Field, Finding, Mesh, Path, Port, RuleName, Severity, Site, Step, Workload,
};
use index::{Index, Object};

/// What is found for one workload.
struct Found {
    published_unready_by: Option<String>,
    served_on: Vec<Port>,
    path: Option<Path>,
    mesh: Option<Mesh>,
    budget: Option<DisruptionBudget>,
    /// Its minimum, unless a template fills that in.
    autoscaler: Option<Option<i64>>,
}

impl Reading {
    pub(super) fn join_surroundings(&mut self) {
        let object = |(kind, site): &'_ (Kind, Site)| Some((*kind, self.documents[site.document].at(&site.path)?));
        let objects =
            self.around.iter().filter_map(|each| object(each).map(|(kind, item)| Object::new(kind, item, &each.1)));
        let objects: Vec<_> = objects.collect();
        let budgets = self.around.iter().filter_map(object).filter(|&(kind, _)| kind == Kind::PodDisruptionBudget);
        self.findings.extend(budgets.filter_map(|(_, budget)| both_limits(budget)));
        let index = Index::new(&objects);
        let found: Vec<_> = self.workloads.iter().map(|pod| find(&index, pod, &self.documents)).collect();
        let unused: Vec<_> = index.unused().collect();
        unused.into_iter().for_each(|kind| self.skip(kind.into()));
        for (position, (pod, found)) in self.workloads.iter_mut().zip(found).enumerate() {
            if let Some(check) = found.path.as_ref().and_then(|path| path.check.as_ref())
                && let Some(&field) = Field::ALL.iter().find(|&&field| !check.knows(&[field]))
            {
                let message = "Some figures are unknown, because this value of the load balancer's health check is no whole number.";
                let finding = Finding::new(RuleName::UnknownValue, Severity::Warning, check.span_of(field), message);
                self.findings.push(Finding { workload: Some(position), ..finding });
            }
            (pod.published_unready_by, pod.served_on) = (found.published_unready_by, found.served_on);
            (pod.path, pod.disruption_budget) = (found.path.map(Box::new), found.budget.map(Box::new));
            pod.mesh = found.mesh;
            if let Some((controller, least)) = pod.controller.as_mut().zip(found.autoscaler) {
                (controller.replicas, controller.is_autoscaled) = (least.or(controller.replicas), true);
                controller.unknown |= least.is_none();
            }
            if let Some(spec) = pod.mesh.and_then(|_| pod_spec(pod, &self.documents)) {
                mesh::restore_handlers(spec, pod);
            }
        }
        share_budgets(&mut self.workloads);
    }
}

fn pod_spec<'a>(pod: &Workload, documents: &'a [Document]) -> Option<Item<'a>> {
    documents[pod.site.as_ref()?.document].at(&pod.site.as_ref()?.path)
}

/// What holds the pod's spec, so many levels up.
fn above<'a>(pod: &Workload, documents: &'a [Document], levels: usize) -> Option<Item<'a>> {
    let site = pod.site.as_ref()?;
    documents[site.document].at(&site.path[..site.path.len().checked_sub(levels)?])
}

fn find<'a>(index: &Index<'a>, pod: &'a Workload, documents: &'a [Document]) -> Found {
    let publishes_unready = |service: &&Object<'_>| {
        service.item.get("spec").and_then(|spec| spec.flag("publishNotReadyAddresses")) == Some(true)
    };
    let (unready, services): (Vec<_>, Vec<_>) =
        index.selecting(Kind::Service, pod).into_iter().partition(publishes_unready);
    let namespace = pod.namespace.as_deref().and_then(|name| index.one(Kind::Namespace, name, None));
    let namespace = namespace.and_then(|namespace| namespace.item.get("metadata"));
    let mesh = mesh::of(pod, above(pod, documents, 1), namespace);
    // An autoscaler raises a lower count at once, unless that is zero.
    let decides = |least: &Option<i64>| {
        let is_below = |written: Item<'_>| written.integer().is_some_and(|count| count > 0 && Some(count) < *least);
        above(pod, documents, 2).is_some_and(|spec| spec.get("replicas").is_none_or(is_below))
    };
    Found {
        published_unready_by: unready.first().map(|service| service.name().to_owned()),
        served_on: services.iter().flat_map(|service| target_ports(service)).collect(),
        path: paths::slowest(index, pod, &services, namespace, mesh),
        mesh,
        budget: budget(&index.selecting(Kind::PodDisruptionBudget, pod)),
        autoscaler: autoscaler(index, pod).filter(decides),
    }
}

fn target_ports<'a>(service: &Object<'a>) -> impl Iterator<Item = Port> + use<'a> {
    // A scrape that fails while the pod boots harms nobody.
    let is_for_metrics = |port: &Item<'_>| {
        ["name", "targetPort"].iter().any(|key| port.text_at(key).is_some_and(|name| name.contains("metric")))
    };
    let ports = service.spec_list("ports").filter(move |port| !is_for_metrics(port));
    ports.filter_map(|port| port.text_at("targetPort").or(port.text_at("port"))).map(Port::parse)
}

fn budget(selecting: &[&Object<'_>]) -> Option<DisruptionBudget> {
    let first = selecting.first()?;
    let [least, most] = BudgetLimit::KEYS.map(|key| first.item.at(&["spec", key]));
    let amount = |item: Option<Item<'_>>| Amount::parse(item?.text()?);
    Some(DisruptionBudget {
        name: first.item.get("metadata").and_then(|metadata| metadata.name_at("name")).unwrap_or_default(),
        limit: amount(least).map(BudgetLimit::MinAvailable).or(amount(most).map(BudgetLimit::MaxUnavailable)),
        // The same budget twice, as in two overlays, is one.
        overlaps: selecting.iter().any(|other| other.name() != first.name() && other.namespace == first.namespace),
        others: 0,
        span: least.or(most).unwrap_or(first.item).span(),
        site: Site { document: first.site.document, path: [&first.site.path[..], &[Step::from("spec")]].concat() },
    })
}

fn both_limits(budget: Item<'_>) -> Option<Finding> {
    let [least, most] = BudgetLimit::KEYS.map(|key| budget.at(&["spec", key]).filter(|_| !budget.document.is_template));
    let message = "Kubernetes refuses a disruption budget that has both `minAvailable` and `maxUnavailable`.";
    Some(Finding::new(RuleName::InvalidValue, Severity::Error, least.and(most)?.key_span(), message))
}

/// A budget counts every pod that it selects.
fn share_budgets(workloads: &mut [Workload]) {
    let replicas = |pod: &Workload| pod.controller.as_ref().filter(|_| pod.namesakes == 0)?.replicas;
    let mut totals = HashMap::<_, i64>::new();
    for pod in workloads.iter() {
        if let Some((budget, replicas)) = pod.disruption_budget.as_ref().zip(replicas(pod)) {
            *totals.entry(budget.span).or_default() += replicas;
        }
    }
    for pod in workloads {
        if let Some((own, budget)) = replicas(pod).zip(pod.disruption_budget.as_mut()) {
            budget.others = totals[&budget.span] - own;
        }
    }
}

fn autoscaler<'a>(index: &Index<'a>, pod: &'a Workload) -> Option<Option<i64>> {
    let (name, namespace) = (pod.name.as_deref()?, pod.namespace.as_deref());
    let is_for_it = |scaler: &&Object<'_>| {
        Some(scaler.text(&["spec", "scaleTargetRef", "kind"]).unwrap_or("Deployment")) == pod.kind.as_deref()
    };
    let (scaler, key) = [(Kind::HorizontalPodAutoscaler, "minReplicas"), (Kind::ScaledObject, "minReplicaCount")]
        .into_iter()
        .find_map(|(kind, key)| Some((index.all(kind, name, namespace).find(is_for_it)?, key)))?;
    // A service that is scaled to none has one pod once a request comes.
    Some(scaler.item.at(&["spec", key]).map_or(Some(1), |least| Some(least.integer()?.clamp(1, i32::MAX.into()))))
}
