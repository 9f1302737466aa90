//! Writes workloads out again with only what their figures need. It starts from the model, not
//! from the text, so nothing can slip through that the model does not hold.

use serde_json::{Map, Value, json};

use super::surroundings;
use crate::input::Reading;
use crate::model::{
    Amount, Container, Controller, Field, HandlerKind, Hook, Origin, Port, Probe, Role, Setting, Source, Strategy,
    Workload,
};

/// A status needs a pod, and its events need that pod's name.
const NAMELESS: &str = "pod";
const UNKNOWN: &str = "${UNKNOWN}";

pub fn essentials(reading: &Reading) -> String {
    let has_nodes = !reading.nodes.is_empty();
    let as_yaml = |object| serde_yaml::to_string(&without_blanks(object)).ok();
    let mut documents = Vec::new();
    for (index, pod) in reading.workloads.iter().enumerate() {
        documents.extend(objects(pod, index, has_nodes).into_iter().filter_map(as_yaml));
    }
    documents.extend(reading.nodes.iter().map(surroundings::node).filter_map(as_yaml));
    let rows: Vec<_> = reading
        .workloads
        .iter()
        .flat_map(|pod| surroundings::rows(pod, pod.name.as_deref().unwrap_or(NAMELESS)))
        .collect();
    documents.extend((!rows.is_empty()).then(|| rows.join("\n") + "\n"));
    documents.join("---\n")
}

/// Drops nulls, and the lists and mappings that are then empty; a probe counts even when empty.
fn without_blanks(value: Value) -> Value {
    let is_blank = |key: &str, value: &Value| {
        value.is_null() || (!key.ends_with("Probe") && (*value == json!([]) || *value == json!({})))
    };
    match value {
        Value::Object(fields) => fields
            .into_iter()
            .map(|(key, value)| (key, without_blanks(value)))
            .filter(|(key, value)| !is_blank(key, value))
            .collect::<Map<_, _>>()
            .into(),
        Value::Array(items) => items.into_iter().map(without_blanks).collect(),
        other => other,
    }
}

fn setting(setting: Setting) -> Value {
    match setting.source {
        Source::Default => Value::Null,
        Source::Written => setting.value.into(),
        Source::Unknown => UNKNOWN.into(),
    }
}

fn port(port: &Port) -> Value {
    match port {
        Port::Number(number) => (*number).into(),
        Port::Name(name) => name.as_str().into(),
        Port::Unknown => UNKNOWN.into(),
    }
}

fn objects(pod: &Workload, index: usize, has_nodes: bool) -> Vec<Value> {
    if pod.origin == Origin::Listing {
        return Vec::new();
    }
    let is_whole = pod.origin == Origin::Manifest
        || (pod.origin == Origin::Describe && pod.containers.iter().any(|container| container.names_all_ports));
    let of_role = |is_app: bool| {
        pod.containers
            .iter()
            .filter(move |each| (each.role == Role::App) == is_app)
            .map(|each| container(each, is_whole))
            .collect::<Value>()
    };
    let mut spec = json!({
        "terminationGracePeriodSeconds": setting(pod.grace),
        "restartPolicy": (pod.restart_policy != Default::default()).then(|| pod.restart_policy.name()),
        "readinessGates": pod.readiness_gates.iter().map(|gate| json!({"conditionType": gate})).collect::<Value>(),
        "initContainers": of_role(false),
        "containers": of_role(true),
    });
    for (key, value) in surroundings::scheduling(&pod.scheduling, has_nodes).as_object().into_iter().flatten() {
        spec[key] = value.clone();
    }
    if let Some(first) = spec["containers"].get_mut(0).filter(|_| has_nodes) {
        first["ports"]
            .as_array_mut()
            .into_iter()
            .for_each(|ports| ports.extend(pod.scheduling.host_ports.iter().map(|port| json!({"hostPort": port}))));
    }
    // Real labels matter only to placement.
    let labels = if has_nodes { json!(pod.labels) } else { json!({"app": format!("w{index}")}) };
    let metadata = json!({"name": pod.name, "namespace": pod.namespace});
    let template = json!({"metadata": {"labels": labels}, "spec": spec});
    let object = match (pod.kind.as_deref(), &pod.controller) {
        (kind, _) if kind == Some("Pod") || (kind.is_none() && pod.status.is_some()) => {
            let is_deleting = pod.status.as_ref().is_some_and(|status| status.is_deleting);
            let name = pod.name.as_deref().or(pod.status.as_ref().map(|_| NAMELESS));
            let metadata = json!({"name": name, "namespace": pod.namespace, "labels": labels, "deletionTimestamp": is_deleting.then_some("not-shared"), "ownerReferences": pod.owner.as_ref().map(|kind| json!([{"kind": kind}]))});
            json!({"kind": "Pod", "metadata": metadata, "spec": spec, "status": surroundings::status(pod)})
        }
        (None, _) if pod.name.is_none() => return vec![spec],
        (None, _) => return vec![json!({ pod.name.as_deref().unwrap_or_default(): spec })],
        (Some("CronJob"), _) => {
            json!({"kind": "CronJob", "metadata": metadata, "spec": {"jobTemplate": {"spec": {"template": template}}}})
        }
        (Some("PodTemplate"), _) => json!({"kind": "PodTemplate", "metadata": metadata, "template": template}),
        (Some(kind), controller) => {
            let mut spec = controller.as_ref().map_or(json!({}), rollout);
            (spec["selector"], spec["template"]) = (json!({"matchLabels": labels}), template);
            let is_built_in = controller.is_some() || matches!(kind, "Job" | "ReplicaSet" | "ReplicationController");
            let nodes = controller.as_ref().filter(|_| kind == "DaemonSet").and_then(|controller| controller.replicas);
            json!({"apiVersion": (!is_built_in).then_some("example.com/v1"), "kind": kind, "metadata": metadata, "spec": spec, "status": {"desiredNumberScheduled": nodes}})
        }
    };
    let service = |name: &str, fields: (&str, Value)| json!({"kind": "Service", "metadata": {"name": name}, "spec": {"selector": labels, fields.0: fields.1}});
    let serving = (!pod.served_on.is_empty()).then(|| {
        service("traffic", ("ports", pod.served_on.iter().map(|target| json!({"targetPort": port(target)})).collect()))
    });
    let publishing =
        pod.published_unready_by.as_ref().map(|name| service(name, ("publishNotReadyAddresses", true.into())));
    [Some(object), serving, publishing].into_iter().flatten().collect()
}

