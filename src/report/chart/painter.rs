//! What each part of the chart draws with.

use super::Scene;
use super::axis::Axis;
use super::canvas::{Area, Canvas};
use crate::model::{ProbeKind, Time};

/// Something drawn that can be pointed at.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    pub area: Area,
    pub lane: usize,
    pub at: Time,
    pub note: String,
    pub probe: Option<ProbeKind>,
}

pub(super) struct Painter<'a> {
    pub canvas: Canvas<'a>,
    pub axis: Axis,
    pub scene: &'a Scene,
    pub margin: i32,
    /// No figures stand beside the picture, so it gives its own.
    pub stands_alone: bool,
    pub lane: usize,
    pub marks: Vec<Mark>,
}

impl Painter<'_> {
    pub fn mark(&mut self, area: Area, at: Time, note: String, probe: Option<ProbeKind>) {
        self.marks.push(Mark { area, lane: self.lane, at, note, probe });
    }
}
