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

use super::chart::{self, Chart, Scene, Theme, View};
use super::{headline, words};
use crate::model::{Origin, Range, Role, Time};
use crate::timing::back_off::Ending;
use crate::timing::sim::Lean;
use crate::timing::{Fault, Figure, Figures, Subject};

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
        match self {
            Self::Breaks => "Fails",
            Self::Stalls => "Stalls",
            Self::Starts => "Starts",
            Self::CrashLoop => "Crash loop",
            Self::Shutdown => "Stops",
            Self::Rollout => "Rollout",
            Self::NodeDies => "Node dies",
            Self::LastRun => "What happened",
        }
    }

    pub fn applies_to(self, subject: Subject<'_>) -> bool {
        match self {
            Self::LastRun => subject.pod.status.is_some(),
            _ if subject.pod.origin == Origin::Listing => false,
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

    /// A handle was moved, so the run is neither extreme nor the typical one.
    pub fn is_dragged(&self) -> bool {
        self.at.is_some() && self.story != Story::CrashLoop
    }

    pub fn run_name(&self) -> &'static str {
        if self.is_dragged() { "your own" } else { self.lean.name() }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    pub name: &'static str,
    pub label: String,
    pub value: String,
    /// What decides it, in a few words.
    pub detail: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Telling {
    pub sentence: String,
    /// The few figures that the story is about.
    pub cards: Vec<Row>,
    /// Lesser ones.
    pub ranges: Vec<Row>,
    pub notes: Vec<String>,
    /// None where there is no run to draw.
    pub scene: Option<Scene>,
    /// The run that was shown, with the story's own choices filled in.
    pub play: Play,
}

impl Telling {
    fn card(&mut self, name: &'static str, label: impl Into<String>, value: impl ToString, detail: impl Into<String>) {
        self.cards.push(Row { name, label: label.into(), value: value.to_string(), detail: detail.into() });
    }

    fn figure(&mut self, subject: Subject<'_>, fault: Fault, figures: &Figures, figure: Figure) {
        let detail = headline::detail(subject, fault, figures, figure);
        self.card(figure.name(), headline::title(subject, figure), figures[figure], detail);
    }

    fn row(&mut self, name: &'static str, label: impl Into<String>, value: impl ToString) {
        self.ranges.push(Row { name, label: label.into(), value: value.to_string(), detail: String::new() });
    }

    /// The run to draw, with what a reader of the picture alone needs to know.
    pub fn picture(&self, subject: Subject<'_>) -> Option<Chart> {
        let (scene, play) = (self.scene.as_ref()?, self.play);
        let run = if play.story == Story::LastRun { String::new() } else { format!(", {} run", play.run_name()) };
        let title = format!("{}: {}{run}", words::full_title(subject), play.story.title());
        let version = format!("Kubernetes {}.", subject.given.version);
        let assumed = words::assumed(subject).map_or(version.clone(), |assumed| format!("{assumed} {version}"));
        let caption = [title, words::plain(&self.sentence), assumed];
        Some(chart::draw(scene, View::fitting(scene), chart::PICTURE_WIDTH, Theme::Light, &caption))
    }
}

pub fn tell(subject: Subject<'_>, fault: Fault, play: &Play) -> Telling {
    let choices = [play.story, Story::Breaks, Story::Starts, Story::LastRun];
    let Some(story) = choices.into_iter().find(|story| story.applies_to(subject)) else {
        return Telling { sentence: headline::WITHOUT_SPEC.to_owned(), ..Telling::default() };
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
        if story == Story::Breaks {
            breaks::answer(subject, fault, &mut telling);
        } else {
            telling.sentence = "The answer is **unknown** until the missing values are typed into the form.".to_owned();
        }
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
