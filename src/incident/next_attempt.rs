//! Where a container is in its back-off.

use super::Cause;
use crate::model::{Phase, Range, Role, Stamp, Time};
use crate::timing::back_off::{CrashLoop, Ending, Policy, RESET};
use crate::timing::{Fact, Fault, SLACK, Subject, starting};

pub struct NextAttempt {
    /// The end of the last run. The ranges count from it.
    pub exit: Stamp,
    pub start: Range,
    /// If the cause is fixed before that start.
    pub ready: Range,
    /// The step comes from the restart count, which an earlier loop can have raised.
    pub is_inferred: bool,
}

pub fn next_attempt(subject: Subject<'_>, cause: Cause) -> Option<NextAttempt> {
    let seen = subject
        .container()
        .observed
        .as_ref()
        .filter(|seen| seen.state.phase != Phase::Running && subject.restarts())?;
    if subject
        .pod
        .status
        .as_ref()
        .is_some_and(|status| matches!(status.phase.as_str(), "Failed" | "Succeeded") || status.is_deleting)
    {
        return None;
    }
    let (run, policy) = (seen.last_run()?, Policy::of(subject.given));
    let life = run.length().unwrap_or_default();
    // `back-off 2m40s restarting failed container…`
    let stated = seen.state.message.strip_prefix("back-off ").and_then(|rest| Time::parse(rest.split(' ').next()?));
    // A run this long has reset the back-off, whatever the count.
    let step = if life > RESET + SLACK { 0 } else { seen.restarts.min(12) as usize };
    let under = |ending| {
        let wait = CrashLoop { ending, life: Range::up_to(life), policy }.waits().nth(step)?;
        if seen.state.reason == "CrashLoopBackOff" {
            wait.delayed.or(Some(Range::up_to(policy.cap + policy.lateness(policy.cap))))
        } else {
            Some(wait.range())
        }
    };
    let start = match (stated, cause) {
        (Some(delay), _) => Range::new(delay.min(RESET.beyond(life)), delay + policy.lateness(delay)),
        (None, Cause::LivenessKill | Cause::StartupKill) => under(Ending::ProbeKill)?,
        (None, Cause::Unexplained) => under(Ending::ProbeKill)?.hull(under(Ending::Exit)?),
        (None, _) => under(Ending::Exit)?,
    };
    let to_ready =
        match subject.role() {
            Role::Init => {
                subject
                    .pod_mates()
                    .map(|mate| {
                        if mate.role() == Role::Init { Range::ZERO } else { starting::first_ready(mate, Fault::Error) }
                    })
                    .fold(Range::ZERO, Range::later)
                    + subject.assumed(Fact::Boot)
            }
            _ => starting::ready_after_restart(subject, Fault::Error, true),
        };
    Some(NextAttempt { exit: run.finished?, start, ready: start + to_ready, is_inferred: stated.is_none() })
}
