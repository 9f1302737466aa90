//! The chart's SVG, and what lies over it.

use leptos::ev;
use leptos::prelude::*;

use super::handles::Slider;
use super::plot::{Plot, px};
use crate::report::chart::Area;
use crate::web::controls::Prose;

const TIP_WIDTH: i32 = 270;

#[component]
pub fn Picture(plot: Plot) -> impl IntoView {
    let position = move |event: &web_sys::MouseEvent| {
        let frame = plot.frame.get_untracked().map(|frame| frame.get_bounding_client_rect());
        frame.map_or((0, 0), |frame| (event.client_x() - frame.left() as i32, event.client_y() - frame.top() as i32))
    };
    let last_x = StoredValue::new(0);
    let moved = move |event: ev::PointerEvent| {
        let (x, y) = position(&event);
        if event.buttons() == 1 && event.type_() == "pointermove" && plot.is_zoomed() {
            plot.pan(f64::from(last_x.get_value() - x));
        } else {
            let mark = plot.chart.read_untracked().as_ref().and_then(|chart| chart.mark_at(x, y));
            plot.explain(mark);
        }
        last_x.set_value(x);
    };
    let left = move |event: ev::PointerEvent| {
        if event.pointer_type() != "touch" {
            plot.explain(None);
        }
    };
    let wheel = move |event: ev::WheelEvent| {
        if event.ctrl_key() || event.meta_key() {
            let pivot = plot.chart.read_untracked().as_ref().map(|chart| chart.axis.time(position(&event).0.into()));
            plot.zoom_by((event.delta_y().clamp(-60.0, 60.0) / 200.0).exp(), pivot);
            event.prevent_default();
        }
    };
    let key = move |event: ev::KeyboardEvent| {
        match event.key().as_str() {
            "ArrowLeft" if event.shift_key() => plot.pan(-80.0),
            "ArrowRight" if event.shift_key() => plot.pan(80.0),
            key if key.starts_with("Arrow") => plot.explain(plot.mark_towards(key)),
            _ if event.ctrl_key() || event.meta_key() => return,
            "+" | "=" => plot.zoom_by(0.5, None),
            "-" => plot.zoom_by(2.0, None),
            "0" | "f" => plot.fit(),
            "Escape" => plot.explain(None),
            _ => return,
        }
        event.prevent_default();
    };
    let focused = move |event: ev::FocusEvent| {
        if event_target::<web_sys::Element>(&event).matches(":focus-visible").unwrap_or(false) {
            plot.explain(plot.mark_towards(""));
        }
    };
    let pointed_lane = move || {
        let chart = plot.chart.read();
        // With several containers on show, one probe's name fits several lanes.
        let mut lanes = chart.as_ref()?.probe_lanes.iter().filter(|&&(kind, _)| plot.page.points_at(kind));
        let &(_, area) = lanes.next().filter(|_| lanes.next().is_none())?;
        Some(view! { <Outline class="lane" area /> })
    };
    let explanation = move || {
        let (index, chart) = (plot.explained.get()?, plot.chart.read());
        let chart = chart.as_ref()?;
        let (area, text) = chart.marks.get(index).map(|mark| (mark.area, mark.note.clone()))?;
        let left = (area.centre().0 - TIP_WIDTH / 2).min(chart.axis.right - TIP_WIDTH).max(0);
        Some(view! {
            <Outline class="ring" area />
            <p class="tip" role="tooltip" style:left=px(left) style:top=px(area.bottom + 8)>
                <Prose text />
            </p>
        })
    };
    let grips = move || {
        plot.chart.read().iter().flat_map(|chart| &chart.handles).map(|(handle, _)| handle.grip).collect::<Vec<_>>()
    };
    view! {
        <div id="timeline" class:zoomed=move || plot.is_zoomed() node_ref=plot.frame>
            // plotters escapes every text in it.
            <div
                class="picture"
                role="img"
                tabindex="0"
                aria-label=move || {
                    plot.summary().map(|summary| format!("This run: {summary}. Arrow keys step through its marks."))
                }
                inner_html=move || plot.chart.read().as_ref().map(|chart| chart.svg.clone()).unwrap_or_default()
                on:pointermove=moved
                on:pointerdown=moved
                on:pointerleave=left
                on:wheel=wheel
                on:keydown=key
                on:focus=focused
                on:blur=move |_| plot.explain(None)
            />
            {pointed_lane}
            <div aria-live="polite">{explanation}</div>
            <For each=grips key=|&grip| grip let:grip>
                <Slider plot grip />
            </For>
        </div>
    }
}

#[component]
fn Outline(class: &'static str, area: Area) -> impl IntoView {
    view! {
        <div
            class=class
            style:left=px(area.left)
            style:top=px(area.top)
            style:width=px(area.width())
            style:height=px(area.bottom - area.top)
        />
    }
}
