//! The report for scripts. Fields are only ever added; `docs/command.md` describes them.

use serde_json::{Map, Value, json};

use super::comparison::Pair;
use super::{on_call, words};
use crate::analysis::Analysis;
use crate::incident::Diagnosis;
use crate::incident::placement::{Cluster, Placement, Verdict};
use crate::model::{Field, Finding, Origin, Probe, ProbeKind, Range, Role, Time, Workload};
use crate::timing::back_off::{CrashLoop, Ending};
use crate::timing::node_loss::node_loss;
use crate::timing::{Fact, Fault, Figure, Figures, Subject, rollout, stall, starting, stopping};

/// `files` names the texts, in the order that they were read.
pub fn report(analysis: &Analysis, files: &[String]) -> Value {
    let (reading, cluster) = (&analysis.reading, analysis.cluster());
    json!({
        "schemaVersion": 1,
        "kubernetes": analysis.given.version.to_string(),
        "workloads": (0..analysis.workloads().len()).map(|index| workload(analysis, &cluster, index, files)).collect::<Value>(),
        "findings": analysis.findings.iter().map(|each| finding(analysis, each, files)).collect::<Value>(),
        "ignored": analysis.ignored.iter().map(|(each, reason)| json!({"rule": each.rule, "line": reading.line(each.span), "workload": each.workload, "reason": reason})).collect::<Value>(),
        "readAs": reading.forms,
        "skipped": reading.skipped.iter().map(|(what, count)| json!({"what": what, "count": count})).collect::<Value>(),
    })
}

fn seconds(time: Time) -> Value {
    match time.as_secs() {
        _ if time.is_forever() => Value::Null,
        seconds if seconds.fract() == 0.0 && seconds < 9e15 => (seconds as i64).into(),
        seconds => seconds.into(),
    }
}

pub fn range(range: Range) -> Value {
    match range {
        _ if range.unknown => json!({"min": 0, "max": null, "unknown": true}),
        _ if range.is_never() => Value::Null,
        _ => json!({"min": seconds(range.min), "max": seconds(range.max)}),
    }
}

fn diagnosis(analysis: &Analysis, pod: &Workload, diagnosis: &Diagnosis) -> Value {
    let (briefing, plain) =
        (on_call::briefing(pod, &analysis.given, diagnosis), |text: &String| text.replace("**", ""));
    json!({
        "cause": diagnosis.cause.name(),
        "layer": diagnosis.cause.belongs_to().map(|(layer, _)| layer),
        "owner": diagnosis.cause.belongs_to().map(|(_, owner)| owner),
        "container": diagnosis.container.and_then(|index| pod.containers[index].name.as_ref()),
        "summary": plain(&diagnosis.sentence),
        "evidence": diagnosis.evidence.iter().map(|(text, span)| json!({"text": plain(text), "line": analysis.reading.line(*span)})).collect::<Value>(),
        "outlook": briefing.outlook.iter().map(plain).collect::<Value>(),
        "commands": briefing.commands,
    })
}

fn placement(cluster: &Cluster<'_>, placement: &Placement) -> Value {
    let name = |verdict: &Verdict| cluster.nodes[verdict.node].name.as_str();
    let node = |verdict: &Verdict| json!({"name": name(verdict), "fits": verdict.objections.is_empty(), "why": words::node_verdict(verdict)});
    json!({
        "fits": placement.verdicts.iter().filter(|verdict| verdict.objections.is_empty()).map(name).collect::<Value>(),
        "summary": placement.summary,
        "nodes": placement.verdicts.iter().map(node).collect::<Value>(),
        "unchecked": placement.unchecked,
    })
}

