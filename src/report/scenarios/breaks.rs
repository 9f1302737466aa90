//! The app breaks, is restarted and comes back.

use super::{ScenarioResult, lanes};
use crate::model::{HandlerKind, ProbeKind, Time};
use crate::report::headline;
use crate::timing::{Fault, Figure, Subject, runs};

const WATCHING: [ProbeKind; 2] = [ProbeKind::Readiness, ProbeKind::Liveness];

pub fn summarise(subject: Subject<'_>, fault: Fault, result: &mut ScenarioResult) {
    let figures = subject.figures(fault);
    result.sentence = headline::sentence(subject, fault);
    headline::HEADLINE.into_iter().for_each(|figure| result.figure(subject, fault, figure));
    let lesser = [Figure::Restart, Figure::Stop, Figure::FirstReady, Figure::Outage];
    for figure in lesser.into_iter().take(if figures[Figure::Restart].is_never() || figures[Figure::Restart].unknown {
        1
    } else {
        lesser.len()
    }) {
        result.row(figure.name(), figure.title(), figures[figure]);
    }
    let mut probes = WATCHING.into_iter().filter_map(|kind| subject.working(kind));
    if fault == Fault::Slow {
        for probe in probes.filter(|probe| !probe.uses(HandlerKind::Tcp)) {
            let name = if probe.kind == ProbeKind::Liveness { "livenessHeadroom" } else { "readinessHeadroom" };
            let left = match subject.time_to_spare(probe) {
                left if left > Time::ZERO => left.to_string(),
                missing => format!("none, it is {} too slow", -missing),
            };
            result.row(name, format!("Time to spare in a {} check", probe.kind.name()), left);
        }
    } else if fault == Fault::Hang && probes.any(|probe| probe.uses(HandlerKind::Http)) {
        result.notes.push(
            "An HTTP probe misses a server that sends its headers and then hangs: the kubelet discards such checks."
                .to_owned(),
        );
    }
}

pub fn draw(subject: Subject<'_>, fault: Fault, result: &mut ScenarioResult) -> Option<()> {
    let (sample, figures) = (runs::failure(subject, fault, result.options.run())?, subject.figures(fault));
    let mut scene = lanes::running(subject, &sample);
    scene.milestone("serving again", sample.serving_again());
    let (container, traffic) = lanes::container_and_traffic(&mut scene)?;
    container.window(lanes::kill_label(subject), sample.origin, figures[Figure::Kill]);
    container.window("running again", sample.origin, figures[Figure::Restart]);
    traffic.window("removed", sample.origin, figures[Figure::Removal]);
    traffic.window("serving again", sample.origin, figures[Figure::Outage]);
    result.scene = Some(scene);
    result.tell_sample(subject, &sample);
    Some(())
}
