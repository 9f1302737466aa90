//! The app breaks, is restarted and comes back.

use super::{Telling, lanes, last_of};
use crate::model::{HandlerKind, ProbeKind, Range, Time};
use crate::report::chart::{Grip, Handle};
use crate::report::headline;
use crate::timing::sim::{self, Lean, Script, witness};
use crate::timing::{Fact, Fault, Figure, Figures, Subject};

/// The sentence and the figures, which need no run.
pub fn answer(subject: Subject<'_>, fault: Fault, telling: &mut Telling) -> Figures {
    let figures = Figures::of(subject, fault);
    telling.sentence = headline::sentence(subject, fault, &figures);
    headline::HEADLINE.into_iter().for_each(|figure| telling.figure(subject, fault, &figures, figure));
    telling.row(Figure::Restart.name(), Figure::Restart.title(), figures[Figure::Restart]);
    figures
}

pub fn tell(subject: Subject<'_>, fault: Fault, telling: &mut Telling) {
    let figures = answer(subject, fault, telling);
    let outage = figures[Figure::Outage];
    if !figures[Figure::Restart].is_never() {
        for figure in [Figure::Stop, Figure::FirstReady] {
            telling.row(figure.name(), figure.title(), figures[figure]);
        }
    }
    if fault == Fault::Slow {
        headroom(subject, telling);
    }

    let period = witness::longest_period(subject);
    let horizon =
        last_of([Figure::Removal, Figure::Kill, Figure::Restart, Figure::Outage].map(|figure| figures[figure]))
            .max(period * 3)
            + period;
    let horizon = horizon.max(telling.play.lasts);
    let mut script = witness::breaking(subject, fault, telling.play.lean, telling.play.at, horizon);
    aim_second_start(subject, &mut script);
    let at = script.episode.map_or(Time::ZERO, |episode| episode.from);
    let mut scene = lanes::running(subject, fault, &sim::play(subject, &script), script.begins, at);
    if let Some((container, traffic)) = lanes::container_and_traffic(&mut scene) {
        container.window(if subject.restarts() { "restart begins" } else { "killed" }, at, figures[Figure::Kill]);
        container.window("running again", at, figures[Figure::Restart]);
        traffic.window("removed", at, figures[Figure::Removal]);
        traffic.window("serving again", at, outage);
    }
    scene.handles.push(Handle {
        grip: Grip::Fault,
        at,
        reach: Range::new(script.begins + period.scaled(0.1), horizon.scaled(0.75)),
    });
    telling.scene = Some(scene);
}

/// The tickers' phases are spent on the kill, so only a sync can hasten or delay the new process's Ready.
fn aim_second_start(subject: Subject<'_>, script: &mut Script) {
    let Some(probe) = subject.probe(ProbeKind::Readiness) else { return };
    let can_pass = probe.delay().max(script.boot).beyond(script.lean.pick_finite(subject.post_start()));
    match script.lean {
        Lean::Earliest => script.start_syncs = vec![can_pass; 2],
        Lean::Latest => {
            script.start_syncs = (can_pass > Time::ZERO).then(|| can_pass - Time::INSTANT).into_iter().collect()
        }
        Lean::Typical => {}
    }
}

fn headroom(subject: Subject<'_>, telling: &mut Telling) {
    let response = subject.assumed(Fact::Response);
    for kind in [ProbeKind::Readiness, ProbeKind::Liveness] {
        if let Some(probe) = subject.working(kind).filter(|probe| !probe.uses(HandlerKind::Tcp)) {
            let left = match probe.timeout().beyond(response) {
                Time::ZERO => format!("none, it is {} too slow", response - probe.timeout()),
                left => left.to_string(),
            };
            telling.row(
                if kind == ProbeKind::Liveness { "livenessHeadroom" } else { "readinessHeadroom" },
                format!("Time to spare in a {} check", kind.name()),
                left,
            );
        }
    }
}
