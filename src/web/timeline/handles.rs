//! The parts of the chart that can be dragged: by mouse, by touch or with the arrow keys.

use leptos::ev;
use leptos::prelude::*;

use super::plot::{Plot, place};
use crate::model::Time;
use crate::report::chart::{Area, Grip, Handle};
use crate::report::stories::{Play, Story};
use crate::timing::Fact;
use crate::web::assumptions;
use crate::web::browser::pixels;

pub fn handles(plot: Plot) -> AnyView {
    let grips = move || {
        plot.chart.read().iter().flat_map(|chart| &chart.handles).map(|(handle, _)| handle.grip).collect::<Vec<_>>()
    };
    view! { <For each=grips key=|&grip| grip children=move |grip| slider(plot, grip) /> }.into_any()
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

fn slider(plot: Plot, grip: Grip) -> AnyView {
    let current = Memo::new(move |_| {
        let chart = plot.chart.read();
        chart.as_ref().and_then(|chart| {
            chart
                .handles
                .iter()
                .find(|(handle, _)| handle.grip == grip)
                .map(|&(handle, area)| (handle, area, chart.axis, chart.height))
        })
    });
    // Where the pointer and the handle were when the drag began.
    let held = StoredValue::new(None::<(i32, Time)>);
    let grab = move |event: ev::PointerEvent| {
        if let Some((handle, _, axis, _)) = current.get_untracked() {
            _ = event_target::<web_sys::Element>(&event).set_pointer_capture(event.pointer_id());
            held.set_value(Some((event.client_x(), handle.at)));
            plot.frozen.set(Some(axis.view));
        }
    };
    let drag = move |event: ev::PointerEvent| {
        if let Some(((x, at), (handle, _, axis, _))) = held.get_value().zip(current.get_untracked()) {
            let moved = axis.time(f64::from(event.client_x() - x)) - axis.time(0.0);
            move_to(plot, handle, (at + moved.floor_to(axis.round_step(1.0).0)).clamp(axis.view.from, axis.view.to));
        }
    };
    let release = move || {
        held.set_value(None);
        plot.frozen.set(None);
    };
    let key = move |event: ev::KeyboardEvent| {
        let Some((handle, _, axis, _)) = current.get_untracked() else { return };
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
    let seconds = move |read: fn(Handle) -> Time| move || current.get().map(|(handle, ..)| read(handle).as_secs());
    let side =
        move |index: usize| move || place(current.get().map_or(Area::default(), |(_, area, ..)| area))[index].clone();
    view! {
        <div
            class="handle"
            data-handle=grip.label()
            role="slider"
            tabindex="0"
            aria-label=grip.description()
            aria-valuenow=seconds(|handle| handle.at)
            aria-valuemin=seconds(|handle| handle.reach.min)
            aria-valuemax=seconds(|handle| handle.reach.max)
            aria-valuetext=move || plot.telling.read().scene.as_ref().map(|scene| scene.summary())
            title=format!("{}. Drag it, or use the arrow keys.", grip.description())
            style:left=side(0)
            style:top=side(1)
            style:width=side(2)
            style:height=side(3)
            on:pointerdown=grab
            on:pointermove=drag
            on:pointerup=move |_| release()
            on:pointercancel=move |_| release()
            on:keydown=key
        >
            <span
                class="stem"
                style:left=move || pixels(current.get().map_or(0, |(handle, area, axis, _)| axis.x(handle.at) - area.left))
                style:height=move || pixels(current.get().map_or(0, |(.., height)| height - 48))
            ></span>
        </div>
    }
    .into_any()
}
