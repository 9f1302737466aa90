//! The essentials of a pod's status, and of what decides its node.

use serde_json::Value;

use crate::input::render::{Fields, field, list};
use crate::model::{Event, Labels, Node, PodTerm, Resources, Role, Scheduling, Selector, State, Taint, Time, Workload};

use crate::report::words::container_name;

fn state(state: &State) -> Fields {
    let back_off = state.message.strip_prefix("back-off ").and_then(|rest| rest.split(' ').next());
    let details = field("reason", state.reason.as_str())
        .with("message", back_off.map(|delay| format!("back-off {delay}")))
        .with("exitCode", state.exit_code)
        .with("startedAt", state.started.map(|stamp| stamp.rfc3339()))
        .with("finishedAt", state.finished.map(|stamp| stamp.rfc3339()));
    field(state.phase.key(), details)
}

pub fn status(pod: &Workload) -> Option<Fields> {
    let status = pod.status.as_ref()?;
    let (mut inits, mut apps) = (Vec::new(), Vec::new());
    for container in &pod.containers {
        let Some(seen) = &container.observed else { continue };
        let observed = field("name", container_name(container))
            .with("state", state(&seen.state))
            .with("lastState", seen.last.as_ref().map(state))
            .with("ready", seen.is_ready)
            .with("restartCount", seen.restarts);
        if container.role == Role::App { &mut apps } else { &mut inits }.push(observed);
    }
    let conditions = list(&status.conditions, |each| {
        field("type", each.kind.as_str())
            .with("status", each.holds)
            .with("message", (each.kind == "PodScheduled").then_some(each.message.as_str()))
    });
    let fields = field("phase", status.phase.as_str())
        .with("reason", Some(status.reason.as_str()).filter(|reason| !reason.is_empty()))
        .with("conditions", conditions)
        .with("initContainerStatuses", inits)
        .with("containerStatuses", apps);
    Some(fields)
}

/// An event's message can quote a command's output or an address, so only what names its kind is kept.
fn gist(event: &Event) -> String {
    const PHRASES: [&str; 10] = [
        "Startup probe failed",
        "Liveness probe failed",
        "Readiness probe failed",
        "probe errored",
        "is unhealthy",
        "Failed to pull image",
        "ErrImagePull",
        "ImagePullBackOff",
        "Back-off pulling",
        "Back-off restarting",
    ];
    let timeout = if event.is_timeout() { ": timeout" } else { "" };
    match PHRASES.into_iter().find(|phrase| event.message.contains(phrase)) {
        Some(phrase) => format!("{phrase}{timeout}"),
        None if event.reason == "FailedScheduling" || event.message.ends_with("probe, will be restarted") => {
            event.message.replace(char::is_control, " ")
        }
        None if event.message.starts_with("Error:") => "Error:".to_owned(),
        None => String::new(),
    }
}

/// Its row of `get pods` and its events, as kubectl prints them.
pub fn rows(pod: &Workload, name: &str) -> String {
    let mut rows = String::new();
    let Some(status) = &pod.status else { return rows };
    let word = |text: &str| text.replace(|c: char| c.is_whitespace() || c.is_control(), "_");
    let (namespace, name) = (word(pod.namespace.as_deref().unwrap_or_default()), word(name));
    let age = |age: Option<Time>| age.map_or("<unknown>".to_owned(), |age| format!("{}s", age.as_secs()));
    let mut add = |row: String| rows.extend([row.trim(), "\n"]);
    if let Some(row) = &status.listed {
        add(format!(
            "{namespace} {name} {}/1 {} {} {}",
            u8::from(row.is_ready),
            row.status,
            row.restarts,
            age(row.age)
        ));
    }
    for event in &status.events {
        add(format!(
            "{namespace} {} (x{} over <unknown>) {} {} pod/{name} {}",
            age(event.age),
            event.count,
            if event.is_warning { "Warning" } else { "Normal" },
            word(&event.reason),
            gist(event)
        ));
    }
    rows
}

pub fn labels(labels: &Labels) -> Fields {
    labels.iter().fold(Fields::default(), |fields, (key, value)| fields.with(key, value.as_str()))
}

fn amounts(resources: &Resources) -> Fields {
    resources.iter().fold(Fields::default(), |fields, (name, thousandths)| fields.with(name, format!("{thousandths}m")))
}

