use std::collections::BTreeMap;

use super::Version;
use super::service::Dependent;
use crate::model::{Change, Container, ContainerId, PathKind, Role, Time, Workload};

/// How the app fails.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Fault {
    /// Every attempt runs into its timeout.
    #[default]
    Hang,
    /// Any quick failure: a 5xx, a non-zero exit, or a closed port.
    Error,
    /// The port is closed.
    Refused,
    /// Every answer takes [`Fact::Response`].
    Slow,
}

impl Fault {
    pub const ALL: [Self; 4] = [Self::Hang, Self::Error, Self::Refused, Self::Slow];

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// As in "if it hangs".
    pub fn verb(self) -> &'static str {
        match self {
            Self::Hang => "hangs",
            Self::Error => "returns errors",
            Self::Refused => "refuses connections",
            Self::Slow => "answers slowly",
        }
    }
}

/// Something about a container, or its requests, that a manifest cannot say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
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
    /// These three are requests a second, each held as that many seconds: usually and in a spike, to the
    /// whole service; and what one pod can serve.
    Rate,
    SpikeRate,
    Capacity,
    ClientTimeout,
    /// Of a dependency's outage, or of a spike.
    Duration,
    /// How long a service is followed.
    Watch,
}

impl Fact {
    pub const ALL: [Self; 13] = [
        Self::Boot,
        Self::Stop,
        Self::Pull,
        Self::PostStart,
        Self::PreStop,
        Self::Response,
        Self::CrashAfter,
        Self::Rate,
        Self::SpikeRate,
        Self::Capacity,
        Self::ClientTimeout,
        Self::Duration,
        Self::Watch,
    ];
    pub const LONGEST_WATCH: Time = Time::secs(7200);
    pub const LONGEST_DURATION: Time = Time::secs(3600);

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn is_rate(self) -> bool {
        matches!(self, Self::Rate | Self::SpikeRate | Self::Capacity)
    }

    /// No figure of a single pod rests on it.
    pub fn is_of_service(self) -> bool {
        self as usize >= Self::Rate as usize
    }

    /// What stands in until the user says. A fact without one widens the ranges instead.
    pub fn stand_in(self) -> Option<Time> {
        match self {
            Self::Boot | Self::Pull => Some(Time::ZERO),
            Self::Response => Some(Time::secs(2)),
            Self::CrashAfter => Some(Time::secs(5)),
            Self::ClientTimeout => Some(Time::secs(10)),
            Self::Duration => Some(Time::secs(60)),
            _ => None,
        }
    }

    pub fn parse(self, text: &str) -> Result<Time, &'static str> {
        let up_to = |most| Time::parse(text).filter(|time| (Time::INSTANT..=most).contains(time));
        match self {
            Self::Stop if text.trim().eq_ignore_ascii_case("never") => Ok(Time::FOREVER),
            Self::Stop => Time::parse(text).ok_or("expected seconds, or never"),
            _ if self.is_rate() => {
                let rate = text.trim().parse().ok().filter(|rate| (0.001..=1e9).contains(rate));
                rate.map(Time::from_secs).ok_or("expected requests a second, from 0.001 to a billion")
            }
            Self::ClientTimeout => up_to(Self::LONGEST_DURATION).ok_or("expected seconds, above 0 and up to 3600"),
            Self::Duration => {
                Time::parse(text).filter(|&time| time <= Self::LONGEST_DURATION).ok_or("expected seconds, up to 3600")
            }
            Self::Watch => up_to(Self::LONGEST_WATCH).ok_or("expected seconds, above 0 and up to 7200"),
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
    /// For the workloads whose path the text does not show.
    pub path: Option<PathKind>,
    /// For those whose replicas it does not show.
    pub replicas: Option<i64>,
    /// Clients keep their connections.
    pub keeps_alive: bool,
    pub probes_skip_queue: bool,
    pub dependent: Option<Dependent>,
    pub back_off_cap: Option<Time>,
    /// How many nodes run a DaemonSet.
    pub nodes: Option<i64>,
    /// By container name. The empty name speaks for every container that is not named.
    pub facts: BTreeMap<String, Facts>,
    /// Each for one container of one workload. They win over `facts`.
    pub workload_facts: Vec<(ContainerId, Facts)>,
    /// Other settings to try on a pod that was observed, whose text must stay as it is.
    pub what_if: Vec<(ContainerId, Change)>,
}

impl Assumptions {
    pub fn set(&mut self, container: &str, fact: Fact, value: Option<Time>) {
        self.facts.entry(container.to_owned()).or_default()[fact as usize] = value;
    }

    /// None takes back whatever applied to this container, even if it was said of others too.
    pub fn set_for(&mut self, id: &ContainerId, fact: Fact, value: Option<Time>) {
        let position = self.workload_facts.iter().position(|(other, _)| other == id);
        let mut facts = position.map(|at| self.workload_facts.remove(at).1).unwrap_or_default();
        facts[fact as usize] = value;
        self.workload_facts.extend((facts != Facts::default()).then(|| (id.clone(), facts)));
        if value.is_none() {
            let wider =
                self.facts.iter_mut().filter(|(name, _)| name.is_empty() || id.container.as_ref() == Some(name));
            wider.for_each(|(_, facts)| facts[fact as usize] = None);
        }
    }

    pub fn told(&self, pod: &Workload, container: &Container, fact: Fact) -> Option<Time> {
        let own = self.workload_facts.iter().find(|(id, _)| id.is(pod, container));
        let under = |name: &str| self.facts.get(name)?[fact as usize];
        // "It boots in 30 s" is said of the app, not of each init container before it.
        let is_general = container.role == Role::App || !matches!(fact, Fact::Boot | Fact::CrashAfter);
        own.and_then(|(_, facts)| facts[fact as usize])
            .or_else(|| container.name.as_deref().and_then(under))
            .or_else(|| under("").filter(|_| is_general))
    }

    /// The same assumptions for the same containers, where another text names them otherwise.
    /// What belongs to no container of `from` is left out.
    pub fn carried(&self, from: &[Workload], to: &[Workload]) -> Self {
        let counterpart = |id: &ContainerId| {
            let (old, new) = from.iter().zip(to).find(|(old, _)| id.is_in(old))?;
            let by_name = new.containers.iter().find(|container| container.name == id.container);
            let by_place = || new.containers.get(old.containers.iter().position(|each| each.name == id.container)?);
            Some(ContainerId::of(new, by_name.or_else(by_place)?))
        };
        Self {
            workload_facts: self
                .workload_facts
                .iter()
                .filter_map(|(id, facts)| Some((counterpart(id)?, *facts)))
                .collect(),
            what_if: self.what_if.iter().filter_map(|(id, change)| Some((counterpart(id)?, change.clone()))).collect(),
            ..self.clone()
        }
    }

    /// The pod with the settings that are being tried on it, if there are any.
    pub fn tried_on(&self, pod: &Workload) -> Option<Workload> {
        let mut tried = None;
        for (id, change) in self.what_if.iter().filter(|_| pod.status.is_some()) {
            if let Some(index) = pod.containers.iter().position(|container| id.is(pod, container)) {
                change.preview(tried.get_or_insert_with(|| pod.clone()), index);
            }
        }
        tried
    }

    pub fn forget_containers(&mut self) {
        self.facts.clear();
        self.workload_facts.clear();
        self.what_if.clear();
    }
}
