//! What sends traffic to a Service, and with which health check.

use super::index::{Index, Object};
use super::settings::{ALB, ALB_CHECK, AWS_GATE, GKE_CHECK, NGINX, NLB, NLB_CHECK};
use crate::input::around::Kind;
use crate::input::document::Item;
use crate::model::{Field, HandlerKind, Mesh, MeshKind, Path, PathKind, ProbeKind, Setting, Source, Workload};

/// One Service of one workload.
struct Backend<'i, 'a> {
    index: &'i Index<'a>,
    pod: &'a Workload,
    service: &'a Object<'a>,
}

pub fn slowest<'a>(
    index: &Index<'a>,
    pod: &'a Workload,
    services: &[&'a Object<'a>],
    namespace: Option<Item<'a>>,
    mesh: Option<Mesh>,
) -> Option<Path> {
    let backends = || services.iter().map(|service| Backend { index, pod, service });
    let in_mesh = mesh.filter(|_| !pod.is_batch()).map(|mesh| {
        let mut path = Path::of(PathKind::Mesh, Some(mesh.span));
        let usual = if mesh.kind == MeshKind::Istio { path.tries } else { 1 };
        path.tries = backends().filter_map(|backend| backend.mesh_tries()).min().unwrap_or(usual);
        path
    });
    let paths = in_mesh.into_iter().chain(backends().flat_map(|backend| backend.paths()));
    let mut path = paths.max_by_key(|path| path.kind.usual_lag())?;
    let gate = namespace.and_then(|metadata| metadata.at(&["labels", AWS_GATE]));
    path.is_gated |= path.kind.is_cloud() && gate.and_then(Item::text) == Some("enabled");
    Some(path)
}

fn new_path(kind: PathKind, by: &Object<'_>) -> Path {
    Path::of(kind, Some(by.item.get("kind").unwrap_or(by.item).span()))
}

/// Annotations are strings, so a number may be quoted.
fn whole(item: Item<'_>) -> Option<i64> {
    item.text()?.trim().parse::<u32>().ok().map(i64::from)
}

fn set_check<'a>(path: &mut Path, keys: [&str; 4], get: impl Fn(&str) -> Option<Item<'a>>) {
    let Some(check) = &mut path.check else { return };
    for (field, item) in Path::CHECK_FIELDS.into_iter().zip(keys).filter_map(|(field, key)| Some((field, get(key)?))) {
        match whole(item).filter(|&value| value > 0) {
            Some(value) => check.write(field, value, item.span()),
            None => check.leave_unknown(field, Some(item.span())),
        }
    }
}

fn written(value: i64, item: Item<'_>) -> Setting {
    Setting { value, source: Source::Written, span: Some(item.span()) }
}

/// A target group of pods' addresses.
fn aws<'a>(kind: PathKind, by: &Object<'a>, get: impl Fn(&str) -> Option<Item<'a>>) -> Path {
    let mut path = new_path(kind, by);
    set_check(&mut path, if kind == PathKind::Alb { ALB_CHECK } else { NLB_CHECK }, &get);
    let protocol = get("healthcheck-protocol").and_then(Item::text).unwrap_or_default();
    if protocol.to_ascii_uppercase().starts_with("HTTP") {
        path.check.iter_mut().flat_map(|check| &mut check.handler).for_each(|handler| handler.kind = HandlerKind::Http);
    }
    path.drain = get("target-group-attributes").and_then(|attributes| {
        let mut pairs = attributes.text()?.split(',').filter_map(|pair| pair.split_once('='));
        let (_, seconds) = pairs.find(|(key, _)| key.trim() == "deregistration_delay.timeout_seconds")?;
        Some(written(seconds.trim().parse::<u32>().ok()?.into(), attributes))
    });
    path
}

