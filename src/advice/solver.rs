//! Settings from targets: of all that meet them, the nearest to the usual advice.

use crate::model::{Change, Container, Field, ProbeKind, Time};
use crate::timing::SLACK;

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

/// Period, timeout and failure threshold. The delay is 0, and one success is enough.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    period: i64,
    timeout: i64,
    failures: i64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Conflict {
    pub targets: Vec<Target>,
    /// Any one of these, in place of its target, ends the conflict.
    pub nearest: Vec<(Target, Time)>,
}

pub type Probes = [Option<Settings>; 3];

const PERIODS: [i64; 12] = [1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 60];
/// With a period and a timeout of 1 s, a verdict comes this long after the longest tolerated stall.
const LEAST_MARGIN: Time = Time::secs(2);

/// How many periods it takes to cover `time`.
fn periods_in(time: Time, period: i64) -> i64 {
    (time + Time::secs(period) - Time::INSTANT).count(Time::secs(period))
}

impl Settings {
    /// For an app that fails at once.
    fn earliest(self) -> i64 {
        (self.failures - 1) * self.period
    }

    /// For an app that hangs.
    fn latest(self) -> i64 {
        self.failures * self.period + self.timeout
    }

    /// How far it is from a period of 10 s, three failures and a timeout of up to half the period.
    fn oddness(self) -> f64 {
        let ratio = |value: i64, usual: f64| (value as f64 / usual).ln().abs();
        ratio(self.period, 10.0)
            + ratio(self.failures, 3.0) * if self.failures < 3 { 3.0 } else { 0.9 }
            + ratio(self.timeout, 5.0) * 0.2
    }

    pub fn values(self) -> [i64; 5] {
        [0, self.period, self.timeout, self.failures, 1]
    }

    /// A startup probe that always outlasts this boot.
    pub fn covering(boot: Time) -> Self {
        let period = if boot > Time::secs(120) { 10 } else { 5 };
        Self {
            period,
            timeout: 2,
            failures: (periods_in(boot + SLACK + Time::INSTANT, period) + 1).clamp(3, i32::MAX.into()),
        }
    }
}

fn candidates(stall: Time, limit: Time, longest_period: Time) -> Vec<Settings> {
    let of_period = |period: i64| {
        let fewest = periods_in(stall, period) + 1;
        (fewest..fewest + 12).filter_map(move |failures| {
            let room = limit.count(Time::secs(1)) - failures * period;
            (room >= 1 && failures <= i32::MAX.into()).then_some(Settings {
                period,
                timeout: (period / 2).clamp(1, 5).min(room),
                failures,
            })
        })
    };
    PERIODS.into_iter().filter(|&period| Time::secs(period) <= longest_period).flat_map(of_period).collect()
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
            let least = Time::secs(periods_in(stall, 1)) + LEAST_MARGIN;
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

    pub fn solve(&self) -> Result<Probes, Vec<Conflict>> {
        let readiness =
            candidates(self.stall_for(Target::Removal), self.limit(Target::Removal), self.limit(Target::Recovery));
        let liveness = candidates(self.stall_for(Target::Kill), self.limit(Target::Kill), Time::FOREVER);
        // Liveness should give readiness time to act first, and at the very least never be the quicker.
        let cost = |&(ready, live): &(&Settings, &Settings)| {
            let order = f64::from(u8::from(live.earliest() + live.timeout < ready.latest())) * 1.5
                + f64::from(u8::from(live.earliest() <= ready.earliest())) * 10.0;
            ready.oddness() + live.oddness() + order
        };
        let pairs = readiness.iter().flat_map(|ready| liveness.iter().map(move |live| (ready, live)));
        let (_, (&ready, &live)) =
            pairs.map(|pair| (cost(&pair), pair)).min_by(|a, b| a.0.total_cmp(&b.0)).ok_or_else(|| self.conflicts())?;
        let boot = self.times[Target::Boot as usize]
            .filter(|&boot| boot > Time::ZERO && boot + SLACK >= Time::secs(live.earliest()));
        Ok([boot.map(Settings::covering), Some(live), Some(ready)])
    }
}

/// What gives a container these settings, and leaves its handlers and its other probes alone.
pub fn changes(probes: &Probes, container: Option<&Container>) -> Vec<Change> {
    let mut changes = Vec::new();
    let existing = |kind| container.and_then(|container| container.probe(kind));
    for kind in [ProbeKind::Liveness, ProbeKind::Readiness, ProbeKind::Startup] {
        let Some(settings) = probes[kind as usize] else { continue };
        if existing(kind).is_none() {
            changes.push(if kind == ProbeKind::Startup {
                Change::SwitchOnLike(kind, ProbeKind::Liveness)
            } else {
                Change::Switch(kind, true)
            });
        }
        for (field, value) in Field::ALL.into_iter().zip(settings.values()) {
            // A chart's switched-off probe has values of its own waiting, so every field is set.
            let has_hidden_values = container.is_some_and(|container| container.switches[kind as usize].is_some());
            let present = existing(kind).map_or(Some(field.default_value()).filter(|_| !has_hidden_values), |probe| {
                probe.setting(field).known()
            });
            changes.extend((present != Some(value)).then_some(Change::Field(kind, field, Some(value))));
        }
    }
    changes
}
