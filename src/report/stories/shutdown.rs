//! The pod is deleted: its removal from the endpoints races preStop and SIGTERM.

use super::{Telling, lanes, last_of};
use crate::model::{Range, Role, Time};
use crate::report::chart::{Grip, Handle, Lane, Scene, Tone};
use crate::report::words;
use crate::timing::sim::{self, End};
use crate::timing::stopping::{self, Stop};
use crate::timing::{Behaviour, Fact, Subject};

pub fn tell(subject: Subject<'_>, telling: &mut Telling) {
    let shutdown = stopping::shutdown(subject.pod, subject.given);
    let Some(stop) = shutdown.stops[subject.index] else { return };
    let (refused, closes) = (stopping::refused_for(subject, stop), stopping::closes(subject, stop));
    telling.sentence = match subject.given.lag {
        None if closes.min == Time::ZERO => format!(
            "If the pod is deleted, SIGTERM {} **at once**. Connections can be refused until your load balancer catches up.",
            if stop.sigterm == Range::ZERO { "comes" } else { "can come" }
        ),
        None => format!(
            "If the pod is deleted, it keeps serving for **{}**. If your load balancer takes longer than that to catch up, connections can be refused.",
            closes.min
        ),
        Some(lag) if refused.max == Time::ZERO => {
            format!("If the pod is deleted and the load balancer lags by {lag}, **no connection** is refused.")
        }
        Some(lag) => {
            format!(
                "If the pod is deleted and the load balancer lags by {lag}, connections are refused for **{refused}**."
            )
        }
    };
    let hook = if subject.pre_stop() == Range::ZERO { "there is no preStop hook" } else { "once preStop has run" };
    let waits = if subject.role() == Role::Sidecar { "once the other containers have stopped" } else { hook };
    telling.card("sigterm", "SIGTERM is sent", stop.sigterm, waits);
    telling.card("exit", "The process is gone", stop.exit, format!("SIGKILL would come at {}", stop.sigkill));
    if shutdown.gone != stop.exit {
        telling.card("shutdown", "The pod is gone", shutdown.gone, "with its last container");
    }
    if subject.given.lag.is_some() {
        telling.card("refusedFor", "Connections are refused for", refused, "until the load balancer catches up");
    }
    telling.notes = notes(subject, stop);
    if subject.pod.containers.len() <= super::starts::MOST_DRAWN {
        telling.scene = scene(subject, &sim::play_shutdown(subject, telling.play.lean), stop, shutdown.gone);
    }
}

fn notes(subject: Subject<'_>, stop: Stop) -> Vec<String> {
    let drain = subject.told(Fact::Stop).filter(|drain| !drain.is_forever()).unwrap_or_default();
    let cut = (stop.sigterm.max + drain).beyond(stop.sigkill.max);
    let has_sidecars = subject.pod_mates().any(|mate| mate.role() == Role::Sidecar);
    let doubles = subject.has(Behaviour::HookNotDeductedOnDeletion) && stop.sigterm != Range::ZERO;
    let notes = [
        (cut > Time::ZERO).then(|| match stop.sigterm.min == stop.sigterm.max {
            true => format!("SIGKILL cuts its {drain} of draining short by {cut}."),
            false => format!("SIGKILL can cut its {drain} of draining short, by up to {cut}."),
        }),
        has_sidecars.then(|| "Sidecars get SIGTERM last, in reverse order, within the same grace period.".to_owned()),
        doubles
            .then(|| format!("In Kubernetes {} the grace period starts again after preStop.", subject.given.version)),
    ];
    notes.into_iter().flatten().collect()
}

fn scene(subject: Subject<'_>, ends: &[Option<End>], stop: Stop, gone: Range) -> Option<Scene> {
    let (lag, own) = (subject.given.lag.unwrap_or_default(), ends[subject.index]?);
    // The race is over in seconds, and a grace period of minutes would squeeze it into a corner.
    let last_exit = ends.iter().flatten().map(|end| end.exit).fold(lag, Time::max);
    let to = last_of([gone]).min((last_exit * 3).max(Time::secs(60))).max(lag).max(Time::secs(10)).scaled(1.15);
    let from = -to.scaled(0.1);
    let mut scene = Scene { from, to, ..Scene::default() };
    for (mate, end) in subject.pod_mates().zip(ends).filter_map(|(mate, end)| Some((mate, (*end)?))) {
        let mut lane = Lane::new(if ends.len() == 1 { "App" } else { words::container_name(mate.container()) });
        let hook_ends = end.sigterm.min(mate.pre_stop().max);
        lane.bar(from, Time::ZERO, Tone::Good, "running", "");
        lanes::stopping(&mut lane, mate, End { sigterm: hook_ends, exit: hook_ends, ..end });
        lane.bar(
            hook_ends,
            end.sigterm,
            Tone::Good,
            "waits its turn",
            "A sidecar outlives the containers that need it.",
        );
        lanes::stopping(&mut lane, mate, End { decided: end.sigterm, ..end });
        if mate.index == subject.index {
            lane.window("process gone", Time::ZERO, stop.exit);
        }
        scene.lanes.push(lane);
    }
    let mut endpoints = Lane::new("Endpoints");
    endpoints.bar(from, Time::ZERO, Tone::Good, "listed", "");
    endpoints.bar(
        Time::ZERO,
        Time::FOREVER,
        Tone::Quiet,
        "removed",
        "Deletion withdraws the endpoint at once; no probe is involved.",
    );
    let ignores_sigterm = own.by_sigkill && subject.told(Fact::Stop).is_none_or(Time::is_forever);
    let closes = if ignores_sigterm { own.exit } else { own.sigterm };
    let mut traffic = Lane::new("Traffic");
    traffic.bar(from, closes.min(lag), Tone::Good, "served", "");
    traffic.bar(
        closes,
        lag,
        Tone::Bad,
        format!("refused, {}", lag - closes),
        "The process has closed its port, but the load balancer does not know yet.",
    );
    traffic.bar(lag, Time::FOREVER, Tone::Quiet, "none", "The load balancer has caught up.");
    scene.lanes.extend([endpoints, traffic]);
    scene.milestone("SIGTERM", Some(own.sigterm));
    scene.milestone(if own.by_sigkill { "SIGKILL" } else { "exits" }, Some(own.exit));
    scene.handles.push(Handle { grip: Grip::Lag, at: lag, reach: Range::up_to(to) });
    Some(scene)
}
