//! What the chart's marks and colours mean. It lists only those that the scene uses.

use plotters::style::text_anchor::HPos;

use super::canvas::{Area, text_width};
use super::painter::Painter;
use super::{Lane, Scene, Tone};

pub const ROW: i32 = 18;
const SYMBOL: i32 = 18;

#[derive(Clone, Copy)]
enum Symbol {
    Pass,
    Failure,
    Window,
    Kill,
    Point { is_bad: bool },
    Bar(Tone),
}

pub struct Key {
    symbol: Symbol,
    label: &'static str,
    x: i32,
    pub row: i32,
}

pub fn lay_out(scene: &Scene, left: i32, right: i32) -> Vec<Key> {
    let uses = |symbol, lane: &Lane| {
        let mut bursts = lane.attempts.iter().flat_map(|attempts| &attempts.bursts);
        match symbol {
            Symbol::Pass => bursts.any(|burst| burst.passes),
            Symbol::Failure => bursts.any(|burst| !burst.passes),
            Symbol::Point { is_bad } => lane.points.iter().any(|point| point.is_bad == is_bad),
            Symbol::Window => !lane.windows.is_empty(),
            Symbol::Kill => !lane.kills.is_empty(),
            Symbol::Bar(tone) => {
                let mut layers = lane.stack.iter().flat_map(|stack| &stack.layers);
                lane.bars.iter().any(|bar| bar.tone == tone) || layers.any(|&(own, _)| own == tone)
            }
        }
    };
    let of_replicas = [
        (Symbol::Bar(Tone::Good), "Ready"),
        (Symbol::Bar(Tone::Bad), "failing"),
        (Symbol::Bar(Tone::Busy), "not Ready or stopping"),
        (Symbol::Bar(Tone::Quiet), "starting"),
        (Symbol::Kill, "killed"),
        (Symbol::Window, "spread of the simulated runs"),
    ];
    let of_one_pod = [
        (Symbol::Point { is_bad: true }, "observed failure"),
        (Symbol::Point { is_bad: false }, "other observation"),
        (Symbol::Pass, "check passes"),
        (Symbol::Failure, "check fails, nth in a row"),
        (Symbol::Window, "earliest to latest"),
        (Symbol::Bar(Tone::Good), "working"),
        (Symbol::Bar(Tone::Bad), "failing"),
        (Symbol::Bar(Tone::Busy), "stopping or waiting"),
        (Symbol::Bar(Tone::Quiet), "other states"),
    ];
    let (mut x, mut row) = (left, 0);
    let place = |(symbol, label)| {
        let width = SYMBOL + text_width(label);
        if x + width > right {
            (x, row) = (left, row + 1);
        }
        let key = Key { symbol, label, x, row };
        x += width + 8;
        key
    };
    let all: &[_] = if scene.is_of_replicas { &of_replicas } else { &of_one_pod };
    all.iter()
        .copied()
        .filter(|&(symbol, _)| scene.lanes.iter().chain(&scene.earlier).any(|lane| uses(symbol, lane)))
        .map(place)
        .collect()
}

impl Painter<'_> {
    pub(super) fn legend(&mut self, keys: &[Key], top: i32) {
        let palette = self.canvas.palette;
        for key in keys {
            let y = top + key.row * ROW + ROW / 2;
            let area = Area::around(key.x + 7, y, 6, 5);
            match key.symbol {
                Symbol::Pass => self.canvas.dot(area.centre(), 4, palette.pass, true),
                Symbol::Failure => self.failure_box(Area::around(key.x + 7, y, 6, 7), "n"),
                Symbol::Point { is_bad } => self.point(Area::around(key.x + 7, y, 5, 7), is_bad),
                Symbol::Kill => self.canvas.cross(Area::around(key.x + 7, y, 4, 4), palette.ink),
                Symbol::Window => self.bracket(area, [true, true]),
                Symbol::Bar(tone) => self.canvas.fill(area, palette.tone(tone).0),
            }
            self.canvas.text(key.label, (key.x + SYMBOL, y), HPos::Left, palette.faint);
        }
    }
}
