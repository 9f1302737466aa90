//! `kubectl describe nodes`, and what a described pod asks of a node.

use super::{labelled, pairs, value, values};
use crate::input::line::{Line, Text};
use crate::model::{HostPort, Node, Requirement, Resources, Scheduling, Spread, Taint, Toleration, quantity};

/// `key=value:Effect`, with any part missing.
fn taint(text: &str) -> Taint {
    let (pair, effect) = text.split_once(':').unwrap_or((text, ""));
    let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
    Taint { key: key.to_owned(), value: value.to_owned(), effect: effect.to_owned() }
}

/// `cpu: 2` or, in a table, `cpu 750m (37%) …`.
fn resources(rows: Vec<&str>) -> Resources {
    let amount = |row: &str| {
        let mut words = row.split_whitespace();
        Some((words.next()?.trim_end_matches(':').to_owned(), quantity(words.next()?)?))
    };
    rows.into_iter().filter_map(amount).collect()
}

pub fn requests(container: &[Line<'_>]) -> Resources {
    resources(values(container, "Limits")).into_iter().chain(resources(values(container, "Requests"))).collect()
}

pub fn cpu_limit(container: &[Line<'_>]) -> Option<i128> {
    resources(values(container, "Limits")).get("cpu").copied()
}

pub fn node(source: Text<'_>, lines: &[Line<'_>]) -> Option<Node> {
    let name = value(lines, "Name").filter(|_| value(lines, "Taints").or(value(lines, "Roles")).is_some())?;
    let section = |label| value(lines, label).map(|_| values(lines, label));
    let pods = value(lines, "Non-terminated Pods")
        .and_then(|count| quantity(count.trim_start_matches('(').split(' ').next()?));
    Some(Node {
        name: name.to_owned(),
        labels: section("Labels").map(pairs),
        taints: section("Taints").map(|taints| taints.into_iter().map(taint).collect()),
        allocatable: section("Allocatable").map(resources),
        requested: section("Allocated resources")
            .map(|rows| resources(rows).into_iter().chain(pods.map(|pods| ("pods".to_owned(), pods))).collect()),
        is_cordoned: value(lines, "Unschedulable") == Some("true"),
        span: source.span(name),
    })
}

pub fn of_pod(head: &[Line<'_>], lines: &[Line<'_>], requests: Resources) -> Scheduling {
    let toleration = |row: &str| Toleration {
        taint: row.split(' ').next().filter(|first| *first != "op=Exists").map(taint).unwrap_or_default(),
        any_value: row.contains("op=Exists"),
        seconds: row.rsplit_once(" for ").and_then(|(_, seconds)| seconds.trim_end_matches('s').parse().ok()),
    };
    let equalities = |rows: Vec<&str>| pairs(rows).iter().map(|(key, value)| Requirement::equal(key, value)).collect();
    // `zone:DoNotSchedule when max skew 1 is exceeded for selector app=web`
    let spread = |row: &str| {
        let (key, rest) = row.split_once(':')?;
        Some(Spread {
            is_required: rest.starts_with("DoNotSchedule"),
            selector: rest.split_once("selector ").map(|(_, labels)| equalities(labels.split(',').collect())),
            topology_key: key.to_owned(),
            max_skew: rest.split_once("skew ")?.1.split(' ').next()?.parse().ok()?,
            min_domains: 1,
            honours_affinity: true,
            honours_taints: false,
        })
    };
    // `80/TCP`, which newer releases follow with the port's name.
    let host_port = |port: &str| {
        let (number, protocol) = port.split_whitespace().next()?.split_once('/')?;
        let number = number.parse().ok().filter(|&number| number > 0)?;
        Some(HostPort { number, protocol: protocol.to_owned(), address: None })
    };
    let host_ports = lines.iter().map(|&line| labelled(line)).filter(|(label, _)| label.starts_with("Host Port"));
    Scheduling {
        host_ports: host_ports.flat_map(|(_, ports)| ports.split(',')).filter_map(host_port).collect(),
        hides_affinity: true,
        node_name: value(head, "Node")
            .and_then(|node| node.split('/').next())
            .filter(|node| !matches!(*node, "<none>" | ""))
            .map(str::to_owned),
        node_selector: equalities(values(lines, "Node-Selectors")),
        tolerations: values(lines, "Tolerations").into_iter().map(toleration).collect(),
        spread: values(lines, "Topology Spread Constraints").into_iter().filter_map(spread).collect(),
        has_claims: lines.iter().any(|&line| labelled(line).0 == "ClaimName"),
        requests,
        ..Scheduling::default()
    }
}
