//! The three probes as a form. Each edit changes one value in the text.

use leptos::prelude::*;

use super::parts::{Content, TextBox, text_box};
use super::state::{Page, Pointed};
use crate::model::{Change, Field, HandlerKind, Probe, ProbeKind, Source};

const LABELS: [&str; 5] = ["Initial delay", "Period", "Timeout", "Failures", "Successes"];
const HANDLERS: [(HandlerKind, &str); 4] =
    [(HandlerKind::Http, "HTTP"), (HandlerKind::Exec, "exec"), (HandlerKind::Tcp, "TCP"), (HandlerKind::Grpc, "gRPC")];

#[derive(Clone, Copy)]
struct Column {
    page: Page,
    kind: ProbeKind,
    probe: Memo<Option<Probe>>,
}

pub fn form(page: Page) -> AnyView {
    let columns = ProbeKind::ALL.map(|kind| Column {
        page,
        kind,
        probe: Memo::new(move |_| page.with_subject(|subject| subject.container().probe(kind).cloned()).flatten()),
    });
    let row = move |label: &'static str, unit: &'static str, cell: &dyn Fn(Column) -> AnyView| {
        view! {
            <tr>
                <th scope="row">{label}<span class="hint">{unit}</span></th>
                {columns.map(|column| column.cell(cell(column))).collect_view()}
            </tr>
        }
    };
    let timing = Field::ALL.map(|field| {
        row(LABELS[field as usize], if field.key().ends_with("Seconds") { " (s)" } else { "" }, &|column| {
            column.number(field)
        })
    });
    view! {
        <section class="card" id="probes" aria-label="Probes">
            <fieldset disabled=move || page.shown.read().is_stale>
                <table class="form">
                    <thead><tr><th scope="col"><h2>"Probes"</h2></th>{columns.map(Column::switch).collect_view()}</tr></thead>
                    <tbody>
                        {timing.collect_view()}
                        {row("Handler", "", &Column::handler)}
                        {row("Port", "", &Column::port)}
                        {row("Checks", "", &Column::target)}
                    </tbody>
                </table>
            </fieldset>
            <p class="refusal" role="alert">{move || page.refusal.get()}</p>
            <p class="hint"><i>"Grey"</i>" is a Kubernetes default. An edit here edits the text."</p>
        </section>
    }
    .into_any()
}

impl Column {
    fn cell(self, control: AnyView) -> AnyView {
        let Self { page, kind, .. } = self;
        view! {
            <td
                class:pointed=move || page.points_at(kind)
                on:pointerenter=move |_| page.point(Some(Pointed::Probe(kind)))
                on:focusin=move |_| page.point(Some(Pointed::Probe(kind)))
                on:pointerleave=move |_| page.point(None)
                on:focusout=move |_| page.point(None)
            >
                {control}
            </td>
        }
        .into_any()
    }

    fn switch(self) -> AnyView {
        let Self { page, kind, probe } = self;
        let is_on = move || {
            // A refused click must not leave its tick behind.
            page.refusal.track();
            probe.read().is_some()
        };
        view! {
            <th scope="col" class:pointed=move || page.points_at(kind)>
                <label>
                    <input type="checkbox" id=kind.name() prop:checked=is_on on:change=move |event| page.edit(&Change::Switch(kind, event_target_checked(&event)), "") />
                    {kind.title()}
                </label>
            </th>
        }
        .into_any()
    }

    /// `change` makes an edit of what was typed, or says what is wrong with it.
    fn text_box(
        self,
        key: &str,
        label: &str,
        is_numeric: bool,
        content: impl Fn(&Probe) -> Option<Content> + Send + Sync + 'static,
        change: impl Fn(&str) -> Result<Change, &'static str> + 'static,
    ) -> AnyView {
        let (page, id) = (self.page, format!("{}-{key}", self.kind.name()));
        let content = Memo::new(move |_| {
            self.probe.read().as_ref().and_then(&content).unwrap_or(Content { is_disabled: true, ..Content::default() })
        });
        let source = id.clone();
        let take = move |typed: &str, is_done: bool| {
            match change(typed.trim()) {
                // On the way to a new value the box is often empty; the line must not go and come back elsewhere.
                Ok(_) if typed.trim().is_empty() && !is_done => page.refusal.set(None),
                Ok(change) => page.edit(&change, &source),
                Err(fault) => page.refusal.set(Some(fault.to_owned())),
            }
            page.refusal.read_untracked().is_none()
        };
        text_box(TextBox {
            id,
            label: Some(format!("{} {}", self.kind.title(), label.to_lowercase())),
            is_numeric,
            content,
            take: Box::new(take),
        })
    }

    fn number(self, field: Field) -> AnyView {
        let content = move |probe: &Probe| {
            let setting = probe.setting(field);
            let is_unknown = setting.source == Source::Unknown;
            Some(Content {
                value: if setting.source == Source::Written { setting.value.to_string() } else { String::new() },
                placeholder: if is_unknown { "?".to_owned() } else { field.default_value().to_string() },
                is_unknown,
                is_disabled: false,
            })
        };
        let change = move |typed: &str| {
            let value = Some(typed).filter(|typed| !typed.is_empty()).map(str::parse).transpose();
            value.map(|value| Change::Field(self.kind, field, value)).map_err(|_| "That field takes a whole number.")
        };
        self.text_box(field.key(), LABELS[field as usize], true, content, change)
    }

    fn port(self) -> AnyView {
        let content = |probe: &Probe| {
            let handler = probe.handler.as_ref().filter(|handler| handler.kind != HandlerKind::Exec)?;
            Some(Content { value: handler.port.to_string(), ..Content::default() })
        };
        self.text_box("port", "port", false, content, move |typed| Ok(Change::Port(self.kind, typed.to_owned())))
    }

    fn target(self) -> AnyView {
        let content = |probe: &Probe| {
            let handler = probe.handler.as_ref().filter(|handler| handler.kind != HandlerKind::Tcp)?;
            Some(Content {
                value: handler.target.clone(),
                placeholder: ["command", "path", "", "service"][handler.kind as usize].to_owned(),
                ..Content::default()
            })
        };
        self.text_box("target", "checks: path, command or service", false, content, move |typed| {
            Ok(Change::Target(self.kind, typed.to_owned()))
        })
    }

    fn handler(self) -> AnyView {
        let Self { page, kind, probe } = self;
        let current = move || {
            page.refusal.track();
            probe.read().as_ref().and_then(|probe| probe.handler.as_ref()).map_or("", |handler| handler.kind.key())
        };
        let change = move |event| {
            let key = event_target_value(&event);
            HandlerKind::ALL
                .into_iter()
                .filter(|handler| handler.key() == key)
                .for_each(|handler| page.edit(&Change::Handler(kind, handler), ""));
        };
        let option = |(handler, label): (HandlerKind, &'static str)| view! { <option value=handler.key() prop:selected=move || current() == handler.key()>{label}</option> };
        view! {
            <select id=format!("{}-handler", kind.name()) aria-label=format!("{} handler", kind.title()) disabled=move || probe.read().is_none() on:change=change>
                <option value="" disabled hidden prop:selected=move || current().is_empty()></option>
                {HANDLERS.map(option).collect_view()}
            </select>
        }
        .into_any()
    }
}
