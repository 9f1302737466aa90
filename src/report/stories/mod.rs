//! The things that can happen to a pod, each told as a sentence, its ranges and one run to draw.

mod breaks;
mod crash_loop;
mod lanes;
mod last_run;
mod node_dies;
mod rollout;
mod shutdown;
mod stalls;
mod starts;

pub use node_dies::count_survivors;

use super::chart::Scene;
use crate::model::{Origin, Range, Role, Time};
use crate::timing::back_off::Ending;
use crate::timing::sim::Lean;
use crate::timing::{Fault, Subject};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Story {
    #[default]
    Breaks,
    Stalls,
    Starts,
    CrashLoop,
    Shutdown,
    Rollout,
    NodeDies,
    LastRun,
}

impl Story {
    pub const ALL: [Self; 8] = [
        Self::LastRun,
        Self::Breaks,
        Self::Stalls,
        Self::Starts,
        Self::CrashLoop,
        Self::Shutdown,
        Self::Rollout,
        Self::NodeDies,
    ];

    pub fn name(self) -> &'static str {
        ["breaks", "stalls", "starts", "crash-loop", "shutdown", "rollout", "node-dies", "last-run"][self as usize]
    }

    pub fn title(self) -> &'static str {
        ["Breaks", "Stalls, then heals", "Starts", "Crash loop", "Shuts down", "Rollout", "Node dies", "Last run"]
            [self as usize]
    }

    pub fn applies_to(self, subject: Subject<'_>) -> bool {
        match self {
            _ if subject.pod.origin == Origin::Listing => false,
            Self::LastRun => last_run::length(subject).is_some(),
            Self::Breaks | Self::Stalls | Self::Shutdown => subject.role() != Role::Init,
            Self::Starts | Self::CrashLoop | Self::NodeDies => true,
            Self::Rollout => subject.pod.controller.is_some(),
        }
    }
}

/// Which run of a story to show. What is left open, the story chooses.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Play {
    pub story: Story,
    pub lean: Lean,
    /// When the fault strikes or, in a crash loop, when it is fixed.
    pub at: Option<Time>,
    pub stall: Option<Time>,
    pub fails_liveness: Option<bool>,
    pub ending: Option<Ending>,
    /// The run goes on at least this long after its origin, to fill a shared axis.
    pub lasts: Time,
}

impl Play {
    pub fn of(story: Story) -> Self {
        Self { story, ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub name: &'static str,
    pub label: String,
    pub value: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Telling {
    pub sentence: String,
    pub ranges: Vec<Row>,
    pub notes: Vec<String>,
    /// None where there is no run to draw.
    pub scene: Option<Scene>,
    /// The run that was shown, with the story's own choices filled in.
    pub play: Play,
}

impl Telling {
    fn row(&mut self, name: &'static str, label: impl Into<String>, value: impl ToString) {
        self.ranges.push(Row { name, label: label.into(), value: value.to_string() });
    }
}

pub fn tell(subject: Subject<'_>, fault: Fault, play: &Play) -> Telling {
    let Some(story) = [play.story, Story::Breaks, Story::Starts].into_iter().find(|story| story.applies_to(subject))
    else {
        return Telling {
            sentence: "There is no run to draw without the pod's probes.".to_owned(),
            ..Telling::default()
        };
    };
    let mut telling = Telling { play: Play { story, ..*play }, ..Telling::default() };
    let involved = subject.pod_mates().filter(|mate| {
        mate.index == subject.index || matches!(story, Story::Starts | Story::Shutdown | Story::Rollout)
    });
    let is_known = |mate: Subject<'_>| {
        mate.container().all_probes().all(|probe| probe.knows(&crate::model::Field::ALL))
            && mate.pod.grace.known().is_some()
    };
    if story != Story::NodeDies && !involved.clone().all(is_known) {
        telling.sentence = "There is no run to draw until the **unknown** values are typed in.".to_owned();
        return telling;
    }
    match story {
        Story::Breaks => breaks::tell(subject, fault, &mut telling),
        Story::Stalls => stalls::tell(subject, fault, &mut telling),
        Story::Starts => starts::tell(subject, fault, &mut telling),
        Story::CrashLoop => crash_loop::tell(subject, fault, &mut telling),
        Story::Shutdown => shutdown::tell(subject, &mut telling),
        Story::NodeDies => node_dies::tell(subject, &mut telling),
        Story::LastRun => last_run::tell(subject, &mut telling),
        Story::Rollout => rollout::tell(subject, fault, &mut telling),
    }
    telling
}

/// The story of `after`, with the same story of `before` below it on one axis.
pub fn tell_both(before: Subject<'_>, after: Subject<'_>, fault: Fault, play: &Play) -> Telling {
    let length = |telling: &Telling| telling.scene.as_ref().map_or(Time::ZERO, |scene| scene.to - scene.origin);
    let first = tell(after, fault, play);
    // The same stall, or the same moment of fixing, in both.
    let fixed = first
        .scene
        .as_ref()
        .filter(|_| play.story == Story::CrashLoop)
        .and_then(|scene| scene.handles.first())
        .map(|handle| handle.at);
    let same = if play.lean == Lean::Typical { Play { at: play.at.or(fixed), ..first.play } } else { *play };
    let lasts = length(&first).max(length(&tell(before, fault, &same)));
    let (old, mut new) = (tell(before, fault, &Play { lasts, ..same }), tell(after, fault, &Play { lasts, ..same }));
    if let Some(old) = old.scene.filter(|_| old.play.story == new.play.story) {
        new.scene = new.scene.map(|scene| scene.over(old));
    }
    Telling { play: first.play, ..new }
}

/// The last moment worth drawing among these ranges.
fn last_of(ranges: impl IntoIterator<Item = Range>) -> Time {
    ranges
        .into_iter()
        .flat_map(|range| [range.min, range.max])
        .filter(|time| !time.is_forever())
        .max()
        .unwrap_or_default()
}
