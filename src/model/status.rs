//! What kubectl reported of a pod.

use super::{Span, Stamp, Time};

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

impl Event {
    pub fn is_timeout(&self) -> bool {
        ["deadline exceeded", "imeout", "timed out"].iter().any(|words| self.message.contains(words))
    }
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
pub enum PodPhase {
    Pending,
    Running,
    Succeeded,
    Failed,
    Unknown,
}

impl Status {
    /// Nothing in the pod will start again.
    pub fn is_over(&self) -> bool {
        self.is_deleting || matches!(self.phase.parse(), Ok(PodPhase::Succeeded | PodPhase::Failed))
    }
}
