//! A controller replaces its pods.

use super::{Telling, last_of};
use crate::model::{Range, Time};
use crate::report::chart::{Lane, Scene, Tone};
use crate::report::words::count;
use crate::timing::rollout::{self, Deadline, Rollout};
use crate::timing::{Fact, Fault, Subject, sim, starting, stopping};

pub fn tell(subject: Subject<'_>, fault: Fault, telling: &mut Telling) {
    let Some(rollout) = rollout::rollout(subject.pod, subject.given, fault) else {
        telling.sentence = "With `OnDelete` there is no rollout: a pod is replaced when someone deletes it.".to_owned();
        return;
    };
    let Rollout { plan, duration, wave, .. } = rollout;
    telling.sentence = match duration {
        _ if duration.unknown => {
            "The rollout's length is **unknown**: the text leaves its replicas or strategy to a template.".to_owned()
        }
        _ if plan.updated == 0 => "A rollout has **no pods** to replace.".to_owned(),
        _ if duration.is_never() => "A rollout **never** finishes: its new pods are never Ready.".to_owned(),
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
    }
    if subject.pod_mates().all(|mate| mate.told(Fact::Boot).is_none()) {
        telling.sentence += " That assumes an instant boot.";
    }
    if rollout.uncounted {
        telling.card("wave", "Each batch takes", wave, format!("{} at a time", count(plan.width, "pod")));
    } else {
        telling.card("rollout", "The rollout takes", duration, "until all new pods are available");
        telling.card(
            "fewestReady",
            "Fewest replicas Ready",
            format!("{} of {}", plan.fewest_ready(), plan.replicas),
            "old and new together",
        );
        let each = if wave.is_never() { String::new() } else { format!(", {wave} each") };
        telling.card("waves", "Batches", plan.waves(), format!("{} at a time{each}", count(plan.width, "pod")));
    }
    let controller = subject.pod.controller.as_ref();
    if let Some((verdict, limit)) = rollout.deadline.zip(controller.and_then(|controller| controller.deadline)) {
        let verdict = match verdict {
            Deadline::Holds => "met",
            Deadline::MayRunOut => "may be missed",
            Deadline::RunsOut => "missed",
        };
        telling.card(
            "deadline",
            "Progress deadline",
            verdict,
            format!("allows {} without progress", Time::secs(limit.value)),
        );
        if rollout.deadline != Some(Deadline::Holds) {
            telling.notes.push(format!(
                "The rollout can stand still for {}. Past the deadline it is reported as failed, but carries on.",
                rollout.standstill
            ));
        }
    }
    if !duration.is_never() {
        telling.scene = Some(scene(subject, fault, &rollout, telling.play.lean));
    }
}

fn scene(subject: Subject<'_>, fault: Fault, rollout: &Rollout, lean: sim::Lean) -> Scene {
    let plan = rollout.plan;
    let within = |range: Range| {
        if lean == sim::Lean::Typical && range.is_bounded() {
            (range.min + range.max).scaled(0.5)
        } else {
            lean.pick_finite(range)
        }
    };
    let start = within(starting::pod_start(subject.pod, subject.given, fault).ready);
    let (waves, done) = sim::play_rollout(
        plan,
        lean.pick(stopping::shutdown(subject.pod, subject.given).gone),
        start,
        within(rollout.min_ready),
    );
    let to = last_of([rollout.duration]).max(done).max(Time::secs(5)).scaled(1.1);
    let mut scene = Scene { to, ..Scene::default() };
    let mut serving = Lane::new("Available");
    for wave in &waves {
        let (first, last) = (wave.new_serving + 1, wave.new_serving + wave.pods);
        let mut lane =
            Lane::new(if first == last { format!("New pod {first}") } else { format!("New pods {first}–{last}") });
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
    scene
}
