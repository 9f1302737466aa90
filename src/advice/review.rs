//! Runs every rule over every container, and sets aside what is ignored.

use super::rules::{self, Case};
use super::{BUDGET_RULE, Standards, platform};
use crate::input::Reading;
use crate::model::{Finding, Severity, Workload, quoted};
use crate::timing::{Assumptions, Subject};

/// The findings that stand, and those that are ignored, each with its reason.
pub fn review(reading: &Reading, given: &Assumptions, standards: &Standards) -> (Vec<Finding>, Vec<(Finding, String)>) {
    let mut findings = reading.findings.clone();
    for (index, pod) in reading.workloads.iter().enumerate() {
        // Its manifest has the findings.
        if pod.has_manifest_beside {
            continue;
        }
        let first = findings.len();
        for subject in Subject::all(pod, given) {
            let case = Case::of(subject);
            let by_rules = rules::ALL.iter().filter_map(|rule| Some((rule.check)(&case)?.finding(rule.name)));
            findings.extend(
                by_rules
                    .chain(standards.broken_budgets(&case))
                    .map(|finding| Finding { container: Some(subject.index), ..finding }),
            );
        }
        findings.extend(standards.platform.iter().flat_map(|profile| profile.findings(reading, pod, given)));
        findings.extend(faulty_ignores(pod));
        findings[first..].iter_mut().for_each(|finding| finding.workload = Some(index));
    }
    let mut ignored = Vec::new();
    findings.retain(|finding| {
        let reason = reason_to_ignore(finding, reading, standards);
        ignored.extend(reason.map(|reason| (finding.clone(), reason.to_owned())));
        reason.is_none()
    });
    (findings, ignored)
}

/// The findings about the text itself that are not errors.
pub const READING_RULES: [&str; 10] = [
    "assumed-defaults",
    "negative-grace",
    "octal-number",
    "partial-patch",
    "repeated-key",
    "template-unseen",
    "unknown-value",
    "unnamed-probe",
    "unused-setting",
    "zero-is-default",
];

pub fn can_be_ignored(rule: &str) -> bool {
    rules::ALL.iter().any(|known| known.name == rule)
        || READING_RULES.contains(&rule)
        || [BUDGET_RULE, platform::RULE].contains(&rule)
}

/// What Kubernetes would refuse cannot be ignored.
fn reason_to_ignore<'a>(finding: &Finding, reading: &'a Reading, standards: &'a Standards) -> Option<&'a str> {
    let by_annotation = finding.workload.map(|index| &reading.workloads[index]).and_then(|pod| {
        let container = finding.container.and_then(|index| pod.containers[index].name.as_ref());
        let applies = |ignore: &&crate::model::Ignore| {
            ignore.rule == finding.rule
                && !ignore.reason.is_empty()
                && ignore.container.as_ref().is_none_or(|name| Some(name) == container)
        };
        pod.ignores.iter().find(applies).map(|ignore| &ignore.reason)
    });
    by_annotation
        .or(standards.ignored.get(finding.rule))
        .filter(|_| finding.severity < Severity::Error)
        .map(String::as_str)
}

fn faulty_ignores(pod: &Workload) -> impl Iterator<Item = Finding> {
    pod.ignores.iter().filter_map(|ignore| {
        let fault = match &ignore.container {
            _ if !can_be_ignored(&ignore.rule) => format!("no rule is named {}", quoted(&ignore.rule)),
            Some(name) if pod.containers.iter().all(|container| container.name.as_ref() != Some(name)) => {
                format!("no container is named {}", quoted(name))
            }
            _ if ignore.reason.is_empty() => "its value must give a reason".to_owned(),
            _ => return None,
        };
        Some(Finding::new(
            "faulty-ignore",
            Severity::Warning,
            ignore.span,
            format!("This annotation has no effect: {fault}."),
        ))
    })
}
