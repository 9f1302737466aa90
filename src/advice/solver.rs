//! Settings from targets: of all that meet them, the nearest to what the container has, or to the usual advice.

use super::settings;
use crate::model::{Change, Field, Probe, ProbeKind, Span, Time};
use crate::timing::sizing::{self, LEAST_MARGIN, whole_seconds};
use crate::timing::starting::Survival;
use crate::timing::{Fact, Fault, Subject, Variant};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// The P99 boot time.
    Boot,
    /// A stall this long must not restart the container.
    Stall,
    /// The rest are the latest that each figure may be.
    Removal,
    Kill,
    Recovery,
}

impl Target {
    pub const ALL: [Self; 5] = [Self::Boot, Self::Stall, Self::Removal, Self::Kill, Self::Recovery];
    pub const MOST: Time = Time::secs(1_000_000);

    pub fn name(self) -> &'static str {
        ["boot", "stall", "removal", "kill", "recovery"][self as usize]
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Boot => "Slowest boot to allow",
            Self::Stall => "Stall to tolerate",
            Self::Removal => "Out of endpoints within",
            Self::Kill => "Restart begins within",
            Self::Recovery => "Ready again within",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Targets {
    pub times: [Option<Time>; Target::ALL.len()],
    /// The stall must not take the pod out of the endpoints either.
    pub stall_keeps_traffic: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Conflict {
    pub targets: Vec<Target>,
    /// Any one of these, in place of its target, ends the conflict.
    pub nearest: Vec<(Target, Time)>,
}

const PERIODS: [i64; 12] = [1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 60];
const TUNED: [Field; 4] = [Field::Period, Field::Timeout, Field::Failures, Field::Successes];
const USUAL: [i64; 4] = [10, 5, 3, 1];
/// Only this many of each probe's candidates are paired with the other's.
const MOST_PAIRED: usize = 300;

/// Values for [`TUNED`], with what they do.
#[derive(Clone, Copy)]
struct Candidate {
    values: [i64; 4],
    /// The verdict on an app that fails at once, at the earliest.
    earliest: Time,
    /// The verdict on one that hangs.
    earliest_hang: Time,
    latest: Time,
    recovery: Time,
}

impl Candidate {
    /// Judged as a probe that sees the fault, which a TCP one may not.
    fn of(subject: Subject<'_>, kind: ProbeKind, values: [i64; 4]) -> Self {
        let mut probe = Probe::with_defaults(kind, Span::default());
        TUNED.into_iter().zip(values).for_each(|(field, value)| probe.write(field, value, Span::default()));
        let (hang, earliest) = (subject.detection(&probe, Fault::Hang), subject.detection(&probe, Fault::Error).min);
        Self {
            values,
            earliest,
            earliest_hang: hang.min,
            latest: hang.max,
            recovery: subject.recovery(&probe, Fault::Hang).max,
        }
    }

    fn distance(self, from: [i64; 4]) -> f64 {
        let [period, timeout, failures, _] = self.values;
        let weights = [1.0, 0.4, if failures < from[2].min(3) { 3.0 } else { 0.9 }, 0.5];
        let each = (0..4).map(|index| (self.values[index] as f64 / from[index] as f64).ln().abs() * weights[index]);
        let leaves_no_rest = timeout > 1 && timeout * 2 > period && self.values[..2] != from[..2];
        each.sum::<f64>() + f64::from(u8::from(leaves_no_rest))
    }
}

fn present(subject: Subject<'_>, kind: ProbeKind) -> Option<[i64; 4]> {
    subject.probe(kind).map(|probe| TUNED.map(|field| probe.setting(field).value))
}

/// Liveness should give readiness time to act first, and at the very least never be the quicker.
fn disorder(liveness: Option<Candidate>, readiness: Option<Candidate>) -> f64 {
    liveness.zip(readiness).map_or(0.0, |(live, ready)| {
        f64::from(u8::from(live.earliest_hang < ready.latest)) * 1.5
            + f64::from(u8::from(live.earliest <= ready.earliest)) * 10.0
    })
}

impl Targets {
    fn limit(&self, target: Target) -> Time {
        self.times[target as usize].unwrap_or(Time::FOREVER)
    }

    fn stall_for(&self, limit: Target) -> Time {
        self.times[Target::Stall as usize]
            .filter(|_| limit == Target::Kill || self.stall_keeps_traffic)
            .unwrap_or_default()
    }

    fn conflicts(&self) -> Vec<Conflict> {
        let against_stall = [Target::Removal, Target::Kill].into_iter().filter_map(|target| {
            let (stall, limit) = (self.stall_for(target), self.limit(target));
            let least = Time::secs(whole_seconds(stall)) + LEAST_MARGIN;
            let shorter_stall = (stall > Time::ZERO && limit >= LEAST_MARGIN)
                .then(|| (Target::Stall, limit.whole_secs() - LEAST_MARGIN));
            let targets = shorter_stall.map(|(stall, _)| stall).into_iter().chain([target]).collect();
            (limit < least)
                .then(|| Conflict { targets, nearest: std::iter::once((target, least)).chain(shorter_stall).collect() })
        });
        let too_quick = (self.limit(Target::Recovery) < Time::secs(1))
            .then(|| Conflict { targets: vec![Target::Recovery], nearest: vec![(Target::Recovery, Time::secs(1))] });
        against_stall.chain(too_quick).collect()
    }

    /// What one probe could be, the nearest first. None stands for leaving it out.
    fn candidates(&self, subject: Subject<'_>, kind: ProbeKind) -> Vec<(f64, Option<Candidate>)> {
        let (target, recovery) = match kind {
            ProbeKind::Readiness => (Target::Removal, self.limit(Target::Recovery)),
            _ => (Target::Kill, Time::FOREVER),
        };
        let (stall, limit) = (self.stall_for(target), self.limit(target));
        let is_wanted = !limit.min(recovery).is_forever() || !subject.container().has_probes();
        let Some(from) = present(subject, kind).or(is_wanted.then_some(USUAL)) else { return vec![(0.0, None)] };
        let mut values = Vec::new();
        for period in PERIODS.into_iter().chain([from[0]]) {
            let fewest = sizing::failures_to_tolerate(stall, Time::secs(period));
            let mut timeouts = vec![from[1], from[1].min(period / 2).max(1), from[1].min(2), 1];
            timeouts.dedup();
            for timeout in timeouts {
                let most = sizing::failures_within(limit, Time::secs(period), Time::secs(timeout)).min(i32::MAX.into());
                let nearest = from[2].min(most).max(fewest);
                let successes = recovery.count(Time::secs(period)).clamp(1, from[3]);
                let failures = (nearest - 2).max(fewest)..=(nearest + 10).min(most);
                values.extend(failures.map(|failures| [period, timeout, failures, successes]));
            }
        }
        let all = values.into_iter().map(|values| Candidate::of(subject, kind, values));
        let meeting = all.filter(|each| each.earliest >= stall && each.latest <= limit && each.recovery <= recovery);
        let mut ranked: Vec<_> = meeting.map(|each| (each.distance(from), Some(each))).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked.truncate(MOST_PAIRED);
        ranked
    }

    /// Handlers and delays stay as they are, and so does a probe that already does what is asked.
    pub fn solve(&self, subject: Subject<'_>) -> Result<Vec<Change>, Vec<Conflict>> {
        const KINDS: [ProbeKind; 2] = [ProbeKind::Liveness, ProbeKind::Readiness];
        let [liveness, readiness] = KINDS.map(|kind| self.candidates(subject, kind));
        let [live_now, ready_now] =
            KINDS.map(|kind| present(subject, kind).map(|values| Candidate::of(subject, kind, values)));
        let accepted = disorder(live_now, ready_now);
        let pairs = liveness.iter().flat_map(|live| readiness.iter().map(move |ready| (live, ready)));
        let costed = pairs.map(|(live, ready)| {
            (live.0 + ready.0 + (disorder(live.1, ready.1) - accepted).max(0.0), [live.1, ready.1])
        });
        let (_, best) = costed.min_by(|a, b| a.0.total_cmp(&b.0)).ok_or_else(|| self.conflicts())?;
        let chosen = KINDS.into_iter().zip(best).filter_map(|(kind, candidate)| Some((kind, candidate?.values)));
        let mut changes: Vec<_> =
            chosen.flat_map(|(kind, values)| settings::set(subject, kind, TUNED.into_iter().zip(values))).collect();
        if let Some(boot) = self.times[Target::Boot as usize].or(subject.told(Fact::Boot)) {
            let tuned = Variant::changed(subject, &changes);
            let booting = Variant::of(tuned.subject(), |_, given| given.set_for(&subject.id(), Fact::Boot, Some(boot)));
            if booting.subject().boot_survival() != Survival::Always {
                changes.extend(settings::startup_probe(booting.subject(), boot).changes);
            }
        }
        Ok(changes)
    }
}
