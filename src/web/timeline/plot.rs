//! The chart on the page: its size, zoom, and the explanation of each mark.

use leptos::ev;
use leptos::html::Div;
use leptos::prelude::*;

use crate::model::Time;
use crate::report::chart::{self, Area, Chart, View};
use crate::report::stories::Telling;
use crate::report::words::printable;
use crate::web::browser::{self, pixels};
use crate::web::parts::prose;
use crate::web::state::{Page, Pointed};

#[derive(Clone, Copy)]
pub struct Plot {
    pub page: Page,
    pub telling: Memo<Telling>,
    pub chart: Memo<Option<Chart>>,
    /// Holds the axis still while a handle is dragged along it.
    pub frozen: RwSignal<Option<View>>,
    zoom: RwSignal<Option<View>>,
    node: NodeRef<Div>,
    /// The mark being explained.
    active: RwSignal<Option<usize>>,
}

pub fn place(area: Area) -> [String; 4] {
    [area.left, area.top, area.width(), area.bottom - area.top].map(pixels)
}

impl Plot {
    pub fn new(page: Page, telling: Memo<Telling>) -> Self {
        let (node, width, theme) = (NodeRef::<Div>::new(), RwSignal::new(800), browser::theme());
        let (zoom, frozen, active) = (RwSignal::new(None::<View>), RwSignal::new(None), RwSignal::new(None));
        node.on_load(move |element| {
            browser::watch_size(&element, move |element| {
                if element.client_width() > 0 && element.client_width() != width.get_untracked() {
                    width.set(element.client_width());
                }
            });
        });
        let chart = Memo::new(move |_| {
            let telling = telling.read();
            let scene = telling.scene.as_ref()?;
            let whole = View::fitting(scene);
            let view =
                frozen.get().or(zoom.get().map(|view| view.zoomed(1.0, view.from, Time::ZERO, whole))).unwrap_or(whole);
            Some(chart::draw(scene, view, width.get(), theme.get()))
        });
        let subject = Memo::new(move |_| (telling.read().play.story, page.shown.read().pick));
        Effect::watch(move || subject.track(), move |(), _, _| zoom.set(None), false);
        Effect::watch(move || chart.track(), move |(), _, _| active.set(None), false);
        Self { page, telling, chart, frozen, zoom, node, active }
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

    fn position(self, event: &web_sys::MouseEvent) -> (i32, i32) {
        let frame = self.node.get_untracked().map(|node| node.get_bounding_client_rect());
        frame.map_or((0, 0), |frame| (event.client_x() - frame.left() as i32, event.client_y() - frame.top() as i32))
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

    pub fn view(self) -> AnyView {
        let last_x = StoredValue::new(0);
        let moved = move |event: ev::PointerEvent| {
            let (x, y) = self.position(&event);
            if event.buttons() == 1 && event.type_() == "pointermove" && self.zoom.read_untracked().is_some() {
                self.pan(f64::from(last_x.get_value() - x));
            } else {
                let mark = self.chart.read_untracked().as_ref().and_then(|chart| chart.mark_at(x, y));
                self.explain(mark);
            }
            last_x.set_value(x);
        };
        let wheel = move |event: ev::WheelEvent| {
            if event.ctrl_key() || event.meta_key() {
                let pivot =
                    self.chart.read_untracked().as_ref().map(|chart| chart.axis.time(self.position(&event).0.into()));
                self.zoom_by((event.delta_y().clamp(-60.0, 60.0) / 200.0).exp(), pivot);
                event.prevent_default();
            }
        };
        let focused = move |event: ev::FocusEvent| {
            if event_target::<web_sys::Element>(&event).matches(":focus-visible").unwrap_or(false) {
                self.explain(self.step(""));
            }
        };
        let summary = move || {
            self.telling
                .read()
                .scene
                .as_ref()
                .map(|scene| format!("This run: {}. Arrow keys step through its marks.", scene.summary()))
        };
        view! {
            <div id="timeline" node_ref=self.node class:zoomed=move || self.zoom.read().is_some()>
                <div
                    class="picture"
                    role="img"
                    tabindex="0"
                    aria-label=summary
                    inner_html=move || self.chart.read().as_ref().map(|chart| chart.svg.clone()).unwrap_or_default()
                    on:pointermove=moved
                    on:pointerdown=moved
                    on:pointerleave=move |event| if event.pointer_type() != "touch" { self.explain(None) }
                    on:wheel=wheel
                    on:keydown=move |event| self.key(&event)
                    on:focus=focused
                    on:blur=move |_| self.explain(None)
                ></div>
                {move || self.lane_highlight()}
                <div aria-live="polite">{move || self.explanation()}</div>
                {super::handles::handles(self)}
            </div>
        }
        .into_any()
    }

    fn lane_highlight(self) -> Option<AnyView> {
        let chart = self.chart.read();
        // With several containers on show, one probe's name fits several lanes.
        let mut lanes = chart.as_ref()?.probe_lanes.iter().filter(|&&(kind, _)| self.page.points_at(kind));
        let [left, top, width, height] = place(lanes.next().filter(|_| lanes.next().is_none())?.1);
        Some(
            view! { <div class="lane" style:left=left style:top=top style:width=width style:height=height></div> }
                .into_any(),
        )
    }

    fn explanation(self) -> Option<AnyView> {
        const WIDTH: i32 = 270;
        let chart = self.chart.read();
        let chart = chart.as_ref()?;
        let mark = chart.marks.get(self.active.get()?)?;
        let [left, top, width, height] = place(mark.area);
        let x = (mark.area.centre().0 - WIDTH / 2).min(chart.axis.right - WIDTH).max(0);
        let view = view! {
            <div class="ring" style:left=left style:top=top style:width=width style:height=height></div>
            <p class="tip" role="tooltip" style:left=pixels(x) style:top=pixels(mark.area.bottom + 8)>{prose(&mark.note)}</p>
        };
        Some(view.into_any())
    }

    /// The same marks, for those who cannot use the picture.
    pub fn table(self) -> AnyView {
        let is_open = RwSignal::new(false);
        let rows = move || {
            let (chart, telling) = (self.chart.read(), self.telling.read());
            let (chart, scene) = (chart.as_ref().filter(|_| is_open.get())?, telling.scene.as_ref()?);
            let mut marks: Vec<_> = chart.marks.iter().collect();
            marks.sort_by_key(|mark| mark.at);
            let row = |mark: &chart::Mark| {
                let lane = scene
                    .lanes
                    .iter()
                    .map(|lane| lane.label.clone())
                    .chain(scene.earlier.iter().map(|lane| format!("{}, before", lane.label)))
                    .nth(mark.lane);
                let lane = printable(lane.as_deref().unwrap_or("Milestone"));
                view! { <tr><td>{(mark.at.max(chart.axis.view.from) - scene.origin).to_string()}</td><td>{lane}</td><td>{prose(&mark.note)}</td></tr> }
            };
            Some(marks.into_iter().map(row).collect_view())
        };
        view! {
            <details id="run-table" on:toggle=move |event| is_open.set(event_target::<web_sys::HtmlDetailsElement>(&event).open())>
                <summary>"This run as a table"</summary>
                <table class="plain">
                    <thead><tr><th scope="col">"Time"</th><th scope="col">"Lane"</th><th scope="col">"What happens"</th></tr></thead>
                    <tbody>{rows}</tbody>
                </table>
            </details>
        }
        .into_any()
    }
}
