//! What the formulas of the usual guides give, to set beside the real ranges.

use crate::model::{Probe, Time};

/// (F−1)·P + T
pub fn earliest_verdict(probe: &Probe) -> Time {
    probe.period() * (probe.failures() - 1) + probe.timeout()
}

/// F·P
pub fn period_times_threshold(probe: &Probe) -> Time {
    probe.period() * probe.failures()
}

/// S·P + T
pub fn latest_recovery(probe: &Probe) -> Time {
    probe.period() * probe.successes() + probe.timeout()
}

/// D + (F−1)·P + T, and D + F·P + T
pub fn kill_from_start(probe: &Probe) -> (Time, Time) {
    let earliest = probe.delay() + earliest_verdict(probe);
    (earliest, earliest + probe.period())
}
