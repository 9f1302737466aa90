use crate::model::{Event, Span, quoted};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    LivenessKill,
    StartupKill,
    Oom,
    OwnExit,
    InitFailure,
    InitWaiting,
    NotReady,
    ProbeErrored,
    ImagePull,
    Config,
    Volume,
    Unschedulable,
    NodeLost,
    Evicted,
    Terminating,
    Completed,
    Healthy,
    Unexplained,
}

impl Cause {
    /// Its name, its layer and whose it is.
    fn facts(self) -> (&'static str, Option<(&'static str, &'static str)>) {
        match self {
            Self::LivenessKill => ("liveness-kill", Some(("health", "app"))),
            Self::StartupKill => ("startup-kill", Some(("health", "app"))),
            Self::Oom => ("oom", Some(("process", "app"))),
            Self::OwnExit => ("own-exit", Some(("process", "app"))),
            Self::InitFailure => ("init-failure", Some(("start-up", "app"))),
            Self::InitWaiting => ("init-waiting", Some(("start-up", "app"))),
            Self::NotReady => ("not-ready", Some(("health", "app"))),
            Self::ProbeErrored => ("probe-errored", Some(("health", "app"))),
            Self::ImagePull => ("image-pull", Some(("start-up", "platform"))),
            Self::Config => ("config", Some(("start-up", "app"))),
            Self::Volume => ("volume", Some(("start-up", "platform"))),
            Self::Unschedulable => ("unschedulable", Some(("scheduling", "platform"))),
            Self::NodeLost => ("node-lost", Some(("scheduling", "platform"))),
            Self::Evicted => ("evicted", Some(("scheduling", "platform"))),
            Self::Terminating => ("terminating", None),
            Self::Completed => ("completed", None),
            Self::Healthy => ("healthy", None),
            Self::Unexplained => ("unexplained", None),
        }
    }

    pub fn name(self) -> &'static str {
        self.facts().0
    }

    /// The layer, and whether it is the platform's or the app's.
    pub fn belongs_to(self) -> Option<(&'static str, &'static str)> {
        self.facts().1
    }

    pub fn is_fine(self) -> bool {
        matches!(self, Self::Healthy | Self::Completed)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnosis {
    pub cause: Cause,
    /// The container at fault, by position.
    pub container: Option<usize>,
    pub sentence: String,
    pub evidence: Vec<(String, Span)>,
}

impl Diagnosis {
    pub(super) fn new(cause: Cause, sentence: impl Into<String>) -> Self {
        Self { cause, container: None, sentence: sentence.into(), evidence: Vec::new() }
    }

    pub(super) fn of(self, container: usize) -> Self {
        Self { container: Some(container), ..self }
    }

    pub(super) fn because(mut self, text: impl Into<String>, span: Span) -> Self {
        self.evidence.push((text.into(), span));
        self
    }

    pub(super) fn citing(self, event: Option<&Event>) -> Self {
        let Some(event) = event else { return self };
        let times = if event.count > 1 { format!(", {} times", event.count) } else { String::new() };
        // The end of a message usually holds its cause.
        let tail = event
            .message
            .char_indices()
            .rev()
            .nth(57)
            .filter(|&(at, _)| at > 2)
            .map_or(event.message.clone(), |(at, _)| format!("…{}", &event.message[at..]));
        self.because(format!("Event {}{times}: {}.", quoted(&event.reason), quoted(&tail)), event.span)
    }
}
