//! Long work stops now and then, so that the page can paint. The command runs it straight through.

use futures_util::FutureExt;

pub trait Pace {
    async fn pause(&mut self) {}

    /// The share of the work that is done.
    fn progress(&mut self, _done: f64) {}
}

pub struct Unpaused;

impl Pace for Unpaused {}

pub fn at_once<T>(work: impl AsyncFnOnce(&mut Unpaused) -> T) -> T {
    work(&mut Unpaused).now_or_never().expect("work that is not paused never waits")
}
