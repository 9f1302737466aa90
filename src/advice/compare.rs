//! A change as a change in seconds.

use crate::model::Range;
use crate::timing::{Fault, Figure, Subject};

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub name: &'static str,
    pub title: &'static str,
    pub before: Range,
    pub after: Range,
}

const FIGURES: [Figure; 7] = [
    Figure::Removal,
    Figure::Kill,
    Figure::Restart,
    Figure::Recovery,
    Figure::KillFromStart,
    Figure::FirstReady,
    Figure::Outage,
];

fn measures(subject: Subject<'_>, fault: Fault) -> impl Iterator<Item = (&'static str, &'static str, Range)> {
    let (figures, deletion) = (subject.figures(fault), subject.deletion());
    let others = [
        ("bootBudget", "Longest safe boot", subject.safe_boot()),
        ("stall", "Shortest stall noticed", Some(subject.stall_noticed(fault))),
        ("sigterm", "SIGTERM after deletion", deletion.map(|stop| stop.sigterm)),
        ("exit", "Gone after deletion", deletion.map(|stop| stop.exit)),
        ("rollout", "Rollout takes", subject.timed_pod().rollout().map(|rollout| rollout.duration)),
    ];
    let others = others.map(|(name, title, range)| (name, title, range.unwrap_or(Range::NEVER)));
    FIGURES.map(|figure| (figure.name(), figure.title(), figures[figure])).into_iter().chain(others)
}

/// Each figure, old and new, but for those that come in neither.
pub fn rows(before: Subject<'_>, after: Subject<'_>, fault: Fault) -> Vec<Row> {
    let pairs = measures(before, fault).zip(measures(after, fault));
    pairs
        .map(|((name, title, before), (.., after))| Row { name, title, before, after })
        .filter(|row| !(row.before.is_never() && row.after.is_never()))
        .collect()
}

/// The figures that differ, but for those that only follow from others.
pub fn effects(before: Subject<'_>, after: Subject<'_>, fault: Fault) -> Option<String> {
    let only_follows = |row: &Row| match row.name {
        "restart" => row.before.is_never() == row.after.is_never(),
        name => matches!(name, "outage" | "stall"),
    };
    let changed = rows(before, after, fault).into_iter().filter(|row| row.before != row.after && !only_follows(row));
    let told: Vec<_> = changed
        .map(|row| {
            format!("{}{} {} → **{}**", row.title[..1].to_ascii_lowercase(), &row.title[1..], row.before, row.after)
                .replace("sIG", "SIG")
        })
        .collect();
    (!told.is_empty()).then(|| told.join("; "))
}
