//! Which container of one text is which of another.

use std::collections::HashMap;

use crate::model::Workload;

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
        let counts = |pods: &[Workload], (pod, container): Place| {
            !pods[pod].is_supposed && (!needs_probes || pods[pod].containers[container].has_probes())
        };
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
    pairs.extend(gone.into_iter().filter(|&(pod, _)| !before[pod].is_supposed).map(|place| (Some(place), None)));
    pairs
}

/// To Kubernetes that is one object deleted and another made.
pub fn is_renamed(before: &Workload, after: &Workload) -> bool {
    let differ = |old: &Option<String>, new: &Option<String>| old.is_some() && new.is_some() && old != new;
    differ(&before.name, &after.name) || differ(&before.namespace, &after.namespace)
}
