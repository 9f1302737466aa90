use crate::model::{ProbeKind, Time};

/// Events sort in the order in which they happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Event {
    pub at: Time,
    pub pod: usize,
    pub container: usize,
    /// How many processes of this container came before the one that it concerns.
    pub restarts: usize,
    pub kind: EventKind,
}

/// In the kubelet's order, for those of one process that fall in one instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EventKind {
    Started,
    Booted,
    FaultBegins,
    Heals,
    /// The first failure of a streak.
    CheckFails(ProbeKind),
    StartupPasses,
    Ready,
    /// The readiness probe has reached its threshold.
    NotReady,
    Killing(ProbeKind),
    Sigterm,
    Exited {
        how: Exit,
        was_ready: bool,
    },
    BackOff(Time),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    /// An init container's work is done.
    Finished,
    Crashed,
    AfterSigterm,
    BySigkill,
}
