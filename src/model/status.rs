//! What kubectl reported of a pod.

use std::fmt;

use chrono::{DateTime, FixedOffset, Timelike};

use super::{Range, Span, Time};

/// A moment in the time zone that the paste gave it in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp(DateTime<FixedOffset>);

impl Stamp {
    /// As in YAML, or as `describe` prints it. A process that never ran has 1970 for its start.
    pub fn parse(text: &str) -> Option<Self> {
        let without_weekday = text.split_once(", ").map_or(text, |(_, rest)| rest);
        DateTime::parse_from_rfc3339(text)
            .or_else(|_| DateTime::parse_from_rfc2822(without_weekday))
            .ok()
            .filter(|time| time.timestamp() > 86_400)
            .map(Self)
    }

    pub fn since(self, earlier: Self) -> Time {
        Time::secs(self.0.timestamp() - earlier.0.timestamp())
    }

    pub fn rfc3339(self) -> String {
        self.0.to_rfc3339()
    }

    fn clock(self, later: Time) -> String {
        let seconds =
            (i64::from(self.0.num_seconds_from_midnight()) + later.count(Time::secs(1)) % 86_400).rem_euclid(86_400);
        format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
    }

    fn zone(self) -> String {
        if self.0.offset().local_minus_utc() == 0 { "UTC".to_owned() } else { self.0.offset().to_string() }
    }

    /// The clock times of a range that is counted from this moment.
    pub fn plus(self, range: Range) -> String {
        match range.max < Time::secs(86_400) {
            true => format!("{}–{} {}", self.clock(range.min), self.clock(range.max), self.zone()),
            false => format!("{} {} or later", self.clock(range.min), self.zone()),
        }
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.clock(Time::ZERO), self.zone())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    Waiting,
    Running,
    Terminated,
}

impl Phase {
    pub const ALL: [Self; 3] = [Self::Waiting, Self::Running, Self::Terminated];

    pub fn key(self) -> &'static str {
        ["waiting", "running", "terminated"][self as usize]
    }
}

/// A container's present or last state.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub phase: Phase,
    pub reason: String,
    pub message: String,
    pub exit_code: Option<i64>,
    pub started: Option<Stamp>,
    pub finished: Option<Stamp>,
    pub span: Span,
}

impl State {
    pub fn length(&self) -> Option<Time> {
        Some(self.finished?.since(self.started?)).filter(|&length| length >= Time::ZERO)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Observed {
    pub state: State,
    pub last: Option<State>,
    pub is_ready: bool,
    pub restarts: i64,
}

impl Observed {
    /// The newest run that has ended.
    pub fn last_run(&self) -> Option<&State> {
        [Some(&self.state), self.last.as_ref()].into_iter().flatten().find(|state| state.phase == Phase::Terminated)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Event {
    pub is_warning: bool,
    pub reason: String,
    pub message: String,
    pub count: i64,
    /// How long before the paste it was last seen.
    pub age: Option<Time>,
    pub span: Span,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Condition {
    pub kind: String,
    pub holds: bool,
    pub message: String,
    pub span: Span,
}

/// A row of `kubectl get pods`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listed {
    pub status: String,
    pub is_ready: bool,
    pub restarts: i64,
    pub age: Option<Time>,
    pub span: Span,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    /// `Running`, `Pending` and so on; empty where the paste does not say.
    pub phase: String,
    pub reason: String,
    pub is_deleting: bool,
    pub conditions: Vec<Condition>,
    pub events: Vec<Event>,
    pub listed: Option<Listed>,
    pub span: Span,
}

impl Status {
    pub fn condition(&self, kind: &str) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.kind == kind)
    }

    /// The newest event that passes.
    pub fn event(&self, test: impl Fn(&Event) -> bool) -> Option<&Event> {
        self.events.iter().rev().filter(|event| test(event)).min_by_key(|event| event.age.unwrap_or(Time::FOREVER))
    }
}
