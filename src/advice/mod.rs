//! Judgement: rules, a team's standards, settings from targets, and before against after.

pub mod compare;
pub mod cure;
pub mod pairing;
mod platform;
pub mod reasons;
mod review;
pub mod rules;
pub mod settings;
pub mod solver;
mod standards;
mod team;
mod trial;
mod tunings;

pub use platform::Profile;
pub use review::review;
pub use standards::Standards;
pub use team::Team;
pub use trial::{Tried, tried_fix};
