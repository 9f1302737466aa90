//! A fix is made on a copy and reviewed there before it is offered.

use super::{Standards, review};
use crate::model::{Change, Field, Finding, Fix, Severity};
use crate::timing::{Subject, Variant};

/// How many findings that a fix brings with it may be fixed in the same go.
const MOST_FOLLOW_UPS: usize = 2;

pub struct Tried {
    pub fix: Fix,
    /// The container with the fix made.
    pub after: Variant,
}

struct Trial<'a> {
    subject: Subject<'a>,
    standards: &'a Standards,
    finding: &'a Finding,
    before: Vec<Finding>,
}

/// The first of a finding's candidates that ends it, brings nothing graver, and leaves less to do.
/// Since each such fix lowers the tally, applying them one after another comes to an end.
pub fn tried_fix(subject: Subject<'_>, finding: &Finding, standards: &Standards) -> Option<Tried> {
    finding.candidates.first()?;
    let trial = Trial { subject, standards, finding, before: review::standing(subject, standards) };
    (0..=MOST_FOLLOW_UPS)
        .find_map(|follow_ups| finding.candidates.iter().find_map(|fix| trial.run(fix.clone(), follow_ups)))
}

fn tally(findings: &[Finding]) -> [usize; 3] {
    let count = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
    [Severity::Error, Severity::Warning, Severity::Note].map(count)
}

impl Trial<'_> {
    fn run(&self, fix: Fix, follow_ups: usize) -> Option<Tried> {
        let platform = self.standards.platform.as_ref();
        if platform.is_some_and(|platform| !fix.changes.iter().all(|change| platform.allows(self.subject, change))) {
            return None;
        }
        let after = Variant::changed(self.subject, &fix.changes);
        let now = review::standing(after.subject(), self.standards);
        if now.iter().any(|finding| finding.rule == self.finding.rule) {
            return None;
        }
        let is_new = |finding: &&Finding| {
            !self.before.iter().any(|old| old.rule == finding.rule && old.severity >= finding.severity)
        };
        let brought = now.iter().filter(is_new).max_by_key(|finding| finding.severity);
        if tally(&now) < tally(&self.before) && brought.is_none_or(|new| new.severity < self.finding.severity) {
            return Some(Tried { fix, after });
        }
        let follow_ups = follow_ups.checked_sub(1)?;
        // A shorter timeout can get a healthy app killed, so it never comes as a side effect.
        let shortens_timeout = |change: &Change| match *change {
            Change::Field(kind, Field::Timeout, value) => {
                after.subject().probe(kind).is_some_and(|probe| value < Some(probe.setting(Field::Timeout).value))
            }
            _ => false,
        };
        brought?.candidates.iter().filter(|next| !next.changes.iter().any(shortens_timeout)).find_map(|next| {
            let summary = format!("{} and {}", fix.summary, next.summary);
            self.run(Fix { summary, changes: [&fix.changes[..], &next.changes].concat() }, follow_ups)
        })
    }
}
