//! One row for each container, to sort and filter.

use std::cmp::Reverse;

use super::headline::HEADLINE;
use super::words;
use crate::analysis::{Analysis, Pick};
use crate::incident::Cause;
use crate::model::{Origin, Range, Role, Severity, Time};
use crate::timing::Fault;

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub pick: Pick,
    pub workload: String,
    pub container: String,
    pub figures: [Range; HEADLINE.len()],
    /// Its errors and warnings.
    pub problems: usize,
    /// The diagnosis of a pod with a status.
    pub cause: Option<Cause>,
    /// All that a filter's words are looked for in, in lower case.
    keywords: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    Name,
    /// By its position in [`HEADLINE`].
    Figure(usize),
    Problems,
}

/// Plain init containers have no figures, and get a row only for a problem.
pub fn rows(analysis: &Analysis, fault: Fault) -> Vec<Row> {
    let mut findings = vec![Vec::new(); analysis.workloads().len()];
    for finding in analysis.findings.iter().filter(|finding| finding.severity > Severity::Note) {
        if let Some(workload) = finding.workload {
            findings[workload].push(finding);
        }
    }
    let rows = analysis.subjects().filter_map(|(pick, subject)| {
        let last = subject.pod.containers.len() - 1;
        let own: Vec<_> = findings[pick.workload]
            .iter()
            .filter(|finding| finding.container.unwrap_or(last) == pick.container)
            .collect();
        let diagnosis =
            analysis.diagnosis(pick.workload).filter(|diagnosis| diagnosis.container.unwrap_or(last) == pick.container);
        let cause = diagnosis.map(|diagnosis| diagnosis.cause);
        if subject.role() == Role::Init && own.is_empty() && cause.is_none() {
            return None;
        }
        let (workload, container, figures) =
            (words::workload_title(subject.pod), words::container_title(subject.container()), subject.figures(fault));
        let rules: Vec<_> = own
            .iter()
            .flat_map(|finding| [finding.rule.name(), finding.severity.name()])
            .chain(cause.into_iter().flat_map(|cause| [cause.name(), cause.title()]))
            .collect();
        let keywords = format!(
            "{workload} {container} {} {}",
            subject.pod.namespace.as_deref().unwrap_or_default(),
            rules.join(" ")
        )
        .to_ascii_lowercase();
        Some(Row {
            pick,
            workload,
            container,
            figures: HEADLINE
                .map(|figure| if subject.pod.origin == Origin::Listing { Range::UNKNOWN } else { figures[figure] }),
            cause,
            problems: own.len(),
            keywords,
        })
    });
    rows.collect()
}

/// The words by which a filter names each figure.
const FILTER_NAMES: [&[&str]; HEADLINE.len()] = [
    &["removal", "removed"],
    &["kill", "restart"],
    &["recovery", "back", "ready"],
    &["killfromstart", "boot", "startup"],
];

/// A word of a filter: text to find, or a comparison such as `removal>20` or `findings>0`.
fn matches(row: &Row, word: &str) -> bool {
    let Some(at) = word.find(['<', '>', '=']) else { return row.keywords.contains(word) };
    let (name, limit) = (&word[..at], word[at..].trim_start_matches(['<', '>', '=']));
    let value = match FILTER_NAMES.iter().position(|names| names.contains(&name)) {
        Some(index) => row.figures[index].max,
        None if matches!(name, "findings" | "warnings") => Time::secs(row.problems as i64),
        None => return false,
    };
    let sign = &word[at..word.len() - limit.len()];
    // Half-typed, it hides nothing yet.
    let Some(limit) = Time::parse(limit).or((limit == "never").then_some(Time::FOREVER)) else { return true };
    sign.contains(["<", "=", ">"][(value.cmp(&limit) as i8 + 1) as usize])
}

/// The positions of the rows that pass the filter, in order. Figures and findings sort worst first.
pub fn arrange(rows: &[Row], filter: &str, order: Option<(Column, bool)>) -> Vec<usize> {
    let filter = filter.to_ascii_lowercase();
    let mut shown: Vec<usize> =
        (0..rows.len()).filter(|&at| filter.split_whitespace().all(|word| matches(&rows[at], word))).collect();
    let Some((column, reversed)) = order else { return shown };
    let key = |&at: &usize| match column {
        Column::Name => (Reverse(Time::ZERO), Reverse(Time::ZERO), rows[at].keywords.as_str()),
        Column::Figure(index) => (Reverse(rows[at].figures[index].max), Reverse(rows[at].figures[index].min), ""),
        Column::Problems => (Reverse(Time::secs(rows[at].problems as i64)), Reverse(Time::ZERO), ""),
    };
    shown.sort_by_key(key);
    if reversed {
        shown.reverse();
    }
    shown
}
