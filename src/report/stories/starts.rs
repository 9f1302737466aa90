//! From the pod's creation to its first Ready.

use super::{Telling, lanes, last_of};
use crate::model::{ProbeKind, Range, Role, Time, quoted};
use crate::report::chart::{Grip, Handle, Lane, Scene, Tone};
use crate::report::{headline, words};
use crate::timing::back_off::{CrashLoop, Ending};
use crate::timing::sim::{self, Run, witness};
use crate::timing::starting::{self, PodStart, Survival};
use crate::timing::{Fact, Fault, Figure, SLACK, Subject};

/// Lanes for more containers than this would not be read.
pub const MOST_DRAWN: usize = 12;

pub fn tell(subject: Subject<'_>, fault: Fault, telling: &mut Telling) {
    let fault = starting::while_booting(fault);
    let start = starting::pod_start(subject.pod, subject.given, fault);
    telling.sentence = sentence(subject, fault, &start);
    let ready = if subject.pod.readiness_gates.is_empty() { "Pod is Ready" } else { "Containers are Ready" };
    telling.card("podReady", ready, start.ready, "after the pod is created");
    if subject.pod.containers.len() > 1 || subject.told(Fact::Pull).is_some() {
        telling.card("runs", "This container starts", start.runs[subject.index], "after the pod is created");
        if subject.role() != Role::Init {
            telling.row("firstReady", "Ready after its own start", starting::first_ready(subject, fault));
        }
    }
    if let Some(guard) = subject.boot_guard() {
        let decides = format!("the {} probe decides", guard.kind.name());
        telling.card("bootBudget", "Longest safe boot", starting::boot_budget(guard), decides);
        let (figure, kill) = (Figure::KillFromStart, starting::kill_from_start(subject, fault));
        telling.card(figure.name(), headline::title(subject, figure), kill, "after the container starts");
    }
    telling.notes.extend(swap(subject));
    if subject.probe(ProbeKind::Readiness).is_some_and(|probe| probe.successes() > 1) {
        telling.notes.push(
            "If a process ends while it is Ready, its passed checks still count, so the next process can be Ready after one more."
                .to_owned(),
        );
    }
    if subject.is_ready_unprobed() && subject.role() == Role::App && subject.assumed(Fact::Boot) > Time::ZERO {
        telling.notes.push(format!(
            "With no readiness probe, it gets requests during the {} that it takes to boot.",
            subject.assumed(Fact::Boot)
        ));
    }
    if subject.pod.containers.len() <= MOST_DRAWN {
        telling.scene = Some(scene(subject, fault, &start, telling));
    }
}

fn sentence(subject: Subject<'_>, fault: Fault, start: &PodStart) -> String {
    let name = |mate: Subject<'_>| quoted(words::container_name(mate.container()));
    if let Some(failing) =
        subject.pod_mates().find(|mate| mate.role() == Role::Init && mate.told(Fact::CrashAfter).is_some())
    {
        let fate = if failing.restarts() {
            "The kubelet retries it for ever, with a growing back-off, and"
        } else {
            "Under `restartPolicy: Never` the pod fails for good, and"
        };
        return format!("Init container {} fails. {fate} the app **never starts**.", name(failing));
    }
    let boot = subject.assumed(Fact::Boot);
    let ready = match start.ready {
        ready if ready.is_never() => "The pod is **never Ready**.".to_owned(),
        ready if subject.pod.readiness_gates.is_empty() => format!("The pod is Ready **{ready}** after its creation."),
        ready => format!(
            "Its containers are Ready **{ready}** after its creation; the pod, once its readiness gates are too."
        ),
    };
    let last = subject.pod_mates().filter(|mate| {
        mate.index != subject.index
            && start.done[mate.index].max > start.done[subject.index].max
            && subject.role() == Role::App
    });
    let waits = last
        .max_by_key(|mate| start.done[mate.index].max)
        .map_or(String::new(), |mate| format!(" It waits for {}.", name(mate)));
    let kill = starting::kill_from_start(subject, fault);
    match (subject.told(Fact::Boot).filter(|_| subject.boot_guard().is_some()), starting::survival(subject, fault)) {
        (None, _) if subject.told(Fact::Boot).is_none() && subject.role() != Role::Init => {
            format!("{ready}{waits} That assumes an instant boot.")
        }
        (None, _) => format!("{ready}{waits}"),
        (_, Survival::Always) => format!("A boot of {boot} **always** survives. {ready}{waits}"),
        (_, Survival::Sometimes) => {
            format!("A boot of {boot} survives only **sometimes**: a probe can kill it after **{kill}**.")
        }
        (_, Survival::Never) => {
            format!("A boot of {boot} **never** survives: a probe kills it after **{kill}**, again and again.")
        }
    }
}

