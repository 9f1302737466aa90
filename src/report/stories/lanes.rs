//! Lanes that several stories share, from one container's run.

use crate::model::{ProbeKind, Role, Time};
use crate::report::chart::{Attempts, Lane, Scene, Tone};
use crate::report::words;
use crate::timing::sim::{Burst, End, Instance, Run};
use crate::timing::{Fact, Fault, Subject};

/// What the process is doing.
pub fn app(label: &str, subject: Subject<'_>, fault: Fault, run: &Run) -> Lane {
    let mut lane = Lane::new(label);
    for instance in &run.instances {
        let exit = instance.exit();
        let until = |time: Time| time.min(exit);
        if subject.role() == Role::Init {
            let fails = subject.told(Fact::CrashAfter).is_some() || run.instances.len() > 1;
            let (tone, label) = if fails { (Tone::Bad, "fails") } else { (Tone::Good, "runs") };
            lane.bar(
                instance.start,
                exit.max(instance.start + Time::INSTANT),
                tone,
                label,
                "The next container waits until this one exits with 0.",
            );
            continue;
        }
        let (tone, label) = if instance.booted > exit { (Tone::Bad, "not booted") } else { (Tone::Quiet, "boots") };
        lane.bar(instance.start, until(instance.booted), tone, label, "Its checks fail until it is up.");
        let (from, to) = instance.episode.map_or((exit, exit), |episode| (episode.from, episode.until));
        let crashes = instance.end.is_some_and(|end| end.killer.is_none());
        let (tone, label) = if crashes { (Tone::Bad, "runs, then exits") } else { (Tone::Good, "healthy") };
        lane.bar(instance.booted, until(from), tone, label, "");
        lane.bar(from, until(to), Tone::Bad, words::failing(subject, fault), "");
        lane.bar(to, exit, Tone::Good, "healthy", "");
    }
    lane
}

/// One lane for each probe that the container has. `prefix` tells containers apart.
pub fn probes(prefix: &str, subject: Subject<'_>, run: &Run) -> Vec<Lane> {
    let lane = |kind: ProbeKind| {
        let probe = subject.probe(kind)?;
        let bursts: Vec<Burst> = run.attempts[kind as usize].clone();
        let mut lane =
            Lane::new(if prefix.is_empty() { kind.title().to_owned() } else { format!("{prefix}{}", kind.name()) });
        if subject.working(kind).is_none() {
            lane.bar(
                -Time::FOREVER,
                Time::FOREVER,
                Tone::Busy,
                "never gives a result",
                "A probe names a port that the container does not declare.",
            );
        } else {
            let note = "`initialDelaySeconds`: no check runs yet.";
            // A process that was up before the scene began is past its delay.
            for instance in run.instances.iter().filter(|instance| instance.start >= Time::ZERO) {
                let end = (instance.start + probe.delay()).min(instance.exit());
                lane.bar(instance.start, end, Tone::Faint, "initial delay", note);
            }
        }
        lane.attempts =
            Some(Attempts { probe: kind, failures: probe.failures(), successes: probe.successes(), bursts });
        Some(lane)
    };
    ProbeKind::ALL.into_iter().filter_map(lane).collect()
}

pub fn stopping(lane: &mut Lane, subject: Subject<'_>, end: End) {
    lane.bar(end.decided, end.sigterm, Tone::Busy, "preStop", "The hook's time comes out of the grace period.");
    let note = match (end.by_sigkill, subject.told(Fact::Stop)) {
        (true, _) => "SIGTERM was sent; SIGKILL ends it when the grace period is over.",
        (false, Some(_)) => "SIGTERM was sent, and it exits by itself.",
        (false, None) => "SIGTERM was sent. This length is assumed: say how long yours takes to stop.",
    };
    lane.bar(
        end.sigterm,
        end.exit,
        Tone::Busy,
        if end.by_sigkill { "stopping, until SIGKILL" } else { "stopping" },
        note,
    );
}

/// The waits between processes.
pub fn back_offs(lane: &mut Lane, run: &Run, restarts: bool) {
    let next_starts = run.instances.iter().skip(1).map(|next| next.start).chain([Time::FOREVER]);
    for (instance, next) in run.instances.iter().zip(next_starts) {
        match (restarts, next - instance.exit()) {
            (false, _) => lane.bar(instance.exit(), next, Tone::Quiet, "ended, for good", "`restartPolicy: Never`."),
            (true, Time::FOREVER) => lane.bar(instance.exit(), run.until, Tone::Busy, "back-off", "CrashLoopBackOff."),
            (true, wait) => lane.bar(
                instance.exit(),
                next,
                Tone::Busy,
                format!("back-off, {wait}"),
                "The kubelet waits in CrashLoopBackOff.",
            ),
        }
    }
}

