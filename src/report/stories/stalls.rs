//! The app stalls for a while, then heals by itself.

use super::{Play, Telling, lanes, last_of};
use crate::model::{ProbeKind, Range, Time};
use crate::report::chart::{Grip, Handle};
use crate::report::headline;
use crate::timing::sim::{self, Episode, Lean, witness};
use crate::timing::{Fault, Figure, Figures, Subject, attempts, stall};

pub fn tell(subject: Subject<'_>, fault: Fault, telling: &mut Telling) {
    let [removal, kill] =
        [ProbeKind::Readiness, ProbeKind::Liveness].map(|kind| stall::threshold(subject, kind, fault));
    telling.sentence = sentence(stall::noticed(subject, fault), removal, kill);
    let (figures, period, play) = (Figures::of(subject, fault), witness::longest_period(subject), telling.play);
    for (name, label, kind, threshold) in [
        ("stallRemoves", "Stall that marks it NotReady", ProbeKind::Readiness, removal),
        ("stallKills", "Stall that restarts it", ProbeKind::Liveness, kill),
    ] {
        match threshold {
            _ if threshold.is_never() => telling.card(name, label, "none", headline::why_none(subject, kind)),
            _ if !threshold.is_bounded() => telling.card(name, label, threshold, "a TCP probe can miss any stall"),
            _ => telling.card(name, label, threshold, "depends on when the checks fall"),
        }
    }
    telling.figure(subject, fault, &figures, Figure::Recovery);

    let extreme = (play.lean != Lean::Typical && play.at.is_none() && play.stall.is_none())
        .then(|| witness::recovering(subject, fault, play.lean))
        .flatten();
    let mut script = extreme.unwrap_or_else(|| witness::breaking(subject, fault, play.lean, play.at, Time::ZERO));
    let Some(Episode { from, until, fails_liveness, .. }) = script.episode else { return };
    let length = if until.is_forever() {
        play.stall.unwrap_or_else(|| telling_length(subject, fault, period))
    } else {
        until - from
    };
    let fails_liveness = play.fails_liveness.unwrap_or(fails_liveness);
    script.episode = Some(Episode { fails_liveness, ..Episode::new(from, from + length) });
    let back = last_of([figures[Figure::Recovery] + length, figures[Figure::Removal], kill]).max(length);
    script.horizon = (from + back).max(period * 3) + period * 2;
    script.horizon = script.horizon.max(from + play.lasts);
    if sim::play(subject, &script).first_end().is_some() {
        script.horizon = script.horizon.max(from + last_of([figures[Figure::Outage]]) + period);
    }
    telling.play = Play { stall: Some(length), fails_liveness: Some(fails_liveness), ..play };

    let run = sim::play(subject, &script);
    let mut scene = lanes::running(subject, fault, &run, script.begins, from);
    scene.milestone("heals", Some(from + length));
    if let Some((container, traffic)) = lanes::container_and_traffic(&mut scene) {
        container.window(
            "if it lasts, restart begins",
            from,
            if fails_liveness { figures[Figure::Kill] } else { Range::NEVER },
        );
        traffic.window("if it lasts, removed", from, figures[Figure::Removal]);
        traffic.window("Ready again", from + length, figures[Figure::Recovery]);
    }
    scene.handles.push(Handle {
        grip: Grip::Fault,
        at: from,
        reach: Range::new(script.begins + period.scaled(0.1), script.horizon.scaled(0.75)),
    });
    scene.handles.push(Handle {
        grip: Grip::Heal,
        at: from + length,
        reach: Range::new(from + Time::millis(100), script.horizon),
    });
    telling.scene = Some(scene);
}

fn sentence(noticed: Range, removal: Range, kill: Range) -> String {
    if noticed.is_never() {
        return "No probe notices a stall of this kind, however long.".to_owned();
    }
    let effect = |lead: &str, threshold: Range, what: &str| {
        let some = match threshold.min {
            Time::ZERO => "**Any** stall".to_owned(),
            shortest => format!("{lead} longer than **{shortest}**"),
        };
        let always =
            if threshold.is_bounded() { format!("; **{}** always does", threshold.max) } else { String::new() };
        (!threshold.is_never()).then(|| format!("{some} can {what}{always}."))
    };
    let removes = effect("A stall", removal, "mark it NotReady");
    let restarts = effect(if removes.is_some() { "One" } else { "A stall" }, kill, "restart it");
    [removes, restarts].into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// A stall just long enough to trip the first probe that watches it.
fn telling_length(subject: Subject<'_>, fault: Fault, period: Time) -> Time {
    let probe = subject.working(ProbeKind::Readiness).or(subject.working(ProbeKind::Liveness));
    let trip = probe.map_or(Range::NEVER, |probe| attempts::detection(subject, probe, fault));
    if trip.is_never() { period * 2 } else { trip.min + period.scaled(0.4) + Time::millis(500) }
}
