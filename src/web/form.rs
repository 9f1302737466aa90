//! The three probes as a form. Each edit changes one value in the text.

use leptos::prelude::*;

use super::dom::{Element, el};
use super::parts::{checkbox, option, select};
use super::state::{Page, Pointed};
use super::text_box::{Content, text_box};
use crate::model::{Change, Field, HandlerKind, Probe, ProbeKind, Source};

const LABELS: [&str; 5] = ["Initial delay", "Period", "Timeout", "Failures", "Successes"];
const HANDLERS: [(HandlerKind, &str); 4] =
    [(HandlerKind::Http, "HTTP"), (HandlerKind::Exec, "exec"), (HandlerKind::Tcp, "TCP"), (HandlerKind::Grpc, "gRPC")];

/// Makes an edit of what was typed, or says what is wrong with it.
type MakeChange = Box<dyn Fn(&str) -> Result<Change, &'static str>>;
type ReadContent = Box<dyn Fn(&Probe) -> Option<Content> + Send + Sync>;

#[derive(Clone, Copy)]
struct Column {
    page: Page,
    kind: ProbeKind,
}

pub fn form(page: Page) -> Element {
    let columns = || ProbeKind::ALL.into_iter().map(|kind| Column { page, kind });
    let row = |label: &str, unit: &str, control: &dyn Fn(Column) -> Element| {
        el("tr")
            .child(el("th[scope=row]").text(label).child(el("span.hint").text(unit)))
            .children(columns().map(|column| column.cell().child(control(column))))
    };
    let timing = Field::ALL.into_iter().map(|field| {
        let unit = if field.key().ends_with("Seconds") { " (s)" } else { "" };
        row(LABELS[field as usize], unit, &|column| column.number(field))
    });
    let head =
        el("tr").child(el("th[scope=col]").child(el("h2").text("Probes"))).children(columns().map(Column::switch));
    let body = el("tbody")
        .children(timing)
        .child(row("Handler", "", &Column::handler))
        .child(row("Port", "", &Column::port))
        .child(row("Checks", "", &Column::target));
    let fields = el("fieldset")
        .live(move |fields| fields.set("disabled", page.shown.read().is_stale.then_some("")))
        .child(el("table.form").child(el("thead").child(head)).child(body));
    el("section#probes.card[aria-label=Probes]")
        .hidden_if(move || page.shown.read().pick.is_some() && !page.has_spec())
        .child(fields)
        .child(el("p.refusal[role=alert]").live_text(move || page.refusal.get().unwrap_or_default()))
        .child(el("p.hint").child(el("i").text("Grey")).text(" is a Kubernetes default. An edit here edits the text."))
}

impl Column {
    fn with_probe<T>(self, read: impl FnOnce(&Probe) -> Option<T>) -> Option<T> {
        read(self.page.shown.read().subject()?.container().probe(self.kind)?)
    }

    fn is_on(self) -> bool {
        self.with_probe(|_| Some(())).is_some()
    }

    fn cell(self) -> Element {
        let Self { page, kind } = self;
        el("td").class_if("pointed", move || page.points_at(kind)).pointing(page, move || Some(Pointed::Probe(kind)))
    }

    fn switch(self) -> Element {
        let Self { page, kind } = self;
        let is_on = move || {
            // A refused click must not leave its tick behind.
            page.refusal.track();
            self.is_on()
        };
        let switch = checkbox(is_on, move |is_on| page.edit(&Change::Switch(kind, is_on), "")).attr("id", kind.name());
        el("th[scope=col]")
            .class_if("pointed", move || page.points_at(kind))
            .child(el("label").child(switch).text(kind.title()))
    }

    fn text_box(self, key: &str, label: &str, is_numeric: bool, content: ReadContent, change: MakeChange) -> Element {
        let (page, id) = (self.page, format!("{}-{key}", self.kind.name()));
        let content = move || self.with_probe(&content).unwrap_or(Content { is_disabled: true, ..Content::default() });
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
        text_box(&id, is_numeric, Box::new(content), Box::new(take))
            .attr("aria-label", &format!("{} {}", self.kind.title(), label.to_ascii_lowercase()))
    }

    fn number(self, field: Field) -> Element {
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
        self.text_box(field.key(), LABELS[field as usize], true, Box::new(content), Box::new(change))
    }

    fn port(self) -> Element {
        let content = |probe: &Probe| {
            let handler = probe.handler.as_ref().filter(|handler| handler.kind != HandlerKind::Exec)?;
            Some(Content { value: handler.port.to_string(), ..Content::default() })
        };
        self.text_box(
            "port",
            "port",
            false,
            Box::new(content),
            Box::new(move |typed| Ok(Change::Port(self.kind, typed.to_owned()))),
        )
    }

    fn target(self) -> Element {
        let content = |probe: &Probe| {
            let handler = probe.handler.as_ref().filter(|handler| handler.kind != HandlerKind::Tcp)?;
            Some(Content {
                value: handler.target.clone(),
                placeholder: ["command", "path", "", "service"][handler.kind as usize].to_owned(),
                ..Content::default()
            })
        };
        let change = move |typed: &str| Ok(Change::Target(self.kind, typed.to_owned()));
        self.text_box("target", "checks: path, command or service", false, Box::new(content), Box::new(change))
    }

    fn handler(self) -> Element {
        let Self { page, kind } = self;
        let current = move || {
            page.refusal.track();
            self.with_probe(|probe| Some(probe.handler.as_ref()?.kind.key())).unwrap_or_default().to_owned()
        };
        let change = move |key: &str| {
            let handler = HandlerKind::ALL.into_iter().find(|handler| handler.key() == key);
            handler.inspect(|&handler| page.edit(&Change::Handler(kind, handler), ""));
        };
        let mut options = vec![el("option[value][disabled][hidden]")];
        options.extend(HANDLERS.iter().map(|(handler, label)| option(handler.key(), label)));
        select(options, current, change)
            .attr("id", &format!("{}-handler", kind.name()))
            .attr("aria-label", &format!("{} handler", kind.title()))
            .live(move |menu| menu.set("disabled", (!self.is_on()).then_some("")))
    }
}