fn selector(selector: &Selector) -> Fields {
    let expressions = list(selector, |each| {
        field("key", each.key.as_str()).with("operator", each.operator.as_str()).with("values", each.values.clone())
    });
    // The empty string keeps an empty selector, which matches everything, from being dropped.
    field("matchExpressions", expressions).with("matchLabels", selector.is_empty().then_some(""))
}

fn taint(taint: &Taint) -> Fields {
    field("key", taint.key.as_str()).with("value", taint.value.as_str()).with("effect", taint.effect.as_str())
}

/// Adds the keys of a pod spec that choose its node. Without nodes only the tolerations matter.
pub fn with_scheduling(spec: Fields, wants: &Scheduling, has_nodes: bool) -> Fields {
    let mut tolerations = Vec::new();
    for each in &wants.tolerations {
        if has_nodes || ["", Taint::UNREACHABLE].contains(&each.taint.key.as_str()) {
            let toleration = taint(&each.taint).with("operator", each.any_value.then_some("Exists"));
            tolerations.push(toleration.with("tolerationSeconds", each.seconds));
        }
    }
    let claims = wants.has_claims.then(|| vec![field("persistentVolumeClaim", field("claimName", "not-shared"))]);
    let spec = spec
        .with("tolerations", tolerations)
        .with("nodeName", wants.node_name.as_deref().map(|name| if has_nodes { name } else { "not-shared" }))
        .with("volumes", claims);
    if !has_nodes {
        return spec;
    }
    let node_selector =
        wants.node_selector.iter().fold(Fields::default(), |fields, each| fields.with(&each.key, each.values.concat()));
    let affinity = field("nodeAffinity", node_affinity(wants))
        .with("podAffinity", pod_affinity(&wants.pod_terms, false))
        .with("podAntiAffinity", pod_affinity(&wants.pod_terms, true));
    spec.with("nodeSelector", node_selector)
        .with("affinity", affinity)
        .with("topologySpreadConstraints", spread(wants))
        .with("resources", field("requests", amounts(&wants.requests)))
}

fn node_affinity(wants: &Scheduling) -> Fields {
    let matches_nothing = [Selector::new()];
    let required = wants.required_nodes.as_deref().map(|terms| if terms.is_empty() { &matches_nothing } else { terms });
    field(Scheduling::REQUIRED, field("nodeSelectorTerms", required.map(|terms| list(terms, selector))))
        .with(Scheduling::PREFERRED, list(&wants.preferred_nodes, |term| field("preference", selector(term))))
}

fn pod_affinity(terms: &[PodTerm], is_anti: bool) -> Fields {
    let (mut required, mut preferred) = (Vec::new(), Vec::new());
    for term in terms.iter().filter(|term| term.is_anti == is_anti) {
        let fields = field("labelSelector", term.selector.as_ref().map(selector))
            .with("topologyKey", term.topology_key.as_str())
            .with("namespaces", term.namespaces.clone())
            .with("namespaceSelector", term.namespaces.is_none().then_some("any"));
        if term.is_required { required.push(fields) } else { preferred.push(field("podAffinityTerm", fields)) }
    }
    field(Scheduling::REQUIRED, required).with(Scheduling::PREFERRED, preferred)
}

fn spread(wants: &Scheduling) -> Value {
    list(&wants.spread, |each| {
        field("whenUnsatisfiable", if each.is_required { "DoNotSchedule" } else { "ScheduleAnyway" })
            .with("labelSelector", each.selector.as_ref().map(selector))
            .with("topologyKey", each.topology_key.as_str())
            .with("maxSkew", each.max_skew)
            .with("minDomains", each.min_domains)
            .with("nodeAffinityPolicy", (!each.honours_affinity).then_some("Ignore"))
            .with("nodeTaintsPolicy", each.honours_taints.then_some("Honor"))
    })
}

pub fn node(node: &Node) -> Fields {
    let spec = (node.taints.is_some() || node.is_cordoned).then(|| {
        field("taints", list(node.taints.as_deref().unwrap_or_default(), taint)).with("unschedulable", node.is_cordoned)
    });
    let status = field("allocatable", node.allocatable.as_ref().map(amounts))
        .with("requested", node.requested.as_ref().map(amounts));
    field("kind", "Node")
        .with("metadata", field("name", node.name.as_str()).with("labels", node.labels.as_ref().map(labels)))
        .with("spec", spec)
        .with("status", status)
}
