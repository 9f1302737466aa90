//! Scripts that reach the ends of the ranges, and the everyday ones between them.

use super::container::{Run, play};
use super::script::{Episode, Lean, Script};
use crate::model::{Probe, ProbeKind, Time};
use crate::timing::attempts::{self, RESYNC};
use crate::timing::starting::{self, Survival};
use crate::timing::{Fault, Subject};

/// The longest period of the probes that watch a running app.
pub fn longest_period(subject: Subject<'_>) -> Time {
    let periods = [ProbeKind::Liveness, ProbeKind::Readiness].into_iter().filter_map(|kind| subject.working(kind));
    periods.map(Probe::period).max().unwrap_or(Time::secs(10))
}

/// A healthy container that fails for good at `at` or, without it, at the moment that suits `lean`:
/// on a tick for the earliest, just after one for the latest.
pub fn breaking(subject: Subject<'_>, fault: Fault, lean: Lean, at: Option<Time>, horizon: Time) -> Script {
    let period = longest_period(subject);
    let (tick, from) = match lean {
        Lean::Earliest => (Time::ZERO, Time::ZERO),
        Lean::Typical => (Time::ZERO, -period.scaled(0.4)),
        Lean::Latest => (-period, Time::INSTANT - period),
    };
    let episode = Some(Episode::new(at.unwrap_or(from), Time::FOREVER));
    Script { established: true, episode, ticks: [tick; 3], ..Script::new(subject, fault, lean, -(period * 2), horizon) }
}

/// Of several scripts, the first whose measure goes furthest in the direction of `lean`.
fn furthest(
    subject: Subject<'_>,
    lean: Lean,
    scripts: impl Iterator<Item = Script>,
    measure: impl Fn(&Script, &Run) -> Option<Time>,
) -> Option<Script> {
    let measured = scripts.filter_map(|script| Some((measure(&script, &play(subject, &script))?, script)));
    measured.min_by_key(|&(time, _)| if lean == Lean::Earliest { time } else { -time }).map(|(_, script)| script)
}

fn every_minute_from(first: Time) -> Vec<Time> {
    (0..64).map(|minute| first + RESYNC * minute).collect()
}

/// A stall whose end gives the earliest or the latest recovery. Liveness is spared where it would
/// not outlast the stall.
pub fn recovering(subject: Subject<'_>, fault: Fault, lean: Lean) -> Option<Script> {
    const MOST_TRIED: usize = 128;
    let probe = subject.working(ProbeKind::Readiness)?;
    let spacing = probe.period().max(probe.timeout());
    let horizon =
        spacing * (probe.failures() + probe.successes() + MOST_TRIED as i64) + longest_period(subject) + RESYNC;
    let mut endless = Script {
        splits_ties: lean == Lean::Earliest,
        fools_tcp: false,
        ..breaking(subject, fault, lean, None, horizon)
    };
    let episode = Episode { fails_liveness: false, ..endless.episode? };
    endless.episode = Some(episode);
    let run = play(subject, &endless);
    let removed = run.removed()?;
    let bursts = run.attempts[ProbeKind::Readiness as usize].iter().filter(|burst| burst.start >= removed);
    let healing_at = |attempt: Time| {
        let (until, resyncs) = if lean == Lean::Earliest {
            (attempt, every_minute_from(attempt))
        } else {
            (attempt + Time::INSTANT, Vec::new())
        };
        Script { episode: Some(Episode { until, ..episode }), resyncs, ..endless.clone() }
    };
    let attempts = bursts.flat_map(|burst| (0..burst.count).map(|index| burst.attempt(index))).take(MOST_TRIED);
    let recovery = |script: &Script, run: &Run| Some(run.ready_from(removed)? - script.episode?.until);
    let best = furthest(subject, lean, attempts.map(healing_at), recovery)?;
    let seen_by_both = Script { episode: Some(Episode { fails_liveness: true, ..best.episode? }), ..best.clone() };
    Some(if play(subject, &seen_by_both).first_end().is_none() { seen_by_both } else { best })
}

/// Sets the phases of a start so that its boot guard strikes as early or as late as it can.
pub fn aim_at_kill(subject: Subject<'_>, script: &mut Script) {
    if let Some(guard) = subject.boot_guard().filter(|_| script.lean != Lean::Typical) {
        let opens = seen(subject, script).max(script.begins + guard.delay());
        script.ticks[guard.kind as usize] = if script.lean == Lean::Earliest { opens } else { opens - Time::INSTANT };
    }
}

fn seen(subject: Subject<'_>, script: &Script) -> Time {
    script.hidden_until.max(script.begins + script.lean.pick_finite(subject.post_start()))
}

/// Sets the phases of a start so that it is Ready as early or as late as it can be.
pub fn aim_at_ready(subject: Subject<'_>, script: &mut Script) {
    if script.lean == Lean::Typical {
        return;
    }
    let (seen, booted) = (seen(subject, script), script.begins + script.boot);
    let opens = |kind| subject.probe(kind).map_or(seen, |probe| seen.max(script.begins + probe.delay()));
    // A tick is best on a moment that lets it pass, and worst just before one.
    let ticks = |moments: [Time; 2]| moments.into_iter().flat_map(|moment| [moment, moment - Time::INSTANT]);
    let mut candidates = Vec::new();
    let is_earliest = script.lean == Lean::Earliest;
    for (startup_tick, fools_tcp) in
        ticks([opens(ProbeKind::Startup), booted]).flat_map(|tick| [(tick, true), (tick, false)])
    {
        let mut base = Script { start_syncs: Vec::new(), splits_ties: is_earliest, fools_tcp, ..script.clone() };
        base.ticks[ProbeKind::Startup as usize] = startup_tick;
        let Some(gate) =
            play(subject, &base).instances.first().map(|first| first.started).filter(|gate| !gate.is_forever())
        else {
            continue;
        };
        let opens = opens(ProbeKind::Readiness).max(gate);
        for readiness_tick in ticks([opens, booted]) {
            let mut candidate = base.clone();
            candidate.ticks[ProbeKind::Readiness as usize] = readiness_tick;
            if let Some(probe) = subject.probe(ProbeKind::Readiness) {
                let is_fooled = !attempts::failing(subject, probe, starting::while_booting(script.fault)).is_bounded();
                let can_pass = if is_fooled { opens } else { opens.max(booted) };
                let by_gate = i64::from(subject.probe(ProbeKind::Startup).is_some() && gate == can_pass);
                let extras = (starting::extra_attempts(subject, probe) - by_gate).clamp(0, 16) as usize;
                match script.lean {
                    Lean::Earliest => {
                        (candidate.start_syncs, candidate.resyncs) =
                            (vec![can_pass - seen; extras], every_minute_from(can_pass + RESYNC))
                    }
                    // Where the startup probe's pass restarts the ticker, only another sync can move it.
                    _ if readiness_tick > gate => {
                        candidates.push(Script { start_syncs: vec![readiness_tick - seen], ..candidate.clone() })
                    }
                    _ => {}
                }
            }
            candidates.push(candidate);
        }
    }
    if let Some(best) =
        furthest(subject, script.lean, candidates.into_iter(), |script, run| run.ready_from(script.begins))
    {
        *script = best;
    }
}

/// Aims at the kill if the boot is in danger, and else at Ready.
pub fn aim_start(subject: Subject<'_>, script: &mut Script) {
    match starting::survival(subject, script.fault) {
        Survival::Always => aim_at_ready(subject, script),
        Survival::Sometimes | Survival::Never => aim_at_kill(subject, script),
    }
}
