//! The waits of a container that keeps ending.

use super::{Assumptions, Behaviour, Fact, Fault, Subject, starting, stopping};
use crate::model::{Range, Time};

pub const DEFAULT_CAP: Time = Time::secs(300);
/// The kubelet forgets a back-off this long after the last restart, waiting included.
pub const RESET: Time = Time::secs(600);

/// What ends each run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exit,
    ProbeKill,
}

/// A node's back-off settings.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    pub cap: Time,
    aims_at_expiry: bool,
}

impl Policy {
    pub fn of(given: &Assumptions) -> Self {
        let cap = given.back_off_cap.filter(|_| given.version.has(Behaviour::BackOffCap));
        Self {
            cap: cap.unwrap_or(DEFAULT_CAP).clamp(Time::secs(1), DEFAULT_CAP),
            aims_at_expiry: given.version.has(Behaviour::BackOffRetryAimsAtExpiry),
        }
    }

    /// The delay after a restart under `delay`, or under none.
    pub fn next(self, delay: Option<Time>) -> Time {
        delay.map_or(Time::secs(10), |delay| delay * 2).min(self.cap)
    }

    /// Expiry wakes nothing: the restart waits for a sync, at most this long.
    pub fn lateness(self, delay: Time) -> Time {
        if self.aims_at_expiry { delay.min(Time::secs(60)).scaled(0.5) + Time::secs(1) } else { Time::secs(16) }
    }
}

/// The time from an exit to the next start: none, some, or either.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wait {
    pub may_be_none: bool,
    pub delayed: Option<Range>,
}

impl Wait {
    pub fn range(self) -> Range {
        self.delayed.map_or(Range::ZERO, |wait| if self.may_be_none { wait.hull(Range::ZERO) } else { wait })
    }
}

/// A container that ends again and again, each run lasting `life`.
#[derive(Clone, Copy, Debug)]
pub struct CrashLoop {
    pub ending: Ending,
    pub life: Range,
    pub policy: Policy,
}

/// What the kubelet may hold at the end of a run: its delay, and the wait before that run.
type State = (Option<Time>, Range);

impl CrashLoop {
    /// None when nothing would restart, no probe would kill, or the length of a run is unknown.
    pub fn of(subject: Subject<'_>, ending: Ending, fault: Fault) -> Option<Self> {
        let life = match ending {
            Ending::Exit => Range::exactly(subject.assumed(Fact::CrashAfter)),
            Ending::ProbeKill => {
                starting::kill_from_start(subject, fault) + stopping::after_kill(subject, subject.boot_guard()?).exit
            }
        };
        (subject.restarts() && !life.unknown).then_some(Self { ending, life, policy: Policy::of(subject.given) })
    }

    /// The wait before each restart in turn.
    pub fn waits(self) -> impl Iterator<Item = Wait> {
        // A kill and its restart share a sync that has not yet seen any exit, so the first records nothing.
        let unrecorded = (self.ending == Ending::ProbeKill).then_some(Wait { may_be_none: true, delayed: None });
        let mut states: Vec<State> = vec![(None, Range::ZERO)];
        unrecorded.into_iter().chain(std::iter::repeat_with(move || {
            let (mut wait, mut next) = (Wait::default(), Vec::new());
            for state in states.iter().flat_map(|&state| self.successors(state)) {
                match state.1 {
                    Range::ZERO => wait.may_be_none = true,
                    delayed => wait.delayed = Some(wait.delayed.map_or(delayed, |others| others.hull(delayed))),
                }
                if !next.contains(&state) {
                    next.push(state);
                }
            }
            states = next;
            wait
        }))
    }

    fn successors(self, (delay, last_wait): State) -> Vec<State> {
        let (life, afresh) = (self.life, Some(self.policy.next(None)));
        let mut next = Vec::new();
        if delay.is_none() || life.max > RESET {
            next.push((afresh, Range::ZERO));
        }
        let Some(delay) = delay.filter(|_| life.min <= RESET) else { return next };
        let doubled = Some(self.policy.next(Some(delay)));
        // After a kill the delay counts from the exit before this one.
        let served = if self.ending == Ending::ProbeKill { last_wait + life } else { Range::ZERO };
        if served.max >= delay {
            next.push((doubled, Range::ZERO));
        }
        if served.min < delay {
            let release = |life: Time| delay.min(RESET.beyond(life));
            let wait = Range::new(release(life.max), release(life.min) + self.policy.lateness(delay));
            next.extend((life.min + wait.min <= RESET).then_some((doubled, wait)));
            next.extend((life.max + wait.max > RESET).then_some((afresh, wait)));
        }
        next
    }

    /// Enough restarts for a loop to have met every wait that it ever will.
    const SETTLED: usize = 12;

    pub fn longest_wait(self) -> Time {
        self.waits().take(Self::SETTLED).map(|wait| wait.range().max).max().unwrap_or_default()
    }

    /// The fewest and the most restarts an hour, averaged over a long loop.
    pub fn restarts_per_hour(self) -> (f64, f64) {
        let (life, cap) = (self.life, self.policy.cap);
        let lateness = Range::up_to(self.policy.lateness(cap));
        let cycle = if life.max + cap + lateness.max > RESET {
            // The back-off resets now and then, so any of its steps can come.
            life + Range::up_to(self.longest_wait())
        } else if self.ending == Ending::Exit {
            life + lateness + cap
        } else if life.min >= cap {
            life
        } else {
            // At the cap a killed container runs twice for each wait, unless a run outlasts the cap.
            let pair = life.earlier(Range::exactly(cap)) + lateness + cap + life;
            let each = pair.map(|pair| pair.scaled(0.5));
            if life.max >= cap { each.hull(Range::new(cap, life.max)) } else { each }
        };
        let hourly = |cycle: Time| 3600.0 / cycle.as_secs().max(1.0);
        (hourly(cycle.max), hourly(cycle.min))
    }

    /// From fixing the cause to Ready, when the fix takes hold at the next start.
    pub fn back_after_fix(self, ready: Range) -> Range {
        Range::up_to(self.life.max + self.longest_wait()) + ready
    }
}
