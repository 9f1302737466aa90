//! The figures turned round: which setting gives a wanted time.

use super::{Fact, SLACK, Subject};
use crate::model::{Probe, Time};

/// Rounded up.
pub fn whole_seconds(time: Time) -> i64 {
    periods_in(time, Time::secs(1))
}

fn periods_in(time: Time, period: Time) -> i64 {
    (time + period - Time::INSTANT).count(period)
}

/// The lowest `failureThreshold` under which failing for this long never trips a probe.
pub fn failures_to_tolerate(stall: Time, period: Time) -> i64 {
    (periods_in(stall, period) + 1).min(i32::MAX.into())
}

/// The lowest `failureThreshold` with which a probe always outlasts this boot.
pub fn failures_to_outlast(boot: Time, delay: Time, period: Time) -> i64 {
    failures_to_tolerate((boot + SLACK + Time::INSTANT).beyond(delay), period)
}

/// The shortest `initialDelaySeconds` with which this probe always outlasts the boot.
pub fn delay_to_outlast(boot: Time, probe: &Probe) -> i64 {
    whole_seconds((boot + SLACK + Time::INSTANT).beyond(probe.period() * (probe.failures() - 1)))
}

/// The highest `failureThreshold` with which the verdict on a hang comes within `limit`.
pub fn failures_within(limit: Time, period: Time, timeout: Time) -> i64 {
    (limit - period - timeout).count(period.max(timeout)) + 1
}

/// With a period and a timeout of 1 s, a verdict comes this long after the longest tolerated stall.
pub const LEAST_MARGIN: Time = Time::secs(2);

/// The usual ceiling for a timeout: half the period.
pub fn restful_timeout(probe: &Probe) -> i64 {
    (whole_seconds(probe.period()) / 2).max(1)
}

/// A grace period that holds this hook and then the app's own shutdown, with a little to spare.
pub fn grace_for(subject: Subject<'_>, hook: Time) -> i64 {
    const USUAL_STOP: Time = Time::secs(10);
    let stop = subject.told(Fact::Stop).filter(|stop| !stop.is_forever()).unwrap_or(USUAL_STOP);
    whole_seconds(hook + stop) + 5
}

/// A progress deadline with a minute to spare.
pub fn deadline_for(standstill: Time) -> i64 {
    (whole_seconds(standstill) + 60).min(i32::MAX.into())
}

/// For an app that was killed while it booted: the boot time that the user gives, or else a generous guess.
pub fn boot_to_allow(subject: Subject<'_>, safe_now: Time) -> Time {
    subject.told(Fact::Boot).filter(|&boot| boot > safe_now).unwrap_or((safe_now * 3).max(Time::secs(60)))
}

/// The shortest period under which the present timeout is no more than that.
pub fn restful_period(probe: &Probe) -> i64 {
    whole_seconds(probe.timeout() * 2)
}

/// For checks that time out although the app may only be slow.
pub fn patient_timeout(probe: &Probe) -> i64 {
    whole_seconds(probe.timeout() * 2).clamp(5, i32::MAX.into())
}
