//! Many workloads as one table, worst first, and their findings with each rule told once.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::headline::{self, HEADLINE};
use super::overview::FIGURE_TITLES;
use super::problems::Problems;
use super::table::Table;
use super::words::{self, count};
use crate::analysis::Analysis;
use crate::model::{Finding, Role, Severity};
use crate::timing::{Fault, Figure};

/// Up to this many are told in full.
const FEW: usize = 3;
const MOST_NAMED: usize = 8;

pub struct Review {
    pub sentence: String,
    pub table: Table,
    pub notes: Vec<String>,
}

/// Pods that were observed have a table of their own.
pub fn is_many(analysis: &Analysis) -> bool {
    analysis.workloads().iter().filter(|pod| pod.status.is_none()).nth(FEW).is_some()
}

pub fn review(analysis: &Analysis, fault: Fault) -> Option<Review> {
    is_many(analysis).then_some(())?;
    let problems = Problems::of(analysis);
    let (names, mut rows, mut unprobed) = (words::Names::among(analysis.workloads().iter()), Vec::new(), Vec::new());
    let mut has_caveats = false;
    for (pick, subject) in analysis.subjects().filter(|(_, subject)| subject.pod.status.is_none()) {
        let own = problems.of_container(pick);
        let (name, figures) = (Table::name(Some(&names.of(subject))), subject.figures(fault));
        let is_plainly_unprobed = !subject.container().has_probes()
            && !figures[Figure::Kill].unknown
            && !subject.may_have(crate::model::ProbeKind::Liveness);
        if own.is_empty() && (subject.role() == Role::Init || is_plainly_unprobed) {
            unprobed.extend((subject.role() != Role::Init).then_some(name));
            continue;
        }
        let is_marked = !headline::caveats(subject).is_empty() || words::assumed_defaults(subject).is_some();
        has_caveats |= is_marked;
        let mut rules: Vec<_> = own.iter().map(|finding| finding.rule.name()).collect();
        rules.dedup();
        let cells = [name + if is_marked { " †" } else { "" }]
            .into_iter()
            .chain(HEADLINE.map(|figure| figures[figure].to_string()));
        let gravity = (own.first().map(|finding| finding.severity), own.len(), figures[Figure::BrokenTraffic].max);
        rows.push((Reverse(gravity), cells.chain([rules.join(", ")]).collect()));
    }
    rows.sort_by_key(|&(gravity, _)| gravity);
    let listed = || analysis.workloads().iter().enumerate().filter(|(_, pod)| pod.status.is_none());
    let state = match listed().filter(|&(workload, _)| problems.has_any(workload)).count() {
        0 => "none with a warning".to_owned(),
        1 => "of which **1 needs attention**".to_owned(),
        number => format!("of which **{number} need attention**"),
    };
    let notes = [
        (!unprobed.is_empty()).then(|| format!("Without probes, so a hang is never noticed: {}.", some_of(unprobed))),
        has_caveats.then(|| "† These figures rest on defaults or have caveats, which `--all` tells.".to_owned()),
    ];
    Some(Review {
        sentence: format!(
            "{}, {state}. The times are for an app that fails by {}.",
            count(listed().count() as i64, "workload"),
            words::way_of_failing(fault)
        ),
        table: Table::new(
            ["Workload"].into_iter().chain(FIGURE_TITLES).chain(["Findings"]),
            rows.into_iter().map(|(_, cells)| cells),
        ),
        notes: notes.into_iter().flatten().collect(),
    })
}

/// The first few, and how many more there are.
pub fn some_of(items: impl IntoIterator<Item = String, IntoIter: ExactSizeIterator>) -> String {
    let mut items = items.into_iter();
    let first: Vec<_> = items.by_ref().take(MOST_NAMED).collect();
    words::listed(first.into_iter().chain((items.len() > 0).then(|| format!("{} more", items.len()))))
}

/// Each to be told in full, with the others of its kind. What is wrong with the text is always told by itself.
pub fn grouped<'a>(
    analysis: &Analysis,
    findings: impl IntoIterator<Item = &'a Finding>,
    tells_all: bool,
) -> Vec<(&'a Finding, Vec<&'a Finding>)> {
    let folds = !tells_all && is_many(analysis);
    let mut groups = IndexMap::<_, (_, Vec<_>)>::new();
    for (index, finding) in findings.into_iter().enumerate() {
        let is_alone = !folds || finding.severity == Severity::Error || !finding.rule.can_be_ignored();
        let kind = (finding.rule, finding.severity.name(), &finding.topic);
        groups
            .entry((kind, is_alone.then_some(index)))
            .and_modify(|(_, others)| others.push(finding))
            .or_insert((finding, Vec::new()));
    }
    groups.into_values().collect()
}

/// Whose finding it is, where the report has no heading that says so.
pub fn owner(analysis: &Analysis, finding: &Finding) -> Option<String> {
    let pod = analysis.workloads().get(finding.workload?).filter(|_| analysis.workloads().len() > 1)?;
    Some(Table::name(Some(pod.name.as_deref()?)))
}

/// A line for each workload that is not known to fit on one of the text's nodes.
pub fn unplaced(analysis: &Analysis) -> Vec<String> {
    let cluster = analysis.cluster();
    let line = |pod| {
        let placement = cluster
            .place(pod)
            .filter(|placement| placement.verdicts.iter().all(|verdict| verdict.fits() != Some(true)))?;
        Some(format!(
            "{}: {}",
            Table::name(Some(&words::workload_title(pod))),
            crate::model::as_code(&placement.summary)
        ))
    };
    analysis.workloads().iter().filter(|pod| pod.status.is_none()).filter_map(line).collect()
}
