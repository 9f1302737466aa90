//! A deterministic kubelet. Everything that is chance on a real node is an input here.

mod container;
mod pod;
mod rollout;
mod script;
pub mod witness;
mod worker;

pub use container::{End, Instance, Run, play};
pub use pod::{play_shutdown, play_start};
pub use rollout::play_rollout;
pub use script::{Episode, Lean, Script};
pub use worker::Burst;
