//! Amounts that change in steps, drawn one on top of another.

use plotters::style::text_anchor::HPos;

use super::Stack;
use super::canvas::{Area, text_width};
use super::painter::Painter;
use crate::model::Time;

/// How wide a stretch one pointer's note speaks for.
const NOTE_WIDTH: usize = 16;

impl Stack {
    /// The step of this stretch with most in its lowest layer, so that no short failure is lost.
    fn worst(&self, from: Time, to: Time) -> &[f64] {
        let first = self.steps.partition_point(|(at, _)| *at <= from).saturating_sub(1);
        let later = self.steps[first + 1..].iter().take_while(|(at, _)| *at < to);
        &later.fold(&self.steps[first], |worst, step| if step.1[0] > worst.1[0] { step } else { worst }).1
    }
}

impl Painter<'_> {
    pub(super) fn stack(&mut self, lane: &str, stack: &Stack, top: i32, bottom: i32) {
        let (axis, palette) = (self.axis, self.canvas.palette);
        let time = |x: i32| axis.time(x.into());
        let columns: Vec<_> = (axis.left..axis.right).map(|x| (x, stack.worst(time(x), time(x + 1)))).collect();
        let y = |amount: f64| bottom - (amount / stack.full * f64::from(bottom - top)).ceil() as i32;
        for (layer, &(tone, _)) in stack.layers.iter().enumerate().rev() {
            let heights: Vec<_> = columns.iter().map(|(x, amounts)| (*x, y(amounts[..=layer].iter().sum()))).collect();
            let flats = heights
                .chunk_by(|a, b| a.1 == b.1)
                .flat_map(|flat| [flat[0], (flat[0].0 + flat.len() as i32, flat[0].1)]);
            self.canvas.polygon(
                [(axis.left, bottom)].into_iter().chain(flats).chain([(axis.right, bottom)]),
                palette.tone(tone).0,
            );
        }
        self.canvas.line((axis.left, bottom), (axis.right, bottom), palette.faint, 1);
        if !stack.scale.is_empty() {
            let label =
                Area { left: axis.right - text_width(&stack.scale) - 6, top, right: axis.right, bottom: top + 15 };
            self.canvas.fill(label, palette.paper);
            self.canvas.text(&stack.scale, label.centre(), HPos::Center, palette.faint);
        }
        for stretch in columns.chunks(NOTE_WIDTH) {
            let (left, right) = (stretch[0].0, stretch[0].0 + stretch.len() as i32);
            let amounts = stack.worst(time(left), time(right)).iter().zip(&stack.layers);
            let said: Vec<_> =
                amounts.map(|(&amount, (_, name))| format!("{} {name}", (stack.spelt)(amount))).collect();
            let note = format!(
                "{lane} around {}: {}.",
                self.scene.label(time((left + right) / 2).whole_secs()),
                said.join(", ")
            );
            self.mark(Area { left, top, right, bottom }, time(left), note, None);
        }
    }
}