impl<'a> Backend<'_, 'a> {
    fn pointing(&self, kind: Kind) -> impl Iterator<Item = &'a Object<'a>> {
        self.index.all(kind, self.service.name(), self.service.namespace.or(self.pod.namespace.as_deref()))
    }

    fn has_node_ports(&self) -> bool {
        matches!(self.service.text(&["spec", "type"]), Some("NodePort" | "LoadBalancer"))
    }

    fn through_nodes(&self, by: &Object<'_>) -> Path {
        let is_local = self.service.text(&["spec", "externalTrafficPolicy"]) == Some("Local");
        new_path(if is_local { PathKind::NodeLocal } else { PathKind::NodePort }, by)
    }

    fn paths(&self) -> Vec<Path> {
        let routes = self.pointing(Kind::HTTPRoute).chain(self.pointing(Kind::GRPCRoute));
        let bindings = self.pointing(Kind::TargetGroupBinding).map(|binding| {
            // The target group is made elsewhere, so its health check is not in the text.
            let is_ip = binding.text(&["spec", "targetType"]) == Some("ip") || !self.has_node_ports();
            if is_ip { Path { check: None, ..new_path(PathKind::Alb, binding) } } else { self.through_nodes(binding) }
        });
        let ingresses = self.pointing(Kind::Ingress).map(|ingress| self.ingress(ingress));
        self.own().into_iter().chain(ingresses).chain(routes.map(|route| self.route(route))).chain(bindings).collect()
    }

    fn own(&self) -> Option<Path> {
        let service = self.service;
        let get = |key: &str| service.annotation(&format!("{NLB}{key}"));
        let says = |key, value| get(key).and_then(Item::text) == Some(value);
        if service.text(&["spec", "type"]) != Some("LoadBalancer") {
            let neg = service.annotation("cloud.google.com/neg").and_then(Item::text);
            // A standalone NEG belongs to a load balancer that is made elsewhere.
            return neg
                .filter(|neg| neg.contains("exposed_ports"))
                .map(|_| Path { check: None, ..new_path(PathKind::Gke, service) });
        }
        let is_ip = says("nlb-target-type", "ip") || says("type", "nlb-ip");
        Some(if is_ip { aws(PathKind::Nlb, service, get) } else { self.through_nodes(service) })
    }

    fn ingress(&self, ingress: &'a Object<'a>) -> Path {
        let class = ingress.text(&["spec", "ingressClassName"]);
        let class = class.or(ingress.annotation("kubernetes.io/ingress.class").and_then(Item::text));
        let controller = class.and_then(|class| self.index.one(Kind::IngressClass, class, None));
        let class = controller.and_then(|class| class.text(&["spec", "controller"])).or(class).unwrap_or_default();
        let has_annotation = |prefix: &str| {
            let annotations = ingress.item.at(&["metadata", "annotations"]).into_iter().flat_map(Item::own_entries);
            annotations.into_iter().any(|annotation| annotation.key().starts_with(prefix))
        };
        let is = |word: &str, prefix: &str| {
            class.split(|c: char| !c.is_ascii_alphanumeric()).any(|part| part == word) || has_annotation(prefix)
        };
        let neg = self.service.annotation("cloud.google.com/neg");
        if is("alb", ALB) && !class.contains("nginx") {
            let get = |key: &str| {
                self.service.annotation(&format!("{ALB}{key}")).or(ingress.annotation(&format!("{ALB}{key}")))
            };
            // Instance targets need a node port, so without one the controller's default must be `ip`.
            let is_ip = get("target-type").and_then(Item::text) == Some("ip") || !self.has_node_ports();
            if is_ip { aws(PathKind::Alb, ingress, get) } else { self.through_nodes(ingress) }
        } else if is("nginx", NGINX) {
            let get = |key: &str| ingress.annotation(&format!("{NGINX}{key}"));
            let says = |key, value| get(key).and_then(Item::text) == Some(value);
            let path = new_path(PathKind::Nginx, ingress);
            let tries =
                get("proxy-next-upstream-tries").and_then(whole).filter(|&tries| tries > 0).unwrap_or(path.tries);
            Path {
                tries: if says("proxy-next-upstream", "off") || says("service-upstream", "true") { 1 } else { tries },
                ..path
            }
        } else if is("gce", "networking.gke.io/")
            || has_annotation("kubernetes.io/ingress.global-static-ip")
            || (class.is_empty() && neg.is_some())
        {
            let is_neg = neg.and_then(Item::text).map_or(!self.has_node_ports(), |neg| neg.contains("true"));
            if is_neg { self.gke_ingress(ingress) } else { self.through_nodes(ingress) }
        } else {
            new_path(PathKind::Gateway, ingress)
        }
    }

    fn gke_ingress(&self, ingress: &Object<'_>) -> Path {
        let mut path = new_path(PathKind::Gke, ingress);
        let mut readiness = self
            .pod
            .containers
            .iter()
            .filter(|container| !container.ports.is_empty())
            .filter_map(|container| container.probe(ProbeKind::Readiness));
        if let Some((check, probe)) = path.check.as_mut().zip(readiness.find(|probe| probe.uses(HandlerKind::Http))) {
            // GKE copies these two from the readiness probe, but not its thresholds.
            [Field::Period, Field::Timeout]
                .into_iter()
                .for_each(|field| check.settings[field as usize] = probe.setting(field));
        }
        let names = ["cloud.google.com/backend-config", "beta.cloud.google.com/backend-config"]
            .into_iter()
            .find_map(|key| self.service.annotation(key)?.text());
        // The annotation is JSON, in which the names stand between quotes.
        let config = names
            .unwrap_or_default()
            .split('"')
            .find_map(|name| self.index.one(Kind::BackendConfig, name, self.service.namespace));
        if let Some(config) = config {
            set_check(&mut path, GKE_CHECK, |key| config.item.at(&["spec", "healthCheck", key]));
            path.drain = draining(config.item.get("spec"));
        }
        path
    }

    fn route(&self, route: &'a Object<'a>) -> Path {
        let gateway = route.spec_list("parentRefs").find_map(|parent| {
            self.index.one(Kind::Gateway, parent.text_at("name")?, parent.text_at("namespace").or(route.namespace))
        });
        let class = gateway.and_then(|gateway| gateway.text(&["spec", "gatewayClassName"])).unwrap_or_default();
        let controller =
            self.index.one(Kind::GatewayClass, class, None).and_then(|class| class.text(&["spec", "controllerName"]));
        let (check, policy) =
            (self.pointing(Kind::HealthCheckPolicy).next(), self.pointing(Kind::GCPBackendPolicy).next());
        if controller.unwrap_or(class).contains("alb") {
            return if self.has_node_ports() {
                self.through_nodes(route)
            } else {
                Path { check: None, ..new_path(PathKind::Alb, route) }
            };
        } else if !class.starts_with("gke-") && check.or(policy).is_none() {
            return new_path(PathKind::Gateway, route);
        }
        let mut path = new_path(PathKind::Gke, route);
        if let Some((check, own)) = check.zip(path.check.as_mut()) {
            // A policy has other defaults than a Gateway without one.
            for (field, value) in Path::CHECK_FIELDS.into_iter().zip([5, 5, 2, 2]) {
                own.settings[field as usize] = Setting::default_of(value);
            }
            set_check(&mut path, GKE_CHECK, |key| check.item.at(&["spec", "default", key]));
        }
        Path { drain: draining(policy.and_then(|policy| policy.item.at(&["spec", "default"]))), ..path }
    }

    fn mesh_tries(&self) -> Option<i64> {
        let rules = self.pointing(Kind::VirtualService).flat_map(|routes| routes.spec_list("http"));
        rules.filter_map(|rule| Some(whole(rule.at(&["retries", "attempts"])?)? + 1)).min()
    }
}

fn draining(settings: Option<Item<'_>>) -> Option<Setting> {
    let seconds = settings?.at(&["connectionDraining", "drainingTimeoutSec"])?;
    Some(written(whole(seconds)?, seconds))
}