fn rollout(controller: &Controller) -> Value {
    let amount = |amount| match amount {
        Amount::Pods(pods) => json!(pods),
        Amount::Percent(percent) => json!(format!("{percent}%")),
    };
    let rolling = |surge, unavailable| json!({"rollingUpdate": {"maxSurge": amount(surge), "maxUnavailable": amount(unavailable)}});
    let mut spec = match controller.strategy {
        Strategy::Rolling { surge, unavailable } => json!({"strategy": rolling(surge, unavailable)}),
        Strategy::Recreate => json!({"strategy": {"type": "Recreate"}}),
        Strategy::StatefulSet { partition, parallel } => {
            json!({"podManagementPolicy": parallel.then_some("Parallel"), "updateStrategy": {"rollingUpdate": {"partition": partition}}})
        }
        Strategy::DaemonSet { surge, unavailable } => json!({"updateStrategy": rolling(surge, unavailable)}),
        Strategy::OnDelete => json!({"updateStrategy": {"type": "OnDelete"}}),
    };
    if !matches!(controller.strategy, Strategy::DaemonSet { .. }) {
        spec["replicas"] = controller.replicas.into();
    }
    spec["minReadySeconds"] = if controller.unknown {
        UNKNOWN.into()
    } else {
        Some(controller.min_ready.value).filter(|&seconds| seconds > 0).into()
    };
    spec["progressDeadlineSeconds"] = controller.deadline.map(setting).into();
    spec
}

fn container(container: &Container, is_whole: bool) -> Value {
    let mut ports: Vec<Value> = Vec::new();
    for each in &container.ports {
        match (each, ports.last_mut()) {
            (Port::Name(name), Some(last)) if last.get("name").is_none() => last["name"] = name.as_str().into(),
            (Port::Name(name), _) => ports.push(json!({"name": name})),
            _ => ports.push(json!({"containerPort": port(each)})),
        }
    }
    // Where the text did not hold every port name, none may be missed here either.
    ports.extend((is_whole && !container.names_all_ports).then(|| json!({"name": UNKNOWN})));
    let mut fields = json!({
        "name": container.name.as_deref().unwrap_or("app"),
        "image": is_whole.then_some("not-shared"),
        "restartPolicy": container.restart_policy.map(|policy| policy.name()),
        "ports": ports,
        "lifecycle": {"postStart": container.post_start.map(hook), "preStop": container.pre_stop.map(hook)},
    });
    if container.name.is_none() && container.has_probes() && container.observed.is_none() {
        fields["name"] = Value::Null;
    }
    for each in container.all_probes() {
        fields[each.kind.key()] = probe(each, container);
    }
    fields
}

fn hook(hook: Hook) -> Value {
    let seconds = hook.length.min.as_secs();
    match (hook.is_sleep_action, hook.length.is_bounded()) {
        (true, true) => json!({"sleep": {"seconds": seconds as i64}}),
        (_, true) => json!({"exec": {"command": ["sleep", seconds.to_string()]}}),
        (_, false) => json!({"exec": {"command": ["sh", "-c", format!("sleep {seconds}; not-shared")]}}),
    }
}

fn probe(probe: &Probe, container: &Container) -> Value {
    let handler = probe.handler.as_ref().map(|handler| {
        // Probes that make the same check still do, and others still do not.
        let first_alike = container.all_probes().position(|other| other.handler.as_ref().is_some_and(|other| other.target == handler.target));
        let stand_in = format!("not-shared-{}", first_alike.unwrap_or(0) + 1);
        let fields = match handler.kind {
            HandlerKind::Exec => json!({"command": [stand_in]}),
            HandlerKind::Http => json!({"path": handler.target.split_once('?').map_or(handler.target.clone(), |(path, _)| format!("{path}?{stand_in}")), "port": port(&handler.port)}),
            HandlerKind::Tcp => json!({"port": port(&handler.port)}),
            HandlerKind::Grpc => json!({"port": port(&handler.port), "service": (!handler.target.is_empty()).then_some(stand_in)}),
        };
        (handler.kind.key(), fields)
    });
    let timing = Field::ALL.map(|field| (field.key(), setting(probe.setting(field))));
    handler
        .into_iter()
        .chain(timing)
        .chain([("terminationGracePeriodSeconds", probe.grace.map(setting).into())])
        .collect()
}
