//! The chart on the page: its size, zoom, and the explanation of each mark.

use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::{JsCast, UnwrapThrowExt};

use super::handles;
use crate::model::Time;
use crate::report::chart::{self, Area, Chart, View};
use crate::report::stories::Telling;
use crate::web::browser;
use crate::web::dom::{Element, el, watch};
use crate::web::state::{Page, Pointed};

#[derive(Clone, Copy)]
pub struct Plot {
    pub page: Page,
    pub telling: Memo<Telling>,
    pub chart: Memo<Option<Chart>>,
    /// Holds the axis still while a handle is dragged along it.
    pub frozen: RwSignal<Option<View>>,
    zoom: RwSignal<Option<View>>,
    width: RwSignal<i32>,
    /// The mark being explained.
    active: RwSignal<Option<usize>>,
}

pub fn place(element: &Element, area: Area) {
    for (side, pixels) in
        [("left", area.left), ("top", area.top), ("width", area.width()), ("height", area.bottom - area.top)]
    {
        element.set_pixels(side, pixels);
    }
}

/// Where the pointer is in the picture.
fn position(event: &web_sys::MouseEvent) -> (i32, i32) {
    let picture = event.current_target().unwrap_throw().unchecked_into::<web_sys::Element>().get_bounding_client_rect();
    (event.client_x() - picture.left() as i32, event.client_y() - picture.top() as i32)
}

impl Plot {
    pub fn new(page: Page, telling: Memo<Telling>) -> Self {
        let (width, theme) = (RwSignal::new(800), browser::theme());
        let (zoom, frozen, active) = (RwSignal::new(None::<View>), RwSignal::new(None), RwSignal::new(None));
        let chart = Memo::new(move |_| {
            let telling = telling.read();
            let scene = telling.scene.as_ref()?;
            let whole = View::fitting(scene);
            let view =
                frozen.get().or(zoom.get().map(|view| view.zoomed(1.0, view.from, Time::ZERO, whole))).unwrap_or(whole);
            Some(chart::draw(scene, view, width.get(), theme.get()))
        });
        let mut zoomed_on = None;
        watch(move || {
            let subject = Some((telling.read().play.story, page.shown.read().pick));
            if std::mem::replace(&mut zoomed_on, subject) != subject && zoom.read_untracked().is_some() {
                zoom.set(None);
            }
        });
        watch(move || {
            drop(chart.read());
            active.set(None);
        });
        Self { page, telling, chart, frozen, zoom, width, active }
    }

    pub fn fit(self) {
        self.zoom.set(None);
    }

    fn adjust(self, factor: f64, pivot: Option<Time>, shift: Time) {
        let (Some(view), Some(scene)) =
            (self.chart.read_untracked().as_ref().map(|chart| chart.axis.view), self.telling.get_untracked().scene)
        else {
            return;
        };
        let whole = View::fitting(&scene);
        // Without a pointer, zoom in on the action.
        let action = scene.handles.first().map(|handle| handle.at).filter(|at| (view.from..=view.to).contains(at));
        let zoomed =
            view.zoomed(factor, pivot.or(action).unwrap_or(view.from + view.length().scaled(0.5)), shift, whole);
        self.zoom.set(Some(zoomed).filter(|&zoomed| zoomed != whole));
    }

    pub fn zoom_by(self, factor: f64, pivot: Option<Time>) {
        self.adjust(factor, pivot, Time::ZERO);
    }

    fn pan(self, pixels: f64) {
        let shift = self.chart.read_untracked().as_ref().map(|chart| chart.axis.time(pixels) - chart.axis.time(0.0));
        self.adjust(1.0, None, shift.unwrap_or_default());
    }

    fn explain(self, mark: Option<usize>) {
        if self.active.get_untracked() != mark {
            self.active.set(mark);
            let probe = self.chart.read_untracked().as_ref().and_then(|chart| chart.marks.get(mark?)?.probe);
            self.page.point(probe.map(Pointed::Probe));
        }
    }

    /// Left and right step through a lane's marks; up and down change lanes.
    fn step(self, key: &str) -> Option<usize> {
        let chart = self.chart.read_untracked();
        let marks = &chart.as_ref()?.marks;
        let order = |&index: &usize| (marks[index].lane, marks[index].area.left, index);
        let Some(current) = self.active.get_untracked().filter(|&index| index < marks.len()) else {
            return (0..marks.len()).min_by_key(order);
        };
        let (lane, x) = (marks[current].lane, marks[current].area.left);
        let all = 0..marks.len();
        let next = match key {
            "ArrowRight" => all.filter(|index| order(index) > order(&current)).min_by_key(order),
            "ArrowLeft" => all.filter(|index| order(index) < order(&current)).max_by_key(order),
            _ => {
                let is_that_way =
                    |&index: &usize| marks[index].lane != lane && (marks[index].lane > lane) == (key == "ArrowDown");
                all.filter(is_that_way)
                    .min_by_key(|&index| (marks[index].lane.abs_diff(lane), marks[index].area.left.abs_diff(x)))
            }
        };
        next.or(Some(current))
    }

