//! Which passing stalls a probe notices.

use super::{Fault, Subject, attempts};
use crate::model::{ProbeKind, Range};

pub fn threshold(subject: Subject<'_>, kind: ProbeKind, fault: Fault) -> Range {
    let Some(probe) = subject.working(kind) else { return subject.without(kind) };
    let attempt = attempts::failing(subject, probe, fault);
    // The lower end has the last attempt fail although the app heals under it; the upper end has
    // a paused process answer it just in time.
    attempts::to_last_failure(probe, attempt) + Range::up_to(probe.period()) + Range::ZERO.hull(attempt)
}
