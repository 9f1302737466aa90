//! The containers of two texts, side by side.

use crate::advice::compare::{self, Row};
use crate::analysis::Analysis;
use crate::model::{ProbeKind, Setting};
use crate::timing::{Fault, Subject};

#[derive(Clone, Copy)]
pub enum Pair<'a> {
    Both { before: Subject<'a>, after: Subject<'a> },
    Added(Subject<'a>),
    Removed(Subject<'a>),
}

pub fn pairs<'a>(before: &'a Analysis, after: &'a Analysis) -> Vec<Pair<'a>> {
    let subjects = |analysis: &'a Analysis| analysis.subjects().collect::<std::collections::HashMap<_, _>>();
    let (old, new) = (subjects(before), subjects(after));
    let pair = |(was, is): (Option<_>, Option<_>)| match (was.map(|pick| old[&pick]), is.map(|pick| new[&pick])) {
        (Some(before), Some(after)) => Some(Pair::Both { before, after }),
        (before, after) => before.map(Pair::Removed).or(after.map(Pair::Added)),
    };
    after.paired_with(before).into_iter().filter_map(pair).collect()
}

/// Stands in for the list of changes, where there is none.
pub const NO_CHANGE: &str = "The timings are unchanged.";

impl<'a> Pair<'a> {
    pub fn either(self) -> Subject<'a> {
        let (Self::Both { after: subject, .. } | Self::Added(subject) | Self::Removed(subject)) = self;
        subject
    }

    pub fn rows(self, fault: Fault) -> Vec<Row> {
        if let Self::Both { before, after } = self { compare::rows(before, after, fault) } else { Vec::new() }
    }

    pub fn has_changed(self) -> bool {
        let mut rows = Fault::ALL.into_iter().flat_map(|fault| self.rows(fault));
        // A figure that is unknown on both sides may still have moved with its settings.
        let settings = |subject: Subject<'_>| {
            ProbeKind::ALL.map(|kind| subject.probe(kind).map(|probe| probe.settings.map(Setting::known)))
        };
        let has_other_settings = matches!(self, Self::Both { before, after } if settings(before) != settings(after));
        rows.any(|row| row.before != row.after || (row.after.unknown && has_other_settings))
    }

    pub fn is_unchanged(self) -> bool {
        matches!(self, Self::Both { .. }) && !self.has_changed()
    }

    pub fn verdict(self) -> &'static str {
        match self {
            Self::Added(_) => "added",
            Self::Removed(_) => "removed",
            Self::Both { .. } if self.has_changed() => "changed",
            Self::Both { .. } => "unchanged",
        }
    }
}
