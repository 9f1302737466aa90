//! The answer as Markdown, and the timeline as a picture.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, HtmlImageElement};

use super::compare::Comparison;
use super::dom::{Element, el};
use super::parts::{button, popover};
use super::{Page, browser};
use crate::model::Finding;
use crate::report::chart::{self, Theme, View};
use crate::report::comparison::Pair;
use crate::report::markdown::Markdown;
use crate::report::stories::Telling;

const WIDTH: i32 = 960;
/// Pixels of the PNG for each of the SVG's.
const SHARPNESS: i32 = 2;

fn markdown(page: Page, comparison: Comparison) -> String {
    let shown = page.shown.read();
    let report = Markdown { analysis: &shown.analysis, files: &[], fault: page.fault.get() };
    let is_listed = |finding: &Finding| shown.is_about(finding);
    let compared = comparison.with_pair(|before, after| report.comparison(&[Pair::Both { before, after }], is_listed));
    compared.unwrap_or_else(|| {
        report.report(
            shown
                .analysis
                .subjects()
                .filter(|(pick, _)| shown.pick.is_some_and(|chosen| chosen.workload == pick.workload)),
            is_listed,
        )
    })
}

async fn as_png(svg_address: &str, height: i32) -> Option<String> {
    let image = HtmlImageElement::new().ok()?;
    image.set_src(svg_address);
    browser::settled(image.decode()).await?;
    let canvas: HtmlCanvasElement = document().create_element("canvas").ok()?.dyn_into().ok()?;
    canvas.set_width((WIDTH * SHARPNESS) as u32);
    canvas.set_height((height * SHARPNESS) as u32);
    let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.dyn_into().ok()?;
    context
        .draw_image_with_html_image_element_and_dw_and_dh(
            &image,
            0.0,
            0.0,
            canvas.width().into(),
            canvas.height().into(),
        )
        .ok()?;
    canvas.to_data_url().ok()
}

pub fn menu(page: Page, comparison: Comparison, telling: Memo<Telling>) -> Element {
    let (status, uncopied) = (RwSignal::new(""), RwSignal::new(None::<String>));
    let copy = move || {
        let text = untrack(|| markdown(page, comparison));
        browser::copy(&text.clone(), move |is_copied| {
            status.set(if is_copied { "Copied." } else { "Copy it from the box." });
            uncopied.set((!is_copied).then_some(text));
        });
    };
    let save = move |is_png: bool| {
        let Some(chart) = telling
            .read_untracked()
            .scene
            .as_ref()
            .map(|scene| chart::draw(scene, View::fitting(scene), WIDTH, Theme::Light))
        else {
            return status.set("There is no timeline to save.");
        };
        browser::spawn(Box::pin(async move {
            let svg = format!("data:image/svg+xml;charset=utf-8,{}", js_sys::encode_uri_component(&chart.svg));
            let (name, address) =
                if is_png { ("timeline.png", as_png(&svg, chart.height).await) } else { ("timeline.svg", Some(svg)) };
            status.set(if address.and_then(|address| browser::download(name, &address)).is_some() {
                "Saved."
            } else {
                "This browser could not make the picture."
            });
        }));
    };
    let panel = el("div.card")
        .child(button("Copy as Markdown", copy))
        .child(button("Save timeline as SVG", move || save(false)))
        .child(button("Save timeline as PNG", move || save(true)))
        .child(el("p[role=status]").live_text(move || status.get().to_owned()))
        .slot(move || uncopied.get().map(|text| el("textarea[readonly][aria-label=Markdown]").text(&text)));
    let reset = move || {
        status.set("");
        uncopied.set(None);
    };
    popover("export", "Export", Box::new(reset), panel)
}
