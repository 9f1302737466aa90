//! A controller replacing its pods, when every pod takes the same time.

use crate::model::Time;
use crate::timing::rollout::Plan;

/// Pods that are replaced together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wave {
    pub pods: i64,
    /// How many waves in a row this stands for; those in the middle of a long rollout are folded.
    pub repeats: i64,
    pub begins: Time,
    pub created: Time,
    pub ready: Time,
    pub available: Time,
    /// Old pods that still serve during the wave.
    pub old_serving: i64,
    /// New pods that were available before it.
    pub new_serving: i64,
}

const MOST_WAVES: usize = 8;

/// The waves, and when the rollout is complete.
pub fn play_rollout(plan: Plan, stop: Time, start: Time, min_ready: Time) -> (Vec<Wave>, Time) {
    let mut waves = Vec::new();
    let (mut now, mut replaced) = (Time::ZERO, 0);
    while replaced < plan.updated && !now.is_forever() {
        let left = plan.updated - replaced;
        let repeats = if waves.len() == MOST_WAVES - 2 { ((left - 1) / plan.width).max(1) } else { 1 };
        let created = if plan.stops_first { now + stop } else { now };
        let pods = left.min(plan.width * repeats);
        let available = now + (created - now) * repeats + (start + min_ready) * plan.starts_for(pods);
        waves.push(Wave {
            pods,
            repeats,
            begins: now,
            created,
            ready: available - min_ready,
            available,
            old_serving: plan.replicas - replaced - plan.unavailable.min(left),
            new_serving: replaced,
        });
        (now, replaced) = (available, replaced + pods);
    }
    (waves, if plan.stops_last { now + stop } else { now })
}
