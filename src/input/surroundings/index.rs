//! The objects around workloads, by the names and labels that lead to them.

use std::cell::Cell;
use std::collections::HashMap;

use crate::input::around::Kind;
use crate::input::document::Item;
use crate::input::objects::{equalities, selector};
use crate::model::{Selector, Site, Workload};

pub struct Object<'a> {
    pub kind: Kind,
    pub item: Item<'a>,
    pub site: &'a Site,
    pub namespace: Option<&'a str>,
    selector: Option<Selector>,
    is_used: Cell<bool>,
}

impl<'a> Object<'a> {
    pub fn new(kind: Kind, item: Item<'a>, site: &'a Site) -> Self {
        let selector = match (kind, item.get("spec")) {
            (Kind::Service, Some(spec)) => Some(equalities(&spec.strings("selector"))).filter(|all| !all.is_empty()),
            (Kind::PodDisruptionBudget, Some(spec)) => spec.get("selector").map(selector),
            _ => None,
        };
        let namespace = item.at(&["metadata", "namespace"]).and_then(Item::text);
        Self { kind, item, site, namespace, selector, is_used: Cell::new(false) }
    }

    pub fn name(&self) -> &'a str {
        self.text(&["metadata", "name"]).unwrap_or_default()
    }

    pub fn text(&self, path: &[&str]) -> Option<&'a str> {
        self.item.at(path)?.text()
    }

    pub fn annotation(&self, key: &str) -> Option<Item<'a>> {
        self.item.at(&["metadata", "annotations", key])
    }

    pub fn spec_list(&self, key: &'static str) -> impl Iterator<Item = Item<'a>> + use<'a> {
        self.item.get("spec").into_iter().flat_map(move |spec| spec.list(key))
    }

    /// The names of what it applies to. For a selector, one label that every pod it selects has.
    fn keys(&self) -> Vec<&str> {
        let named = |path| Vec::from_iter(self.text(path));
        match self.kind {
            Kind::Service | Kind::PodDisruptionBudget => {
                let mut required = self.selector.iter().flatten().filter(|each| each.operator == "In");
                // Of Kubernetes' recommended labels, `name` comes last and is the rarest.
                required.next_back().map_or(vec![""], |label| label.values.iter().map(String::as_str).collect())
            }
            Kind::Ingress => {
                let paths =
                    self.spec_list("rules").filter_map(|rule| rule.at(&["http", "paths"])).flat_map(Item::items);
                let defaults = ["defaultBackend", "backend"].map(|key| self.item.at(&["spec", key]));
                let backends = paths.map(|path| path.get("backend")).chain(defaults).flatten();
                backends
                    .filter_map(|backend| backend.at(&["service", "name"]).or(backend.get("serviceName"))?.text())
                    .collect()
            }
            Kind::HTTPRoute | Kind::GRPCRoute => self
                .spec_list("rules")
                .flat_map(|rule| rule.list("backendRefs"))
                .filter_map(|to| to.text_at("name"))
                .collect(),
            Kind::VirtualService => {
                let routes = self.spec_list("http").flat_map(|rule| rule.list("route"));
                routes.filter_map(|route| route.at(&["destination", "host"])?.text()?.split('.').next()).collect()
            }
            Kind::TargetGroupBinding => named(&["spec", "serviceRef", "name"]),
            Kind::HealthCheckPolicy | Kind::GCPBackendPolicy => named(&["spec", "targetRef", "name"]),
            Kind::HorizontalPodAutoscaler | Kind::ScaledObject => named(&["spec", "scaleTargetRef", "name"]),
            Kind::Namespace | Kind::IngressClass | Kind::Gateway | Kind::GatewayClass | Kind::BackendConfig => {
                vec![self.name()]
            }
        }
    }
}

pub struct Index<'a> {
    objects: &'a [Object<'a>],
    by_key: HashMap<(Kind, &'a str), Vec<&'a Object<'a>>>,
}

impl<'a> Index<'a> {
    /// More add nothing, and a dump of one chart in many namespaces would pair each with each.
    const MOST: usize = 20;

    pub fn new(objects: &'a [Object<'a>]) -> Self {
        let mut by_key = HashMap::<_, Vec<_>>::new();
        for object in objects {
            let mut keys = object.keys();
            keys.sort_unstable();
            keys.dedup();
            keys.into_iter().for_each(|key| by_key.entry((object.kind, key)).or_default().push(object));
        }
        Self { objects, by_key }
    }

    /// An object without a namespace is applied wherever the rest is.
    fn candidates(&self, kind: Kind, key: &'a str, namespace: Option<&str>) -> impl Iterator<Item = &'a Object<'a>> {
        let is_near = move |object: &&Object<'_>| object.namespace.zip(namespace).is_none_or(|(its, ours)| its == ours);
        self.by_key.get(&(kind, key)).into_iter().flatten().copied().filter(is_near)
    }

    /// Those that have this name, or apply to what has it.
    pub fn all(&self, kind: Kind, name: &'a str, namespace: Option<&str>) -> impl Iterator<Item = &'a Object<'a>> {
        self.candidates(kind, name, namespace).take(Self::MOST).inspect(|object| object.is_used.set(true))
    }

    pub fn one(&self, kind: Kind, name: &'a str, namespace: Option<&str>) -> Option<&'a Object<'a>> {
        self.all(kind, name, namespace).next()
    }

    pub fn selecting(&self, kind: Kind, pod: &'a Workload) -> Vec<&'a Object<'a>> {
        let mut keys: Vec<_> = pod.labels.values().map(String::as_str).chain([""]).collect();
        keys.sort_unstable();
        keys.dedup();
        let is_met = |selector: &Selector| selector.iter().all(|each| each.is_met_by(pod.labels.get(&each.key)));
        let candidates = keys.into_iter().flat_map(|key| self.candidates(kind, key, pod.namespace.as_deref()));
        let selecting = candidates.filter(|object| object.selector.as_ref().is_some_and(is_met));
        selecting.take(Self::MOST).inspect(|object| object.is_used.set(true)).collect()
    }

    pub fn unused(&self) -> impl Iterator<Item = Kind> {
        self.objects.iter().filter(|object| !object.is_used.get()).map(|object| object.kind)
    }
}
