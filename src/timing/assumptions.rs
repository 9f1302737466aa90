use std::collections::BTreeMap;

use super::Version;
use crate::model::{Container, Role, Time};

/// How the app fails.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fault {
    /// Every attempt runs into its timeout.
    #[default]
    Hang,
    /// Every attempt fails at once: refused, a 5xx or a non-zero exit.
    Error,
    /// Every answer takes [`Fact::Response`].
    Slow,
}

impl Fault {
    pub const ALL: [Self; 3] = [Self::Hang, Self::Error, Self::Slow];

    pub fn name(self) -> &'static str {
        ["hang", "error", "slow"][self as usize]
    }
}

/// Something about a container that a manifest cannot say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    /// From start to healthy; for an init container, to its exit.
    Boot,
    /// From SIGTERM to exit; for ever if it ignores the signal.
    Stop,
    Pull,
    PostStart,
    PreStop,
    /// How long a slow answer takes.
    Response,
    /// It crashes this long after each start.
    CrashAfter,
}

impl Fact {
    pub const ALL: [Self; 7] =
        [Self::Boot, Self::Stop, Self::Pull, Self::PostStart, Self::PreStop, Self::Response, Self::CrashAfter];

    pub fn name(self) -> &'static str {
        ["boot", "stop", "pull", "post-start", "pre-stop", "response", "crash-after"][self as usize]
    }

    /// What stands in until the user says. A fact without one widens the ranges instead.
    pub fn stand_in(self) -> Option<Time> {
        match self {
            Self::Boot | Self::Pull => Some(Time::ZERO),
            Self::Response => Some(Time::secs(2)),
            Self::CrashAfter => Some(Time::secs(5)),
            Self::Stop | Self::PostStart | Self::PreStop => None,
        }
    }

    pub fn parse(self, text: &str) -> Result<Time, &'static str> {
        match self {
            Self::Stop if text.trim().eq_ignore_ascii_case("never") => Ok(Time::FOREVER),
            Self::Stop => Time::parse(text).ok_or("expected seconds, or never"),
            _ => Time::parse(text).ok_or("expected seconds, such as 12 or 0.5"),
        }
    }
}

pub type Facts = [Option<Time>; Fact::ALL.len()];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Assumptions {
    pub version: Version,
    /// From a change in the endpoints to the load balancer acting on it.
    pub lag: Option<Time>,
    pub back_off_cap: Option<Time>,
    /// How many nodes run a DaemonSet.
    pub nodes: Option<i64>,
    /// By container name. The empty name speaks for every container that is not named.
    pub facts: BTreeMap<String, Facts>,
}

impl Assumptions {
    pub fn set(&mut self, container: &str, fact: Fact, value: Option<Time>) {
        self.facts.entry(container.to_owned()).or_default()[fact as usize] = value;
    }

    pub fn told(&self, container: &Container, fact: Fact) -> Option<Time> {
        let under = |name: &str| self.facts.get(name)?[fact as usize];
        // "It boots in 30 s" is said of the app, not of each init container before it.
        let is_general = container.role == Role::App || !matches!(fact, Fact::Boot | Fact::CrashAfter);
        container.name.as_deref().and_then(under).or_else(|| under("").filter(|_| is_general))
    }
}
