//! When things happen. Closed forms give the ranges; `sim` plays single runs, and the two check each other.

mod assumptions;
pub mod attempts;
pub mod back_off;
mod figures;
pub mod node_loss;
pub mod rollout;
pub mod sim;
pub mod stall;
pub mod starting;
pub mod stopping;
mod subject;
mod version;

pub use assumptions::{Assumptions, Fact, Facts, Fault};
pub use figures::{Figure, Figures};
pub use subject::Subject;
pub use version::{Behaviour, Version};

use crate::model::Time;

/// How far clock rounding and status polling can move one step of a real kubelet, either way.
pub const SLACK: Time = Time::millis(1500);
