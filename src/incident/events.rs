//! The events that matter, in old and new wording.

use crate::model::{Event, ProbeKind, Status, Time};

/// Longer than a grace period and the longest back-off together.
const KILL_TO_START: Time = Time::secs(600);

/// The container that an event names, if it names one.
pub fn container(event: &Event) -> Option<&str> {
    let message = event.message.as_str();
    let in_path = || message.split_once("ontainers{")?.1.split('}').next();
    let in_words = || message.split_once("ontainer ")?.1.split_once(" failed ").map(|(name, _)| name);
    in_path().or_else(in_words)
}

fn is_about(event: &Event, name: Option<&str>) -> bool {
    container(event).zip(name).is_none_or(|(named, name)| named == name)
}

/// The probe's kill that can have ended the last run.
pub fn kill<'a>(status: &'a Status, name: Option<&str>) -> Option<(ProbeKind, &'a Event)> {
    let killer = |event: &Event| match &event.message {
        message if message.contains("failed startup probe") => Some(ProbeKind::Startup),
        message if message.contains("failed liveness probe") || message.contains("is unhealthy") => {
            Some(ProbeKind::Liveness)
        }
        _ => None,
    };
    let event = status.event(|event| killer(event).is_some() && is_about(event, name))?;
    Some((killer(event)?, event)).filter(|_| !is_outlived(status, event))
}

/// Whether several runs have begun since this kill, so that it did not end the last one.
fn is_outlived(status: &Status, kill: &Event) -> bool {
    with_reason(status, &["Started"]).is_some_and(|start| {
        start.count > kill.count + 1
            && kill.age.zip(start.age).is_some_and(|(kill, start)| kill > start + KILL_TO_START)
    })
}

/// A `Killing` that no probe asked for, as in a rollout, with no start since.
pub fn stop(status: &Status) -> Option<&Event> {
    with_reason(status, &["Killing", "Started"]).filter(|event| event.message.starts_with("Stopping container"))
}

pub fn node_silence(status: &Status) -> Option<&Event> {
    with_reason(status, &["NodeNotReady", "TaintManagerEviction"]).filter(|event| !event.message.contains("Cancelling"))
}

/// The newest warning that says more than that restarts are being delayed.
pub fn lead(status: &Status) -> Option<&Event> {
    status.event(|event| event.is_warning && !matches!(event.reason.as_str(), "BackOff" | "Unhealthy"))
}

pub fn failure<'a>(status: &'a Status, kind: ProbeKind, name: Option<&str>) -> Option<&'a Event> {
    let words = format!("{} probe failed", kind.title());
    status.event(|event| event.message.contains(&words) && is_about(event, name))
}

pub fn errored(status: &Status) -> Option<&Event> {
    status.event(|event| event.message.contains("probe errored"))
}

pub fn with_reason<'a>(status: &'a Status, reasons: &[&str]) -> Option<&'a Event> {
    status.event(|event| reasons.contains(&event.reason.as_str()))
}

pub fn failed_pull(status: &Status) -> Option<&Event> {
    let says =
        |words: &'static [&str]| status.event(move |event| words.iter().any(|each| event.message.contains(each)));
    says(&["Failed to pull image"]).or_else(|| says(&["ErrImagePull", "ImagePullBackOff", "Back-off pulling"]))
}
