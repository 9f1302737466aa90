//! A controller replaces its pods.

use super::ScenarioResult;
use crate::model::{Role, Time};
use crate::report::chart::{Lane, Scene, Tone};
use crate::report::words::count;
use crate::timing::rollout::{Deadline, Rollout};
use crate::timing::runs::{Measure, last_of};
use crate::timing::sim::{self, Bound, Wave};
use crate::timing::{Fact, Subject};

pub fn summarise(subject: Subject<'_>, result: &mut ScenarioResult) {
    let Some(rollout) = subject.timed_pod().rollout() else {
        result.sentence = "With `OnDelete` there is no rollout: a pod is replaced when someone deletes it.".to_owned();
        return;
    };
    let Rollout { plan, duration, wave, .. } = rollout;
    result.sentence = match duration {
        _ if duration.unknown => {
            "The rollout's length is **unknown**: the text leaves its replicas or strategy to a template.".to_owned()
        }
        _ if plan.updated == 0 => "A rollout has **no pods** to replace.".to_owned(),
        _ if duration.is_never() => "A rollout **never** finishes: its new pods are never Ready.".to_owned(),
        _ if rollout.is_stuck => {
            "On these nodes a rollout **never** finishes: none has room for a new pod, and no old pod may go first."
                .to_owned()
        }
        _ if subject.timed_pod().usually_ready().is_never() => {
            "A rollout **never** finishes if its new pods refuse connections until they are up: they are killed first."
                .to_owned()
        }
        _ if !wave.is_bounded() => {
            format!("A rollout takes **{duration}**, and **may never** finish: a new pod may never be Ready.")
        }
        _ if rollout.uncounted => {
            format!("A rollout takes **{wave}** for each batch of nodes. Say how many nodes there are for the total.")
        }
        _ => format!(
            "A rollout takes **{duration}**. At its lowest point, **{} of {}** replicas are Ready.",
            plan.fewest_ready(),
            plan.replicas
        ),
    };
    if duration.unknown || plan.updated == 0 {
        return;
    } else if rollout.is_stuck {
        result.notes.push(
            "Add a node, or allow `maxUnavailable: 1`. The rollout is reported as failed at its progress deadline."
                .to_owned(),
        );
        return;
    }
    let apps = || subject.pod_mates().filter(|mate| mate.role() == Role::App);
    if apps().all(|app| app.is_ready_unprobed()) {
        result.sentence += " With no readiness probe, it does not wait for a pod to boot.";
    } else if subject.pod_mates().all(|mate| mate.told(Fact::Boot).is_none()) {
        result.sentence += " That assumes an instant boot.";
    }
    if rollout.uncounted {
        result.card("wave", "Each batch takes", wave, format!("{} at a time", count(plan.width, "pod")));
    } else {
        result.card("rollout", "The rollout takes", duration, "until all new pods are available");
        result.card(
            "fewestReady",
            "Fewest replicas Ready",
            format!("{} of {}", plan.fewest_ready(), plan.replicas),
            "old and new together",
        );
        let each = if wave.is_never() { String::new() } else { format!(", {wave} each") };
        result.card("waves", "Batches", plan.waves(), format!("{} at a time{each}", count(plan.width, "pod")));
    }
    let controller = subject.pod.controller.as_ref();
    if let Some((verdict, limit)) = rollout.deadline.zip(controller.and_then(|controller| controller.deadline)) {
        let verdict = match verdict {
            Deadline::Holds => "met",
            Deadline::MayRunOut => "may be missed",
            Deadline::RunsOut => "missed",
        };
        result.card(
            "deadline",
            "Progress deadline",
            verdict,
            format!("allows {} without progress", Time::secs(limit.value)),
        );
        if rollout.deadline != Some(Deadline::Holds) {
            result.notes.push(format!(
                "A new pod can take {} to count as progress. Past the deadline it is reported as failed, but carries on.",
                rollout.standstill
            ));
        }
    }
}

pub fn draw(subject: Subject<'_>, result: &mut ScenarioResult) -> Option<()> {
    let (pod, bound) = (subject.timed_pod(), result.options.bound);
    let rollout = pod.rollout().filter(|each| !each.duration.unknown && !each.duration.is_never() && !each.is_stuck)?;
    let plan = Some(rollout.plan).filter(|plan| plan.updated > 0)?;
    let usual = Some(pod.usually_ready()).filter(|usual| !usual.is_never())?;
    let start = match bound {
        Bound::Earliest => pod.ready().min,
        Bound::Latest if pod.ready().is_bounded() => pod.ready().max,
        _ => bound.pick_sum(usual),
    };
    let stop = bound.pick(pod.shutdown().gone);
    let (waves, done) = sim::play_rollout(plan, stop, start, bound.pick_sum(rollout.min_ready));
    let to = last_of([rollout.duration]).max(done).max(Time::secs(5)).scaled(1.1);
    let mut scene = Scene { to, ..Scene::default() };
    let mut serving = Lane::new("Available");
    for wave in &waves {
        let mut lane = Lane::new(new_pods(wave));
        if wave.repeats > 1 {
            lane.bar(
                wave.begins,
                wave.available,
                Tone::Quiet,
                format!("{} more batches", wave.repeats),
                "Each is like those above.",
            );
        } else {
            lane.bar(
                wave.begins,
                wave.created,
                Tone::Busy,
                "old pod stops",
                "This controller creates the new pod only when the old one is gone.",
            );
            lane.bar(wave.created, wave.ready, Tone::Quiet, "starts", "Until all its containers are Ready.");
            lane.bar(
                wave.ready,
                wave.available,
                Tone::Busy,
                "minReadySeconds",
                "It gets traffic, but does not count as available yet.",
            );
        }
        lane.bar(wave.available, Time::FOREVER, Tone::Good, "available", "");
        scene.lanes.push(lane);
        let available = wave.old_serving + wave.new_serving;
        let tone = if available == 0 {
            Tone::Bad
        } else if available < plan.replicas {
            Tone::Busy
        } else {
            Tone::Good
        };
        serving.bar(
            wave.begins,
            wave.available,
            tone,
            format!("{available} of {}", plan.replicas),
            format!("{} old and {} new.", wave.old_serving, wave.new_serving),
        );
    }
    serving.bar(
        waves.last().map_or(done, |wave| wave.available),
        Time::FOREVER,
        Tone::Good,
        format!("{0} of {0}", plan.replicas),
        "",
    );
    serving.window("done", Time::ZERO, if rollout.uncounted { rollout.wave } else { rollout.duration });
    scene.lanes.push(serving);
    scene.milestone("done", Some(done));
    result.scene = Some(scene);
    result.measures = vec![Measure::new("Done", rollout.duration, Some(done))];
    for wave in &waves {
        if plan.stops_first && wave.repeats == 1 {
            result.step(wave.begins, format!("Stopping {}.", count(wave.pods, "old pod")));
        }
        result.step(wave.created, format!("{}: starting.", new_pods(wave)));
        result.step(wave.available, format!("{}: available.", new_pods(wave)));
    }
    result.step(done, "The rollout is **done**.");
    Some(())
}

fn new_pods(wave: &Wave) -> String {
    let (first, last) = (wave.new_serving + 1, wave.new_serving + wave.pods);
    if first == last { format!("New pod {first}") } else { format!("New pods {first}–{last}") }
}