/// The liveness delay that would do the startup probe's job, or the reverse.
fn swap(subject: Subject<'_>) -> Option<String> {
    let liveness = subject.probe(ProbeKind::Liveness)?;
    let own_failures = liveness.period() * (liveness.failures() - 1);
    if let Some(startup) = subject.probe(ProbeKind::Startup) {
        let budget = starting::boot_budget(startup).min;

        return Some(format!(
            "Without the startup probe, the liveness probe would need `initialDelaySeconds: {}` to allow the same {budget} boot.",
            budget.beyond(own_failures).as_secs()
        ));
    }
    let budget = starting::boot_budget(liveness).min;
    let wanted = subject.told(Fact::Boot).map_or(budget, |boot| budget.max(boot + SLACK + Time::INSTANT));
    let period = liveness.period().min(Time::secs(5));
    let failures = (wanted + period - Time::INSTANT).count(period) + 1;
    let what = if wanted > budget {
        "would cover this boot".to_owned()
    } else {
        format!("would allow the same {budget} boot, with no need for the liveness probe's delay")
    };
    (wanted > own_failures).then(|| {
        format!("A startup probe with `periodSeconds: {}` and `failureThreshold: {failures}` {what}.", period.as_secs())
    })
}

fn scene(subject: Subject<'_>, fault: Fault, start: &PodStart, telling: &Telling) -> Scene {
    let doom = |mate: Subject<'_>| match mate.role() {
        Role::Init if mate.told(Fact::CrashAfter).is_some() => {
            let retries = CrashLoop::of(mate, Ending::Exit, fault).map_or(Range::ZERO, |each| {
                each.waits().take(4).fold(each.life, |sum, wait| sum + wait.range() + each.life)
            });
            retries + mate.assumed(Fact::CrashAfter)
        }
        _ if starting::survival(mate, fault) == Survival::Always => Range::exactly(mate.assumed(Fact::Boot)),
        _ => (starting::kill_from_start(mate, fault) * 3).later(Range::exactly(mate.assumed(Fact::Boot))),
    };
    let last = last_of(
        subject
            .pod_mates()
            .map(|mate| start.runs[mate.index] + doom(mate))
            .chain([start.ready])
            .chain(start.done.iter().copied()),
    );
    let horizon =
        (last + subject.given.lag.unwrap_or_default()).max(Time::secs(15)).scaled(1.15).max(telling.play.lasts);
    let runs = sim::play_start(subject, fault, telling.play.lean, horizon, witness::aim_start);
    let mut scene = Scene { to: horizon, ..Scene::default() };
    let is_alone = runs.len() == 1;
    for (mate, run) in subject.pod_mates().zip(&runs) {
        let mut lane =
            lanes::app(if is_alone { "App" } else { words::container_name(mate.container()) }, mate, fault, run);
        if let Some(first) = run.instances.first() {
            lane.bar(first.start - mate.assumed(Fact::Pull), first.start, Tone::Busy, "pull", "Its image is pulled.");
            lane.bar(
                first.start,
                first.post_start_ends,
                Tone::Busy,
                "postStart",
                "No probe runs, and no later container starts, until the hook returns.",
            );
            if starting::survival(mate, fault) != Survival::Always {
                lane.window("killed", first.start, starting::kill_from_start(mate, fault));
            }
        }
        run.instances.iter().filter_map(|instance| instance.end).for_each(|end| lanes::stopping(&mut lane, mate, end));
        if mate.role() != Role::Init || mate.told(Fact::CrashAfter).is_some() {
            lanes::back_offs(&mut lane, run, mate.restarts());
        }
        scene.lanes.push(lane);
        scene.lanes.extend(lanes::probes(if is_alone { "" } else { "· " }, mate, run));
    }
    let ready = subject
        .pod_mates()
        .zip(&runs)
        .filter(|(mate, _)| mate.role() != Role::Init)
        .fold(vec![(Time::ZERO, horizon)], |all, (_, run)| overlap(&all, &run.ready));
    scene.lanes.push(status(subject, &runs, &ready));
    let app =
        subject.pod_mates().find(|mate| mate.role() == Role::App && mate.index >= subject.index).unwrap_or(subject);
    let mut traffic = lanes::traffic(app, &runs[app.index], &ready, Time::ZERO);
    traffic.window("Ready", Time::ZERO, start.ready);
    scene.lanes.push(traffic);
    scene.milestone("Ready", ready.first().map(|&(since, _)| since));
    scene
        .milestone("killed", runs[subject.index].first_end().filter(|end| end.killer.is_some()).map(|end| end.decided));
    if let Some(first) = runs[subject.index]
        .instances
        .first()
        .filter(|_| subject.role() != Role::Init || subject.told(Fact::CrashAfter).is_none())
    {
        scene.handles.push(Handle { grip: Grip::Boot, at: first.booted, reach: Range::new(first.start, horizon) });
    }
    scene
}

