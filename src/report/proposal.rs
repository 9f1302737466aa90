//! The solver's answer, in words and as YAML.

use crate::advice::solver::{self, Conflict, Probes};
use crate::analysis::{self, Analysis, Pick};
use crate::input::{Reader, Reading, render, written_handler};
use crate::model::{Change, HandlerKind, ProbeKind};
use crate::timing::{Assumptions, Fault, Figure, Figures, Subject, starting};

#[derive(Clone, PartialEq)]
pub struct Proposal {
    pub yaml: String,
    pub sentence: String,
}

/// The probes as a fragment, with the handlers of `like`. The sentence is the calculator's own
/// reading of that fragment.
pub fn of(probes: &Probes, like: Option<(Subject<'_>, &Reading)>) -> Proposal {
    let yaml = yaml(probes, like);
    let read = Analysis::of(&[&yaml], Assumptions::default());
    let sentence = read.first_pick().and_then(|pick| read.subject(pick)).map(|subject| {
        let [hang, error] = [Fault::Hang, Fault::Error].map(|fault| Figures::of(subject, fault));
        let [removal, kill, recovery] =
            [Figure::Removal, Figure::Kill, Figure::Recovery].map(|figure| hang[figure].hull(error[figure]));
        let budget = subject
            .boot_guard()
            .map(starting::boot_budget)
            .map_or(String::new(), |budget| format!(" The longest safe boot is **{budget}**."));
        let blind = if removal.is_bounded() && kill.is_bounded() {
            ""
        } else {
            " A TCP probe can miss a hang, so use another handler to be sure."
        };
        format!("With these, it leaves the endpoints after **{removal}** and its restart begins after **{kill}**. If it heals, it is Ready again in **{recovery}**.{budget}{blind}")
    });
    Proposal { yaml, sentence: sentence.unwrap_or_default() }
}

fn yaml(probes: &Probes, like: Option<(Subject<'_>, &Reading)>) -> String {
    let (mut copied, mut changes) = (String::new(), solver::changes(probes, None));
    for kind in ProbeKind::ALL.into_iter().filter(|&kind| probes[kind as usize].is_some()) {
        let Some((subject, reading)) = like else { break };
        let model = subject.probe(kind).or(subject.probe(ProbeKind::Liveness).filter(|_| kind == ProbeKind::Startup));
        if let Some(handler) = model.and_then(|probe| written_handler(reading, subject.container(), probe)) {
            copied += &render::document(render::field(kind.key(), handler));
        } else if let Some(handler) = model.and_then(|probe| probe.handler.as_ref()) {
            changes.push(Change::Handler(kind, handler.kind));
            changes.extend((handler.kind != HandlerKind::Exec).then(|| Change::Port(kind, handler.port.to_string())));
            changes.extend((!handler.target.is_empty()).then(|| Change::Target(kind, handler.target.clone())));
        }
    }
    let pick = (!copied.is_empty()).then(Pick::default);
    analysis::apply(&copied, &mut Reader::default(), pick, &changes).unwrap_or_default()
}

pub fn conflict(conflict: &Conflict) -> String {
    let names: Vec<_> = conflict.targets.iter().map(|target| format!("“{}”", target.title())).collect();
    match &names[..] {
        [only] => format!("No probe can act as quickly as {only} asks. The nearest target that works:"),
        _ => format!(
            "{} conflict: a probe that tolerates the stall cannot act that soon. The nearest targets that work:",
            names.join(" and ")
        ),
    }
}
