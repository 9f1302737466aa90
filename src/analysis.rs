//! The one entry point of both front ends: a reading and assumptions → everything known.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::input::{Reader, Reading};
use crate::model::{Finding, Role, Workload};
use crate::timing::{Assumptions, Subject};

/// A container, by the position of its workload and its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pick {
    pub workload: usize,
    pub container: usize,
}

#[derive(Debug)]
pub struct Analysis {
    pub reading: Arc<Reading>,
    pub given: Assumptions,
    /// The gravest first, then in the order of the text.
    pub findings: Vec<Finding>,
}

impl Analysis {
    pub fn new(reading: Arc<Reading>, given: Assumptions) -> Self {
        let mut findings = reading.findings.clone();
        findings.sort_by_key(|finding| (Reverse(finding.severity), finding.span));
        // Aliases bring one line to notice several times.
        findings.dedup_by(|a, b| (a.span, &a.message, a.workload) == (b.span, &b.message, b.workload));
        Self { reading, given, findings }
    }

    pub fn of(texts: &[&str], given: Assumptions) -> Self {
        Self::new(Arc::new(Reader::default().read(texts)), given)
    }

    pub fn workloads(&self) -> &[Workload] {
        &self.reading.workloads
    }

    pub fn subjects(&self) -> impl Iterator<Item = (Pick, Subject<'_>)> {
        self.workloads().iter().enumerate().flat_map(|(workload, pod)| {
            Subject::all(pod, &self.given).map(move |subject| (Pick { workload, container: subject.index }, subject))
        })
    }

    pub fn subject(&self, pick: Pick) -> Option<Subject<'_>> {
        Subject::all(self.workloads().get(pick.workload)?, &self.given).nth(pick.container)
    }

    /// The container that someone most likely came for: the first app with probes.
    pub fn first_pick(&self) -> Option<Pick> {
        let rank = |subject: Subject<'_>| (!subject.container().has_probes(), subject.role() != Role::App);
        self.subjects().min_by_key(|&(_, subject)| rank(subject)).map(|(pick, _)| pick)
    }

    /// Nothing in the text was understood.
    pub fn is_empty(&self) -> bool {
        self.workloads().is_empty() && (self.reading.is_broken || !self.reading.has_objects)
    }
}