fn overlap(first: &[(Time, Time)], second: &[(Time, Time)]) -> Vec<(Time, Time)> {
    let pairs = first.iter().flat_map(|a| second.iter().map(|b| (a.0.max(b.0), a.1.min(b.1))));
    pairs.filter(|(since, until)| since < until).collect()
}

/// The STATUS column of `kubectl get pods`.
fn status(subject: Subject<'_>, runs: &[Run], ready: &[(Time, Time)]) -> Lane {
    let mut lane = Lane::new("Pod");
    let inits = subject.pod_mates().filter(|mate| mate.role() != Role::App).count();
    let first_start =
        |index: usize| runs.get(index).and_then(|run| run.instances.first()).map_or(Time::FOREVER, |first| first.start);
    let turn = |index: usize| {
        subject.pod_mates().nth(index).map_or(Time::FOREVER, |mate| first_start(index) - mate.assumed(Fact::Pull))
    };
    for (done, mate) in subject.pod_mates().take(inits).enumerate() {
        let failed = runs[done]
            .first_end()
            .filter(|_| mate.role() == Role::Init && mate.told(Fact::CrashAfter).is_some())
            .map_or(Time::FOREVER, |end| end.exit);
        lane.bar(
            turn(done),
            turn(done + 1).min(failed),
            Tone::Quiet,
            format!("Init:{done}/{inits}"),
            "Init containers run one at a time, in order.",
        );
        lane.bar(
            failed,
            Time::FOREVER,
            Tone::Bad,
            if mate.restarts() { "Init:CrashLoopBackOff" } else { "Init:Error" },
            "",
        );
    }
    lane.bar(
        turn(inits),
        first_start(inits),
        Tone::Quiet,
        if inits > 0 { "PodInitializing" } else { "ContainerCreating" },
        "",
    );
    let mut since = first_start(inits);
    for &(from, until) in ready.iter().chain(&[(Time::FOREVER, Time::FOREVER)]) {
        lane.bar(since, from, Tone::Quiet, "not Ready", "A pod is Ready only when all its containers are.");
        lane.bar(from, until, Tone::Good, "Ready", "");
        since = until;
    }
    lane
}
