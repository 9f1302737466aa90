//! The highest load at which a service still recovers from losing one replica.

use super::{Incident, Story};
use crate::model::Pace;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TippingPoint {
    /// A share of what all replicas can serve. Zero if it recovers at no load that was tried.
    pub load: f64,
    pub rate: f64,
}

impl Incident<'_> {
    /// None where nothing can be overloaded by the loss.
    pub async fn tipping_point(self, pace: &mut impl Pace) -> Option<TippingPoint> {
        const HALVINGS: usize = 6;
        let applies = matches!(self.story, Story::LoseOne | Story::Spike) && self.replicas > 1;
        let full = self.capacity.filter(|_| applies)? * self.replicas as f64;
        let loss = Self { capacity: self.capacity, ..Self::settled(self.subject, Story::LoseOne, self.fault) };
        let (mut holds, mut tips) = (0.0, 1.0);
        for _ in 0..HALVINGS {
            let load = (holds + tips) / 2.0;
            let recovers = Self { rate: load * full, ..loss }.usually_recovers(pace).await;
            *(if recovers { &mut holds } else { &mut tips }) = load;
        }
        Some(TippingPoint { load: holds, rate: holds * full })
    }

    /// In nine runs of ten. Few replicas leave more to chance, and need more runs.
    async fn usually_recovers(self, pace: &mut impl Pace) -> bool {
        const PODS_TO_PLAY: usize = 600;
        let (runs, mut lost) = ((PODS_TO_PLAY / self.replicas).clamp(self.trial_runs(), self.runs()), 0);
        for number in 0..runs {
            lost += usize::from(!self.outcome(number, pace).await.recovers());
            if lost > runs / 10 {
                return false;
            }
        }
        true
    }
}
