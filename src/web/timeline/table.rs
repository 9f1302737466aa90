//! The chart's marks as a table, for those who cannot use the picture.

use leptos::prelude::*;

use super::plot::Plot;
use crate::report::chart::Mark;
use crate::report::words::printable;
use crate::web::dom::{Element, el};
use crate::web::parts::{self, details};

pub fn table(plot: Plot) -> Element {
    let is_open = RwSignal::new(false);
    let body = el("tbody").slot(move || is_open.get().then(|| rows(plot)).flatten().unwrap_or_default());
    details(el("summary").text("This run as a table"), is_open)
        .attr("id", "run-table")
        .child(parts::table(&["Time", "Lane", "What happens"], body))
}

fn rows(plot: Plot) -> Option<Vec<Element>> {
    let (chart, telling) = (plot.chart.read(), plot.telling.read());
    let (chart, scene) = (chart.as_ref()?, telling.scene.as_ref()?);
    let mut marks: Vec<_> = chart.marks.iter().collect();
    marks.sort_by_key(|mark| mark.at);
    let row = |mark: &Mark| {
        let lane = match scene.lanes.get(mark.lane) {
            Some(lane) => Some(lane.label.clone()),
            None => scene.earlier.get(mark.lane - scene.lanes.len()).map(|lane| format!("{}, before", lane.label)),
        };
        el("tr")
            .child(el("td").text(&(mark.at.max(chart.axis.view.from) - scene.origin).to_string()))
            .child(el("td").text(&printable(lane.as_deref().unwrap_or("Milestone"))))
            .child(el("td").prose(&mark.note))
    };
    Some(marks.into_iter().map(row).collect())
}