fn workload(analysis: &Analysis, cluster: &Cluster<'_>, index: usize, files: &[String]) -> Value {
    let (pod, given) = (&analysis.workloads()[index], &analysis.given);
    let (loss, has_spec) = (node_loss(pod, given), pod.origin != Origin::Listing);
    let range = |value| range(if has_spec { value } else { Range::UNKNOWN });
    let shutdown = stopping::shutdown(pod, given);
    // A booting app may refuse or hang; these ranges hold both.
    let pod_ready =
        starting::pod_start(pod, given, Fault::Error).ready.hull(starting::pod_start(pod, given, Fault::Hang).ready);
    let rollout = rollout::rollout(pod, given, Fault::Error).zip(rollout::rollout(pod, given, Fault::Hang)).map(
        |(refusing, hanging)| {
            let mut value = range(refusing.duration.hull(hanging.duration));
            if let Some(fields) = value.as_object_mut() {
                fields.insert("waves".into(), refusing.plan.waves().into());
                fields.insert(
                    "fewestReady".into(),
                    (!refusing.duration.unknown && !refusing.uncounted).then(|| refusing.plan.fewest_ready()).into(),
                );
                fields.insert("deadline".into(), hanging.deadline.map(rollout::Deadline::name).into());
            }
            value
        },
    );
    json!({
        "kind": pod.kind,
        "name": pod.name,
        "namespace": pod.namespace,
        "file": files.get(pod.span.file as usize),
        "line": analysis.reading.line(pod.span),
        "containers": Subject::all(pod, given).zip(shutdown.stops).filter(|_| has_spec).map(|(subject, stop)| container(subject, stop)).collect::<Value>(),
        "podReady": range(if pod.readiness_gates.is_empty() { pod_ready } else { pod_ready.or_never() }),
        "shutdown": range(shutdown.gone),
        "rollout": rollout,
        "nodeLoss": {"removal": range(loss.removal), "eviction": range(loss.eviction), "replacement": range(loss.replacement)},
        "diagnosis": analysis.diagnosis(index).map(|each| diagnosis(analysis, pod, each)),
        "placement": cluster.place(pod).map(|each| placement(cluster, &each)),
    })
}

fn container(subject: Subject<'_>, stop: Option<stopping::Stop>) -> Value {
    let container = subject.container();
    let faults =
        || Fault::ALL.into_iter().filter(|&fault| fault != Fault::Slow || subject.told(Fact::Response).is_some());
    let by_fault = |value: &dyn Fn(Fault) -> Value| {
        faults().map(|fault| (fault.name().to_owned(), value(fault))).collect::<Map<_, _>>()
    };
    let times = |fault| {
        let figures = Figures::of(subject, fault);
        Figure::ALL.into_iter().map(|figure| (figure.name(), range(figures[figure]))).collect::<Value>()
    };
    let stalls = |fault| {
        json!({
            "removal": range(stall::threshold(subject, ProbeKind::Readiness, fault)),
            "kill": range(stall::threshold(subject, ProbeKind::Liveness, fault)),
        })
    };
    let waits = |ending| {
        CrashLoop::of(subject, ending, Fault::Error)
            .map(|each| each.waits().take(8).map(|wait| range(wait.range())).collect::<Value>())
    };
    let kinds = [ProbeKind::Liveness, ProbeKind::Readiness, ProbeKind::Startup];
    json!({
        "name": container.name,
        "init": container.role != Role::App,
        "probes": kinds.into_iter().map(|kind| (kind.name(), container.probe(kind).map(probe))).collect::<Value>(),
        "times": by_fault(&times),
        "bootBudget": subject.boot_guard().map(starting::boot_budget).filter(|budget| !budget.unknown).map(|budget| seconds(budget.min)),
        "survivesBoot": subject.told(Fact::Boot).map(|_| by_fault(&|fault| starting::survival(subject, fault).name().into())),
        "stalls": by_fault(&stalls),
        "restartWaits": subject.told(Fact::CrashAfter).and_then(|_| waits(Ending::Exit)),
        "deletion": stop.map(|stop| json!({
            "sigterm": range(stop.sigterm),
            "exit": range(stop.exit),
            "refusedFor": range(stopping::refused_for(subject, stop)),
        })),
    })
}

fn probe(probe: &Probe) -> Value {
    let handler = ("handler", probe.handler.as_ref().map(|handler| handler.kind.key()).into());
    let fields = Field::ALL.map(|field| (field.key(), Value::from(probe.setting(field).known())));
    std::iter::once(handler).chain(fields).collect()
}

fn finding(analysis: &Analysis, finding: &Finding, files: &[String]) -> Value {
    json!({
        "rule": finding.rule,
        "severity": finding.severity.name(),
        "file": files.get(finding.span.file as usize),
        "line": analysis.reading.line(finding.span),
        "workload": finding.workload,
        "container": finding.container,
        "message": finding.message.replace("**", ""),
        "fix": finding.fix.as_ref().map(|fix| &fix.summary),
    })
}

pub fn comparison(pairs: &[Pair<'_>]) -> Value {
    let of_pair = |pair: &Pair<'_>| {
        let by_fault = [Fault::Hang, Fault::Error].into_iter().map(|fault| {
            (
                fault.name(),
                pair.rows(fault)
                    .into_iter()
                    .map(|row| (row.name, json!({"before": range(row.before), "after": range(row.after)})))
                    .collect::<Value>(),
            )
        });
        let subject = pair.either();
        json!({"kind": subject.pod.kind, "name": subject.pod.name, "container": subject.container().name, "change": pair.verdict(), "figures": by_fault.collect::<Value>()})
    };
    pairs.iter().map(of_pair).collect()
}
