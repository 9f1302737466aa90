//! A change as a change in seconds.

use crate::model::{Change, Range};
use crate::timing::{Fault, Figure, Figures, Subject, rollout, stall, starting, stopping};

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

fn measures(subject: Subject<'_>, fault: Fault, with_pod: bool) -> Vec<(&'static str, &'static str, Range)> {
    let figures = Figures::of(subject, fault);
    let mut measures: Vec<_> =
        FIGURES.into_iter().map(|figure| (figure.name(), figure.title(), figures[figure])).collect();
    measures.push((
        "bootBudget",
        "Longest safe boot",
        subject.boot_guard().map_or(Range::NEVER, starting::boot_budget),
    ));
    measures.push(("stall", "Shortest stall noticed", stall::noticed(subject, fault)));
    if with_pod {
        let stop = stopping::shutdown(subject.pod, subject.given).stops[subject.index];
        measures.push(("sigterm", "SIGTERM after deletion", stop.map_or(Range::NEVER, |stop| stop.sigterm)));
        measures.push(("exit", "Gone after deletion", stop.map_or(Range::NEVER, |stop| stop.exit)));
        measures.push((
            "rollout",
            "Rollout takes",
            rollout::rollout(subject.pod, subject.given, fault).map_or(Range::NEVER, |rollout| rollout.duration),
        ));
    }
    measures
}

/// Each figure, old and new, but for those that come in neither.
pub fn rows(before: Subject<'_>, after: Subject<'_>, fault: Fault) -> Vec<Row> {
    // The pod's own figures cost time in proportion to its containers, for each of them.
    let with_pod = before.pod.containers.len().max(after.pod.containers.len()) <= 100;
    let pairs = measures(before, fault, with_pod).into_iter().zip(measures(after, fault, with_pod));
    pairs
        .map(|((name, title, before), (.., after))| Row { name, title, before, after })
        .filter(|row| !(row.before.is_never() && row.after.is_never()))
        .collect()
}

/// The first few figures that differ, for an app that hangs.
pub fn effects(before: Subject<'_>, after: Subject<'_>) -> Option<String> {
    let only_follows = |row: &Row| match row.name {
        "restart" => row.before.is_never() == row.after.is_never(),
        name => matches!(name, "outage" | "stall"),
    };
    let changed =
        rows(before, after, Fault::Hang).into_iter().filter(|row| row.before != row.after && !only_follows(row));
    let told: Vec<_> = changed
        .take(3)
        .map(|row| {
            format!("{}{} {} → **{}**", row.title[..1].to_ascii_lowercase(), &row.title[1..], row.before, row.after)
                .replace("sIG", "SIG")
        })
        .collect();
    (!told.is_empty()).then(|| told.join("; "))
}

/// Calls `read` with the container as the changes would leave it.
pub fn with_changes<T>(subject: Subject<'_>, changes: &[Change], read: impl FnOnce(Subject<'_>) -> T) -> Option<T> {
    let mut pod = subject.pod.clone();
    changes.iter().for_each(|change| change.preview(&mut pod, subject.index));
    Subject::all(&pod, subject.given).nth(subject.index).map(read)
}
