//! The parts of the chart that can be dragged: by mouse, by touch or with the arrow keys.

use leptos::ev;
use leptos::prelude::*;

use super::plot::{Plot, place};
use crate::model::Time;
use crate::report::chart::{Grip, Handle};
use crate::report::stories::{Play, Story};
use crate::timing::Fact;
use crate::web::assumptions;
use crate::web::dom::{Element, el};

pub fn grips(plot: Plot) -> Vec<Grip> {
    plot.chart.read().iter().flat_map(|chart| &chart.handles).map(|(handle, _)| handle.grip).collect()
}

fn move_to(plot: Plot, handle: Handle, time: Time) {
    let (page, time) = (plot.page, time.clamp(handle.reach.min, handle.reach.max.max(handle.reach.min)));
    let (shown, origin) =
        plot.telling.with_untracked(|telling| (telling.play, telling.scene.as_ref().map(|scene| scene.origin)));
    match handle.grip {
        _ if time == handle.at => {}
        Grip::Heal => page.play.set(Play { at: origin, stall: origin.map(|fault| time - fault), ..shown }),
        Grip::Fault if shown.story == Story::Stalls => page.play.set(Play { at: Some(time), ..shown }),
        Grip::Fault | Grip::Fix => page.play.update(|play| play.at = Some(time)),
        Grip::Boot => assumptions::tell(page, Fact::Boot, time - handle.reach.min),
        Grip::Lag => page.assume(|given| given.lag = Some(time)),
    }
}

pub fn slider(plot: Plot, grip: Grip) -> Element {
    let current = move || {
        let chart = plot.chart.read_untracked();
        let (chart, &(handle, area)) = chart
            .as_ref()
            .and_then(|chart| Some((chart, chart.handles.iter().find(|(handle, _)| handle.grip == grip)?)))?;
        Some((handle, area, chart.axis, chart.height))
    };
    // Where the pointer and the handle were when the drag began.
    let held = StoredValue::new(None::<(i32, Time)>);
    let grab = move |event: ev::PointerEvent| {
        if let Some((handle, _, axis, _)) = current() {
            _ = event_target::<web_sys::Element>(&event).set_pointer_capture(event.pointer_id());
            held.set_value(Some((event.client_x(), handle.at)));
            plot.frozen.set(Some(axis.view));
        }
    };
    let drag = move |event: ev::PointerEvent| {
        if let Some(((x, at), (handle, _, axis, _))) = held.get_value().zip(current()) {
            let moved = axis.time(f64::from(event.client_x() - x)) - axis.time(0.0);
            move_to(plot, handle, (at + moved.floor_to(axis.round_step(1.0).0)).clamp(axis.view.from, axis.view.to));
        }
    };
    let release = move || {
        held.set_value(None);
        plot.frozen.set(None);
    };
    let key = move |event: ev::KeyboardEvent| {
        let Some((handle, _, axis, _)) = current() else { return };
        let step = axis.round_step(3.0).0.max(Time::secs(1).min(axis.round_step(30.0).0))
            * if event.shift_key() { 10 } else { 1 };
        let time = match event.key().as_str() {
            "ArrowLeft" | "ArrowDown" => handle.at - step,
            "ArrowRight" | "ArrowUp" => handle.at + step,
            "Home" => handle.reach.min,
            "End" => handle.reach.max,
            _ => return,
        };
        event.prevent_default();
        move_to(plot, handle, time.clamp(axis.view.from, axis.view.to));
    };
    let stem = el("span.stem");
    let slider = el("div.handle[role=slider][tabindex=0]").child(stem.clone());
    let follow = move |slider: &Element| {
        plot.chart.track();
        let Some((handle, area, axis, height)) = current() else { return };
        for (name, time) in
            [("aria-valuenow", handle.at), ("aria-valuemin", handle.reach.min), ("aria-valuemax", handle.reach.max)]
        {
            slider.set(name, Some(&time.as_secs().to_string()));
        }
        slider.set("aria-valuetext", plot.telling.read().scene.as_ref().map(|scene| scene.summary()).as_deref());
        place(slider, area);
        stem.set_pixels("left", axis.x(handle.at) - area.left);
        stem.set_pixels("height", height - 48);
    };
    slider
        .attr("data-handle", grip.label())
        .attr("aria-label", grip.description())
        .attr("title", &format!("{}. Drag it, or use the arrow keys.", grip.description()))
        .live(follow)
        .on(ev::pointerdown, grab)
        .on(ev::pointermove, drag)
        .on(ev::pointerup, move |_| release())
        .on(ev::pointercancel, move |_| release())
        .on(ev::keydown, key)
}