/// The container as the kubelet sees it.
pub fn container(subject: Subject<'_>, run: &Run) -> Lane {
    let mut lane = Lane::new("Container");
    for (restarts, instance) in run.instances.iter().enumerate() {
        lane.bar(
            instance.start,
            instance.post_start_ends,
            Tone::Busy,
            "postStart",
            "No probe runs until the hook returns.",
        );
        let label = if restarts == 0 { "running".to_owned() } else { format!("running, restart {restarts}") };
        lane.bar(
            instance.post_start_ends,
            instance.end.map_or(Time::FOREVER, |end| end.decided),
            Tone::Quiet,
            label,
            "",
        );
        if let Some(end) = instance.end {
            stopping(&mut lane, subject, end);
        }
    }
    back_offs(&mut lane, run, subject.restarts());
    lane
}

fn is_serving(instances: &[Instance], time: Time) -> bool {
    let current = instances[..instances.partition_point(|instance| instance.start <= time)].last();
    current.is_some_and(|instance| {
        (instance.booted..instance.exit()).contains(&time)
            && !instance.episode.is_some_and(|episode| (episode.from..episode.until).contains(&time))
    })
}

/// What becomes of requests. `ready` are the pod's stretches in the endpoints.
pub fn traffic(subject: Subject<'_>, run: &Run, ready: &[(Time, Time)], from: Time) -> Lane {
    let lag = subject.given.lag.unwrap_or_default();
    let routed: Vec<_> = ready
        .iter()
        .map(|&(since, until)| (if since <= from && from < Time::ZERO { since } else { since + lag }, until + lag))
        .collect();
    let of_app = run.instances.iter().flat_map(|instance| {
        [instance.start, instance.booted, instance.exit()]
            .into_iter()
            .chain(instance.episode.into_iter().flat_map(|episode| [episode.from, episode.until]))
    });
    let mut changes: Vec<_> = of_app
        .chain(routed.iter().flat_map(|&(since, until)| [since, until]))
        .chain([from])
        .filter(|&time| time < run.until)
        .collect();
    changes.sort();
    let state = |time: Time| {
        routed.iter().any(|&(since, until)| (since..until).contains(&time)).then(|| is_serving(&run.instances, time))
    };
    changes.dedup_by_key(|&mut time| state(time));
    let mut lane = Lane::new("Traffic");
    for (index, &since) in changes.iter().enumerate() {
        let until = changes.get(index + 1).copied().unwrap_or(Time::FOREVER);
        let length = if until.is_forever() { String::new() } else { format!(", {}", until - since) };
        match state(since) {
            Some(true) => lane.bar(since, until, Tone::Good, "served", ""),
            Some(false) => lane.bar(
                since,
                until,
                Tone::Bad,
                format!("failing{length}"),
                "Requests still go to a pod that cannot answer them.",
            ),
            None => {
                lane.bar(since, until, Tone::Quiet, format!("out of endpoints{length}"), "It gets no new connections.")
            }
        }
    }
    lane
}

/// App, probes, container and traffic, for a container that was up when the scene began.
pub fn running(subject: Subject<'_>, fault: Fault, run: &Run, from: Time, origin: Time) -> Scene {
    let mut lanes = vec![app("App", subject, fault, run)];
    let has_attempts = |lane: &Lane| {
        lane.attempts.as_ref().is_some_and(|attempts| {
            attempts.probe != ProbeKind::Startup || subject.working(ProbeKind::Liveness).is_some()
        })
    };
    lanes.extend(probes("", subject, run).into_iter().filter(has_attempts));
    lanes.extend([container(subject, run), traffic(subject, run, &run.ready, from)]);
    let mut scene = Scene { from, to: run.until, origin, lanes, ..Scene::default() };
    let (removed, end) = (run.removed(), run.first_end());
    let back = removed.and_then(|removed| run.ready_from(removed));
    scene.milestone("removed", removed.filter(|_| removed != back));
    scene.milestone("killed", end.map(|end| end.decided));
    scene.milestone("SIGKILL", end.filter(|end| end.by_sigkill).map(|end| end.exit));
    scene.milestone("Ready", back);
    scene
}

/// The last two lanes of `running`.
pub fn container_and_traffic(scene: &mut Scene) -> Option<(&mut Lane, &mut Lane)> {
    let (traffic, above) = scene.lanes.split_last_mut()?;
    Some((above.last_mut()?, traffic))
}
