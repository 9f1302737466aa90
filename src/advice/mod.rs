//! Judgement: rules, a team's standards, settings from targets, and before against after.

pub mod compare;
pub mod pairing;
mod platform;
mod review;
pub mod rules;
pub mod solver;
mod standards;
mod team;

pub use platform::Profile;
pub use review::review;
pub use standards::{BUDGET_RULE, Standards};
pub use team::Team;
