//! The `status` of `kubectl get pod -o yaml`, and Event objects.

use super::Finder;
use crate::input::document::Item;
use crate::input::sightings::{Seen, Sighting};
use crate::model::{Condition, Event, Observed, Phase, Stamp, State, Status, Workload};

fn state(item: Item<'_>) -> Option<State> {
    let (phase, state) = Phase::ALL.into_iter().find_map(|phase| Some((phase, item.get(phase.key())?)))?;
    let stamp = |key| state.text_at(key).and_then(Stamp::parse);
    Some(State {
        phase,
        reason: state.string_at("reason"),
        message: state.string_at("message"),
        exit_code: state.get("exitCode").and_then(Item::integer),
        started: stamp("startedAt"),
        finished: stamp("finishedAt"),
        span: state.key_span(),
    })
}

pub fn read(pod: Item<'_>, workload: &mut Workload) {
    workload.owner = pod.get("metadata").and_then(|metadata| metadata.list("ownerReferences").next()?.name_at("kind"));
    let Some(status) = pod
        .get("status")
        .filter(|status| ["phase", "conditions", "containerStatuses"].iter().any(|key| status.has(key)))
    else {
        return;
    };
    let by_name: std::collections::HashMap<_, _> = status
        .list("initContainerStatuses")
        .chain(status.list("containerStatuses"))
        .map(|each| (each.text_at("name"), each))
        .collect();
    for container in &mut workload.containers {
        container.observed = by_name.get(&container.name.as_deref()).map(|&observed| Observed {
            state: observed.get("state").and_then(state).unwrap_or_default(),
            last: observed.get("lastState").and_then(state),
            is_ready: observed.flag("ready") == Some(true),
            restarts: observed.get("restartCount").and_then(Item::integer).unwrap_or(0).clamp(0, i32::MAX.into()),
        });
    }
    let condition = |item: Item<'_>| Condition {
        kind: item.string_at("type"),
        holds: item.flag("status") == Some(true),
        message: item.string_at("message"),
        span: item.get("type").unwrap_or(item).span(),
    };
    workload.status = Some(Status {
        phase: status.string_at("phase"),
        reason: status.string_at("reason"),
        is_deleting: pod.at(&["metadata", "deletionTimestamp"]).is_some(),
        conditions: status.list("conditions").map(condition).collect(),
        span: status.get("phase").unwrap_or(status).span(),
        ..Status::default()
    });
}

impl Finder<'_> {
    pub(super) fn event(&mut self, item: Item<'_>) {
        let Some(about) =
            item.get("involvedObject").or(item.get("regarding")).filter(|about| about.text_at("kind") == Some("Pod"))
        else {
            return self.reading.skip("event of another object");
        };
        let message = item.get("message").or(item.get("note")).unwrap_or(item);
        let event = Event {
            is_warning: item.text_at("type") == Some("Warning"),
            reason: item.string_at("reason"),
            message: message.text().unwrap_or_default().to_owned(),
            count: item.get("count").and_then(Item::integer).unwrap_or(1),
            age: None,
            span: message.span(),
        };
        self.reading.took_for("events");
        self.reading.sightings.push(Sighting {
            name: about.name_at("name"),
            namespace: about.name_at("namespace"),
            seen: Seen::Event(event),
        });
    }
}
