//! A change as a change in seconds.

use std::collections::HashMap;

use crate::model::{Change, Range, Workload};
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
    let longest_unnoticed = stall::noticed(subject, fault);
    let mut measures: Vec<_> =
        FIGURES.into_iter().map(|figure| (figure.name(), figure.title(), figures[figure])).collect();
    measures.push(("bootBudget", "Boot budget", subject.boot_guard().map_or(Range::NEVER, starting::boot_budget)));
    measures.push(("stall", "Stall that gets noticed", longest_unnoticed));
    if with_pod {
        let stop = stopping::shutdown(subject.pod, subject.given).stops[subject.index];
        measures.push(("sigterm", "SIGTERM on deletion", stop.map_or(Range::NEVER, |stop| stop.sigterm)));
        measures.push(("exit", "Gone after deletion", stop.map_or(Range::NEVER, |stop| stop.exit)));
        measures.push((
            "rollout",
            "Rollout",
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
    // These only follow from others.
    let changed = rows(before, after, Fault::Hang)
        .into_iter()
        .filter(|row| row.before != row.after && !matches!(row.name, "restart" | "outage" | "stall"));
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

/// A container, by the position of its workload and its own.
pub type Place = (usize, usize);

/// Pairs the containers of two texts by their names. If exactly one is left on each side, or each
/// has one with probes, they are taken for the same.
pub fn pair(before: &[Workload], after: &[Workload]) -> Vec<(Option<Place>, Option<Place>)> {
    fn each(pods: &[Workload]) -> impl Iterator<Item = (Place, [&Option<String>; 4])> {
        let of_pod =
            |(index, pod): (usize, &'_ Workload)| (0..pod.containers.len()).map(move |container| (index, container));
        pods.iter().enumerate().flat_map(of_pod).map(|(index, container)| {
            (
                (index, container),
                [&pods[index].kind, &pods[index].namespace, &pods[index].name, &pods[index].containers[container].name],
            )
        })
    }
    let mut unpaired = HashMap::<_, Vec<Place>>::new();
    each(before)
        .collect::<Vec<_>>()
        .into_iter()
        .rev()
        .for_each(|(place, names)| unpaired.entry(names).or_default().push(place));
    let mut pairs: Vec<_> =
        each(after).map(|(place, names)| (unpaired.get_mut(&names).and_then(Vec::pop), Some(place))).collect();
    let mut gone: Vec<_> = unpaired.into_values().flatten().collect();
    gone.sort();
    for needs_probes in [false, true] {
        let counts =
            |pods: &[Workload], (pod, container): Place| !needs_probes || pods[pod].containers[container].has_probes();
        let old: Vec<_> = gone.iter().copied().filter(|&place| counts(before, place)).collect();
        let mut new: Vec<_> = pairs
            .iter_mut()
            .filter(|(old, new)| old.is_none() && new.is_some_and(|place| counts(after, place)))
            .collect();
        if let (&[old], [new]) = (&old[..], &mut new[..]) {
            new.0 = Some(old);
            gone.retain(|&place| place != old);
        }
    }
    pairs.extend(gone.into_iter().map(|place| (Some(place), None)));
    pairs
}
