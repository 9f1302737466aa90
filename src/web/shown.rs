//! Which analysis and which container the page shows while the text changes under it.

use std::sync::Arc;

use crate::advice::Standards;
use crate::analysis::{Analysis, Pick};
use crate::incident::Diagnosis;
use crate::input::Reading;
use crate::model::{Finding, Workload};
use crate::timing::{Assumptions, Subject};

#[derive(Clone)]
pub struct Shown {
    pub analysis: Arc<Analysis>,
    pub pick: Option<Pick>,
    /// It is the last answer, kept because the present text cannot be read.
    pub is_stale: bool,
}

impl PartialEq for Shown {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.analysis, &other.analysis) && (self.pick, self.is_stale) == (other.pick, other.is_stale)
    }
}

fn is_same(a: &Workload, b: &Workload) -> bool {
    (&a.kind, &a.name, &a.namespace) == (&b.kind, &b.name, &b.namespace)
}

impl Shown {
    pub fn new(reading: Arc<Reading>, given: Assumptions, standards: Standards) -> Self {
        let analysis = Arc::new(Analysis::new(reading, given, standards));
        Self { pick: analysis.first_pick(), analysis, is_stale: false }
    }

    pub fn subject(&self) -> Option<Subject<'_>> {
        self.analysis.subject(self.pick?)
    }

    pub fn diagnosis(&self) -> Option<&Diagnosis> {
        self.analysis.diagnosis(self.pick?.workload)
    }

    /// The finding is of the chosen workload, or of the text as a whole.
    pub fn is_about(&self, finding: &Finding) -> bool {
        finding.workload.is_none_or(|workload| self.pick.is_some_and(|pick| pick.workload == workload))
    }

    pub fn assuming(&self, given: Assumptions, standards: Standards) -> Self {
        Self { analysis: Arc::new(Analysis::new(self.analysis.reading.clone(), given, standards)), ..self.clone() }
    }

    /// What to show once the text has become `reading`.
    pub fn after_edit(&self, reading: Arc<Reading>) -> Self {
        let next = Self::new(reading, self.analysis.given.clone(), self.analysis.standards.clone());
        let Some((pick, old)) = self.pick.zip(self.subject()) else { return next };
        let (before, now) = (self.analysis.workloads(), next.analysis.workloads());
        let is_same_bundle =
            [before.first(), before.last()].into_iter().flatten().any(|old| now.iter().any(|new| is_same(old, new)));
        let in_place = Some(pick.workload).filter(|&at| now.get(at).is_some_and(|new| is_same(new, old.pod)));
        let renamed = Some(pick.workload).filter(|_| is_same_bundle && before.len() == now.len());
        let Some(workload) = in_place.or_else(|| now.iter().position(|new| is_same(new, old.pod))).or(renamed) else {
            let is_being_edited = next.analysis.reading.is_broken && (now.is_empty() || is_same_bundle);
            return if is_being_edited { Self { is_stale: true, ..self.clone() } } else { next };
        };
        let containers = &now[workload].containers;
        let same_place = Some(pick.container).filter(|_| containers.len() == old.pod.containers.len());
        let container = same_place.or_else(|| containers.iter().position(|new| new.name == old.container().name));
        Self { pick: container.map(|container| Pick { workload, container }).or(next.pick), ..next }
    }
}
