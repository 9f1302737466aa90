//! The chart's marks as a table, for those who cannot use the picture.

use leptos::prelude::*;

use super::plot::Plot;
use crate::report::chart::Mark;
use crate::report::words::printable;
use crate::web::controls::{Disclosure, Prose};

#[component]
pub fn RunTable(plot: Plot) -> impl IntoView {
    let is_open = RwSignal::new(false);
    let rows = move || {
        let (chart, telling) = (plot.chart.read(), plot.page.telling.read());
        let (chart, scene) = (chart.as_ref()?, telling.scene.as_ref()?);
        let mut marks: Vec<_> = chart.marks.iter().collect();
        marks.sort_by_key(|mark| mark.at);
        let row = |mark: &Mark| {
            let lane = match scene.lanes.get(mark.lane) {
                Some(lane) => Some(lane.label.clone()),
                None => scene.earlier.get(mark.lane - scene.lanes.len()).map(|lane| format!("{}, before", lane.label)),
            };
            let text = mark.note.clone();
            view! {
                <tr>
                    <td>{(mark.at.max(chart.axis.view.from) - scene.origin).to_string()}</td>
                    <td>{printable(lane.as_deref().unwrap_or("Milestone"))}</td>
                    <td>
                        <Prose text />
                    </td>
                </tr>
            }
        };
        Some(marks.into_iter().map(row).collect_view())
    };
    view! {
        <Disclosure open=is_open>"This run as a table"</Disclosure>
        <Show when=move || is_open.get()>
            <table id="run-table" class="plain">
                <thead>
                    <tr>
                        <th scope="col">"Time"</th>
                        <th scope="col">"Lane"</th>
                        <th scope="col">"What happens"</th>
                    </tr>
                </thead>
                <tbody>{rows}</tbody>
            </table>
        </Show>
    }
}
