//! Which passing stalls a probe notices.

use super::{Fault, Subject, attempts};
use crate::model::{ProbeKind, Range};

/// A stall up to `min` long never trips the probe; one of `max` or longer always does.
pub fn threshold(subject: Subject<'_>, kind: ProbeKind, fault: Fault) -> Range {
    let Some(probe) = subject.working(kind) else { return Range::NEVER };
    let attempt = attempts::failing(subject, probe, fault);
    // The lower end has the last attempt fail although the app heals under it; the upper end has
    // a paused process answer it just in time.
    attempts::to_last_failure(probe, attempt) + Range::up_to(probe.period()) + Range::ZERO.hull(attempt)
}

/// The same for any consequence at all: removal or restart.
pub fn noticed(subject: Subject<'_>, fault: Fault) -> Range {
    threshold(subject, ProbeKind::Readiness, fault).earlier(threshold(subject, ProbeKind::Liveness, fault))
}