    fn key(self, event: &ev::KeyboardEvent) {
        match event.key().as_str() {
            "ArrowLeft" if event.shift_key() => self.pan(-80.0),
            "ArrowRight" if event.shift_key() => self.pan(80.0),
            key if key.starts_with("Arrow") => self.explain(self.step(key)),
            _ if event.ctrl_key() || event.meta_key() => return,
            "+" | "=" => self.zoom_by(0.5, None),
            "-" => self.zoom_by(2.0, None),
            "0" | "f" => self.fit(),
            "Escape" => self.explain(None),
            _ => return,
        }
        event.prevent_default();
    }

    fn picture(self) -> Element {
        let last_x = RwSignal::new(0);
        let moved = move |event: ev::PointerEvent| {
            let (x, y) = position(&event);
            if event.buttons() == 1 && event.type_() == "pointermove" && self.zoom.read_untracked().is_some() {
                self.pan(f64::from(last_x.get_untracked() - x));
            } else {
                let mark = self.chart.read_untracked().as_ref().and_then(|chart| chart.mark_at(x, y));
                self.explain(mark);
            }
            last_x.set(x);
        };
        let wheel = move |event: ev::WheelEvent| {
            if event.ctrl_key() || event.meta_key() {
                let pivot =
                    self.chart.read_untracked().as_ref().map(|chart| chart.axis.time(position(&event).0.into()));
                self.zoom_by((event.delta_y().clamp(-60.0, 60.0) / 200.0).exp(), pivot);
                event.prevent_default();
            }
        };
        let focused = move |event: ev::FocusEvent| {
            if event_target::<web_sys::Element>(&event).matches(":focus-visible").unwrap_or(false) {
                self.explain(self.step(""));
            }
        };
        let draw = move |picture: &Element| {
            let summary = self.telling.read().scene.as_ref().map(|scene| scene.summary());
            let label = summary.map(|summary| format!("This run: {summary}. Arrow keys step through its marks."));
            picture.set("aria-label", label.as_deref());
            // plotters escapes every text in it.
            picture.set_inner_html(self.chart.read().as_ref().map_or("", |chart| &chart.svg));
        };
        let left = move |event: ev::PointerEvent| {
            if event.pointer_type() != "touch" {
                self.explain(None);
            }
        };
        el("div.picture[role=img][tabindex=0]")
            .live(draw)
            .on(ev::pointermove, moved)
            .on(ev::pointerdown, moved)
            .on(ev::pointerleave, left)
            .on(ev::wheel, wheel)
            .on(ev::keydown, move |event| self.key(&event))
            .on(ev::focus, focused)
            .on(ev::blur, move |_| self.explain(None))
    }

    pub fn view(self) -> Element {
        let frame = el("div#timeline");
        browser::watch_size(&frame, move |frame| {
            if frame.client_width() > 0 && frame.client_width() != self.width.get_untracked() {
                self.width.set(frame.client_width());
            }
        });
        frame
            .class_if("zoomed", move || self.zoom.read().is_some())
            .child(self.picture())
            .slot(move || self.lane_highlight())
            .child(el("div[aria-live=polite]").slot(move || self.explanation().unwrap_or_default()))
            .keyed(move || handles::grips(self), move |&grip| handles::slider(self, grip))
    }

    fn lane_highlight(self) -> Option<Element> {
        let chart = self.chart.read();
        // With several containers on show, one probe's name fits several lanes.
        let mut lanes = chart.as_ref()?.probe_lanes.iter().filter(|&&(kind, _)| self.page.points_at(kind));
        let &(_, area) = lanes.next().filter(|_| lanes.next().is_none())?;
        Some(el("div.lane")).inspect(|lane| place(lane, area))
    }

    fn explanation(self) -> Option<Vec<Element>> {
        const WIDTH: i32 = 270;
        let chart = self.chart.read();
        let chart = chart.as_ref()?;
        let mark = chart.marks.get(self.active.get()?)?;
        let (ring, tip) = (el("div.ring"), el("p.tip[role=tooltip]").prose(&mark.note));
        place(&ring, mark.area);
        tip.set_pixels("left", (mark.area.centre().0 - WIDTH / 2).min(chart.axis.right - WIDTH).max(0));
        tip.set_pixels("top", mark.area.bottom + 8);
        Some(vec![ring, tip])
    }
}
