//! Changes one value in the user's text and leaves every other byte, and every other value, as it was.

mod history;
mod layout;
mod render;
mod splice;

use serde_yaml::{Mapping, Value};

use super::Reading;
use crate::model::{Container, Field, HandlerKind, Port, Probe, ProbeKind, Span, Step};
pub use history::{Difference, History};
use splice::Splicer;

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// None takes the field out, so that its default applies.
    Field(ProbeKind, Field, Option<i64>),
    Switch(ProbeKind, bool),
    Handler(ProbeKind, HandlerKind),
    Port(ProbeKind, String),
    /// The HTTP path, the command line or the gRPC service.
    Target(ProbeKind, String),
}

const ONLY_NUMBERS: &str =
    "In this kind of text the form can change only the numbers that are written. Edit the text itself.";

/// The text with the change made. `reading` must be of this very text; without a container, the
/// text is blank and the change starts a fragment.
pub fn edit(
    text: &str,
    reading: &Reading,
    container: Option<&Container>,
    change: &Change,
) -> Result<String, &'static str> {
    let Some(container) = container else {
        let Change::Switch(kind, true) = change else { return Err("Switch a probe on first.") };
        let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        return Ok(format!("{text}{gap}{}\n", render::block(kind.key(), &new_probe(*kind, None), "  ").join("\n")));
    };
    let Some(site) = &container.site else { return replace_number(text, container, change) };
    let mut splicer = Splicer::new(text, &reading.documents[site.document]);
    let mut set = |path: &[Step], value| splicer.set(&[&site.path, path].concat(), value);
    let (Change::Field(kind, ..)
    | Change::Switch(kind, _)
    | Change::Handler(kind, _)
    | Change::Port(kind, _)
    | Change::Target(kind, _)) = *change;
    let unnamed = container.all_probes().find(|probe| probe.path.is_empty());
    let probe = container.probe(kind);
    let within = |probe: &Probe, keys: &[&str]| {
        probe.path.iter().cloned().chain(keys.iter().map(|&key| key.into())).collect::<Vec<_>>()
    };
    match (change, probe, &container.switches[kind as usize]) {
        (Change::Switch(..), ..) if unnamed.is_some() && site.path.is_empty() => splicer.put_under(kind.key())?,
        (Change::Switch(..), ..) if unnamed.is_some() => {
            return Err("Write the probe's name above its fields in the text first.");
        }
        (Change::Switch(_, is_on), _, Some(switch)) => set(switch, Some((*is_on).into()))?,
        (Change::Switch(_, true), None, _) => set(&[kind.key().into()], Some(new_probe(kind, Some(container))))?,
        (Change::Switch(_, false), Some(probe), _) => set(&probe.path, None)?,
        (Change::Switch(..), ..) => {}
        (_, None, _) => return Err("Switch this probe on first."),
        (Change::Field(_, field, value), Some(probe), _) => {
            set(&within(probe, &[field.key()]), value.map(Value::from))?
        }
        (Change::Handler(_, new), Some(probe), _) => {
            let port = probe.handler.as_ref().map_or(Port::Unknown, |handler| handler.port.clone());
            let old = probe.handler.as_ref().map(|handler| handler.kind.key());
            splicer.rename(
                &[site.path.clone(), probe.path.clone()].concat(),
                old,
                new.key(),
                new_handler(*new, kind, port, Some(container)),
            )?;
        }
        (Change::Port(_, typed) | Change::Target(_, typed), Some(probe), _) => {
            let handler = probe.handler.as_ref().ok_or("Choose a handler first.")?.kind;
            let (key, value) = match (change, handler) {
                (Change::Port(..), _) => ("port", port_value(&Port::parse(typed.trim()))),
                (_, HandlerKind::Exec) => ("command", command_value(typed)),
                (_, HandlerKind::Grpc) => ("service", typed.as_str().into()),
                _ => ("path", typed.as_str().into()),
            };
            set(&within(probe, &[handler.key(), key]), Some(value).filter(|_| !typed.trim().is_empty()))?;
        }
    }
    Ok(splicer.finish())
}

fn replace_number(text: &str, container: &Container, change: &Change) -> Result<String, &'static str> {
    let Change::Field(kind, field, value) = *change else { return Err(ONLY_NUMBERS) };
    let Span { start, end, .. } =
        container.probe(kind).and_then(|probe| probe.setting(field).span).ok_or(ONLY_NUMBERS)?;
    Ok(format!("{}{}{}", &text[..start as usize], value.unwrap_or(field.default_value()), &text[end as usize..]))
}

fn mapping<const N: usize>(entries: [(&str, Value); N]) -> Value {
    Value::Mapping(entries.into_iter().map(|(key, value)| (key.into(), value)).collect::<Mapping>())
}

fn port_value(port: &Port) -> Value {
    match port {
        Port::Number(number) => (*number).into(),
        Port::Name(name) => name.as_str().into(),
        Port::Unknown => 8080.into(),
    }
}

/// A shell line goes to `sh -c` whole; anything else is its words.
fn command_value(typed: &str) -> Value {
    let shell = ["sh -c ", "bash -c ", "/bin/sh -c ", "/bin/bash -c "]
        .into_iter()
        .find_map(|shell| Some((shell, typed.strip_prefix(shell)?)));
    match shell {
        Some((shell, script)) => shell.split_whitespace().chain([script]).collect(),
        None => typed.split_whitespace().collect(),
    }
}

fn new_handler(kind: HandlerKind, probe: ProbeKind, port: Port, container: Option<&Container>) -> Value {
    let is_usable =
        |port: &Port| matches!(port, Port::Number(_)) || (matches!(port, Port::Name(_)) && kind != HandlerKind::Grpc);
    let others = container.into_iter().flat_map(|container| {
        container.all_probes().filter_map(|probe| Some(&probe.handler.as_ref()?.port)).chain(&container.ports)
    });
    let port = port_value(
        std::iter::once(&port)
            .chain(others.map(|port| port as &Port))
            .find(|port| is_usable(port))
            .unwrap_or(&Port::Unknown),
    );
    match kind {
        HandlerKind::Http => mapping([
            ("path", if probe == ProbeKind::Readiness { "/readyz" } else { "/healthz" }.into()),
            ("port", port),
        ]),
        HandlerKind::Exec => mapping([("command", ["cat", "/tmp/healthy"].into_iter().collect())]),
        HandlerKind::Tcp | HandlerKind::Grpc => mapping([("port", port)]),
    }
}

fn new_probe(kind: ProbeKind, container: Option<&Container>) -> Value {
    mapping([("httpGet", new_handler(HandlerKind::Http, kind, Port::Unknown, container))])
}
