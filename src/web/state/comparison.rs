//! The earlier side of a comparison: a pinned text, or the old side of a pasted diff.

use std::slice::from_ref;

use leptos::prelude::*;

use super::{Page, Snapshot};
use crate::advice::pairing;
use crate::analysis::{Analysis, Pick};
use crate::input::Reader;
use crate::timing::{Subject, Variant};

pub struct Before {
    pub read: Snapshot,
    /// The chosen container's counterpart, under the chosen one's assumptions.
    counterpart: Option<Variant>,
}

impl Before {
    pub fn subject(&self) -> Option<Subject<'_>> {
        self.counterpart.as_ref().map(Variant::subject)
    }
}

pub fn before(
    pinned: RwSignal<Option<Snapshot>>,
    answered: RwSignal<Snapshot>,
    analysis: Memo<Analysis>,
    pick: Memo<Option<Pick>>,
) -> Memo<Option<Before>> {
    let old_side = Memo::new(move |_| {
        let Snapshot { text, reading } = answered.get();
        let old = reading.is_diff().then(|| Snapshot::of(text.to_string(), &mut Reader::of_old_side()));
        old.filter(|old| !old.reading.workloads.is_empty())
    });
    let before = move |_: Option<&Option<Before>>| {
        let read = pinned.get().or_else(|| old_side.get())?;
        let (analysis, earlier) = (analysis.read(), &read.reading.workloads);
        let counterpart = pick.get().and_then(|Pick { workload, container }| {
            let pairs = pairing::pair(earlier, analysis.workloads());
            let place = pairs.into_iter().find(|&(_, new)| new == Some((workload, container)))?.0?;
            let given = analysis.given.carried(from_ref(&analysis.workloads()[workload]), from_ref(&earlier[place.0]));
            Some(Variant::new(earlier[place.0].clone(), given, place.1))
        });
        Some(Before { read, counterpart })
    };
    Memo::new_with_compare(before, |old, new| !matches!((old, new), (Some(None), Some(None))))
}

impl Page {
    pub fn with_pair<T>(self, read: impl FnOnce(Subject<'_>, Subject<'_>) -> T) -> Option<T> {
        let before = self.before.read();
        let earlier = before.as_ref()?.subject()?;
        self.with_subject(|after| read(earlier, after))
    }
}
