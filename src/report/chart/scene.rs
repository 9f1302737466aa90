use crate::model::{ProbeKind, Range, Time};
use crate::timing::sim::Burst;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Good,
    Bad,
    /// Something is being stopped or waited for.
    Busy,
    Quiet,
    /// Nothing happens yet.
    Faint,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bar {
    pub from: Time,
    pub to: Time,
    pub tone: Tone,
    pub label: String,
    /// What it means, for someone who points at it.
    pub note: String,
}

/// The earliest and the latest that an event can come, whatever this one run did.
#[derive(Clone, Debug, PartialEq)]
pub struct Window {
    pub label: String,
    pub counted_from: Time,
    pub range: Range,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Attempts {
    pub probe: ProbeKind,
    pub failures: i64,
    pub successes: i64,
    pub bursts: Vec<Burst>,
}

/// Something that was observed at one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Point {
    pub at: Time,
    pub is_bad: bool,
    pub note: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lane {
    pub points: Vec<Point>,
    pub label: String,
    pub bars: Vec<Bar>,
    pub attempts: Option<Attempts>,
    pub windows: Vec<Window>,
    /// One of many alike.
    pub is_slim: bool,
    pub kills: Vec<Time>,
    pub stack: Option<Stack>,
}

impl Lane {
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    /// Adds a bar, unless it would be empty.
    pub fn bar(&mut self, from: Time, to: Time, tone: Tone, label: impl Into<String>, note: impl Into<String>) {
        if from < to {
            self.bars.push(Bar { from, to, tone, label: label.into(), note: note.into() });
        }
    }

    /// Adds a window, unless its event never comes or is unknown.
    pub fn window(&mut self, label: &str, counted_from: Time, range: Range) {
        if !range.is_never() && !range.unknown {
            self.windows.push(Window { label: label.to_owned(), counted_from, range });
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Milestone {
    pub at: Time,
    pub label: String,
}

/// What a handle moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Grip {
    Fault,
    Heal,
    Boot,
    Fix,
    Lag,
    Duration,
}

impl Grip {
    pub fn description(self) -> &'static str {
        [
            "When the fault strikes",
            "When the app heals",
            "When the app has booted",
            "When the cause is fixed",
            "When the load balancer catches up",
            "When the outage or the spike ends",
        ][self as usize]
    }

    pub fn label(self) -> &'static str {
        ["fault", "heals", "booted", "fixed", "lag ends", "ends"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Handle {
    pub grip: Grip,
    pub at: Time,
    /// How far it can be dragged.
    pub reach: Range,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    pub from: Time,
    pub to: Time,
    /// The moment that the axis calls 0.
    pub origin: Time,
    /// Its times count from a midnight, and are shown as a clock's.
    pub is_on_clock: bool,
    /// It shows all replicas, and its windows are the spread of simulated runs rather than bounds.
    pub is_of_replicas: bool,
    /// Of `lanes` and of `earlier`, where there are both.
    pub headings: [&'static str; 2],
    pub lanes: Vec<Lane>,
    pub milestones: Vec<Milestone>,
    pub handles: Vec<Handle>,
    /// The lanes of another run, drawn below on the same axis.
    pub earlier: Vec<Lane>,
}

pub fn clock(time: Time) -> String {
    let seconds = time.count(Time::secs(1)).rem_euclid(86_400);
    format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

impl Scene {
    pub fn label(&self, time: Time) -> String {
        if self.is_on_clock { clock(time) } else { (time - self.origin).to_string() }
    }

    pub fn milestone(&mut self, label: &str, at: Option<Time>) {
        if let Some(at) = at.filter(|&at| at <= self.to) {
            self.milestones.push(Milestone { at, label: format!("{label} {}", self.label(at)) });
        }
    }

    /// One whose figure counts from another moment than the origin.
    pub fn milestone_since(&mut self, label: &str, at: Time, (moment, name): (Time, &str)) {
        if at <= self.to {
            self.milestones.push(Milestone { at, label: format!("{label} {} after {name}", at - moment) });
        }
    }

    /// Puts `before` underneath, with the two origins in line.
    pub fn over(mut self, before: Self) -> Self {
        let shift = self.origin - before.origin;
        (self.from, self.to) = (self.from.max(before.from + shift), self.to.max(before.to + shift));
        (self.earlier, self.headings) = (before.lanes, ["After", "Before"]);
        for lane in &mut self.earlier {
            lane.bars.iter_mut().for_each(|bar| (bar.from, bar.to) = (bar.from + shift, bar.to + shift));
            lane.windows.iter_mut().for_each(|window| window.counted_from += shift);
            lane.attempts.iter_mut().flat_map(|attempts| &mut attempts.bursts).for_each(|burst| burst.start += shift);
        }
        self
    }

    /// This run in one line.
    pub fn summary(&self) -> String {
        let mut milestones: Vec<_> = self.milestones.iter().collect();
        milestones.sort_by_key(|milestone| milestone.at);
        milestones.iter().map(|milestone| milestone.label.as_str()).collect::<Vec<_>>().join(", ")
    }
}

#[derive(Clone, Debug)]
pub struct Stack {
    /// From the bottom up.
    pub layers: Vec<(Tone, &'static str)>,
    /// From each moment on, an amount for each layer.
    pub steps: Vec<(Time, Vec<f64>)>,
    /// The sum that fills the lane.
    pub full: f64,
    /// Written into the lane.
    pub scale: String,
    pub spelt: fn(f64) -> String,
}

impl PartialEq for Stack {
    fn eq(&self, other: &Self) -> bool {
        (&self.layers, &self.steps, self.full) == (&other.layers, &other.steps, other.full)
    }
}
