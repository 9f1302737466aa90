//! The essentials of a pod's status, and of what decides its node.

use serde_json::{Value, json};

use crate::model::{Container, Event, Node, Resources, Role, Scheduling, Selector, State, Taint, Time, Workload};

fn state(state: &State) -> Value {
    json!({ state.phase.key(): {
        "reason": state.reason,
        "message": state.message.strip_prefix("back-off ").and_then(|rest| rest.split(' ').next()).map(|delay| format!("back-off {delay}")),
        "exitCode": state.exit_code,
        "startedAt": state.started.map(|stamp| stamp.rfc3339()),
        "finishedAt": state.finished.map(|stamp| stamp.rfc3339()),
    }})
}

pub fn status(pod: &Workload) -> Option<Value> {
    let status = pod.status.as_ref()?;
    let observed = |container: &Container| {
        let seen = container.observed.as_ref()?;
        Some(
            json!({"name": container.name.as_deref().unwrap_or("app"), "state": state(&seen.state), "lastState": seen.last.as_ref().map(state), "ready": seen.is_ready, "restartCount": seen.restarts}),
        )
    };
    let of_role = |is_app| {
        pod.containers
            .iter()
            .filter(move |container| (container.role == Role::App) == is_app)
            .filter_map(observed)
            .collect::<Value>()
    };
    let conditions = status.conditions.iter().map(|each| json!({"type": each.kind, "status": each.holds, "message": (each.kind == "PodScheduled").then_some(&each.message)}));
    let reason = Some(&status.reason).filter(|reason| !reason.is_empty());
    Some(
        json!({"phase": status.phase, "reason": reason, "conditions": conditions.collect::<Value>(), "initContainerStatuses": of_role(false), "containerStatuses": of_role(true)}),
    )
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
    let timeout = if ["deadline exceeded", "imeout", "timed out"].iter().any(|words| event.message.contains(words)) {
        ": timeout"
    } else {
        ""
    };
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
pub fn rows(pod: &Workload, name: &str) -> Vec<String> {
    let Some(status) = &pod.status else { return Vec::new() };
    let word = |text: &str| text.replace(|c: char| c.is_whitespace() || c.is_control(), "_");
    let (namespace, name) = (word(pod.namespace.as_deref().unwrap_or_default()), word(name));
    let age = |age: Option<Time>| age.map_or("<unknown>".to_owned(), |age| format!("{}s", age.as_secs()));
    let listed = status.listed.iter().map(|row| {
        format!("{namespace} {name} {}/1 {} {} {}", u8::from(row.is_ready), row.status, row.restarts, age(row.age))
    });
    let events = status.events.iter().map(|event| {
        format!(
            "{namespace} {} (x{} over <unknown>) {} {} pod/{name} {}",
            age(event.age),
            event.count,
            if event.is_warning { "Warning" } else { "Normal" },
            word(&event.reason),
            gist(event)
        )
    });
    listed.chain(events).map(|row| row.trim().to_owned()).collect()
}

fn selector(selector: &Selector) -> Value {
    let expression =
        |each: &crate::model::Requirement| json!({"key": each.key, "operator": each.operator, "values": each.values});
    // The empty string keeps an empty selector, which matches everything, from being dropped.
    json!({"matchExpressions": selector.iter().map(expression).collect::<Value>(), "matchLabels": selector.is_empty().then_some("")})
}

pub fn amounts(resources: &Resources) -> Value {
    resources.iter().map(|(name, thousandths)| (name.as_str(), format!("{thousandths}m"))).collect()
}

fn taint(taint: &Taint) -> Value {
    json!({"key": taint.key, "value": taint.value, "effect": taint.effect})
}

/// The keys of a pod spec that choose its node. Without nodes only the tolerations matter.
pub fn scheduling(wants: &Scheduling, has_nodes: bool) -> Value {
    const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
    const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";
    let tolerations = wants
        .tolerations
        .iter()
        .filter(|each| has_nodes || ["", "node.kubernetes.io/unreachable"].contains(&each.taint.key.as_str()))
        .map(|each| {
            let mut fields = taint(&each.taint);
            (fields["operator"], fields["tolerationSeconds"]) =
                (each.any_value.then_some("Exists").into(), each.seconds.into());
            fields
        });
    let claims = wants.has_claims.then(|| json!([{"persistentVolumeClaim": {"claimName": "not-shared"}}]));
    let node_name = wants.node_name.as_deref().map(|name| if has_nodes { name } else { "not-shared" });
    let mut spec = json!({"tolerations": tolerations.collect::<Value>(), "nodeName": node_name, "volumes": claims});
    if !has_nodes {
        return spec;
    }
    let pod_terms = |is_anti: bool| {
        let of_kind = |is_required: bool| {
            wants.pod_terms.iter().filter(move |term| (term.is_anti, term.is_required) == (is_anti, is_required)).map(|term| {
            json!({"labelSelector": term.selector.as_ref().map(selector), "topologyKey": term.topology_key, "namespaces": term.namespaces, "namespaceSelector": term.namespaces.is_none().then_some("any")})
        })
        };
        json!({REQUIRED: of_kind(true).collect::<Value>(), PREFERRED: of_kind(false).map(|term| json!({"podAffinityTerm": term})).collect::<Value>()})
    };
    let node_terms = json!({
        REQUIRED: wants.required_nodes.as_ref().map(|terms| json!({"nodeSelectorTerms": terms.iter().map(selector).chain(terms.is_empty().then(|| selector(&Vec::new()))).collect::<Value>()})),
        PREFERRED: wants.preferred_nodes.iter().map(|term| json!({"preference": selector(term)})).collect::<Value>(),
    });
    let spread = wants.spread.iter().map(|each| {
        json!({
            "whenUnsatisfiable": if each.is_required { "DoNotSchedule" } else { "ScheduleAnyway" },
            "labelSelector": each.selector.as_ref().map(selector),
            "topologyKey": each.topology_key,
            "maxSkew": each.max_skew,
            "minDomains": each.min_domains,
            "nodeAffinityPolicy": (!each.honours_affinity).then_some("Ignore"),
            "nodeTaintsPolicy": each.honours_taints.then_some("Honor"),
        })
    });
    spec["nodeSelector"] = wants.node_selector.iter().map(|each| (each.key.as_str(), each.values.concat())).collect();
    spec["affinity"] =
        json!({"nodeAffinity": node_terms, "podAffinity": pod_terms(false), "podAntiAffinity": pod_terms(true)});
    spec["topologySpreadConstraints"] = spread.collect();
    spec["resources"] = json!({"requests": amounts(&wants.requests)});
    spec
}

pub fn node(node: &Node) -> Value {
    let spec = (node.taints.is_some() || node.is_cordoned).then(|| json!({"taints": node.taints.iter().flatten().map(taint).collect::<Value>(), "unschedulable": node.is_cordoned}));
    let status = json!({"allocatable": node.allocatable.as_ref().map(amounts), "requested": node.requested.as_ref().map(amounts)});
    json!({"kind": "Node", "metadata": {"name": node.name, "labels": node.labels}, "spec": spec, "status": status})
}
