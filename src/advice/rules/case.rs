//! What a rule looks at, and what it says.

use crate::advice::solver::{self, Settings};
use crate::model::{Change, Field, Finding, Fix, Probe, ProbeKind, Range, Role, Severity, Span, Time};
use crate::timing::{Fact, Fault, Figures, Subject, attempts};

/// Its text and its two examples are the manual, `docs/rules.md`, and are tested.
pub struct Rule {
    pub name: &'static str,
    pub why: &'static str,
    pub bad: &'static str,
    pub good: &'static str,
    /// The command's options under which the examples are read.
    pub options: &'static str,
    pub check: fn(&Case<'_>) -> Option<Advice>,
}

pub struct Case<'a> {
    pub subject: Subject<'a>,
    pub hang: Figures,
    pub error: Figures,
}

impl<'a> Case<'a> {
    pub fn of(subject: Subject<'a>) -> Self {
        Self { subject, hang: Figures::of(subject, Fault::Hang), error: Figures::of(subject, Fault::Error) }
    }

    /// A probe that runs, and whose numbers are all known.
    pub fn probe(&self, kind: ProbeKind) -> Option<&'a Probe> {
        self.subject.working(kind).filter(|probe| probe.knows(&Field::ALL))
    }

    pub fn probes(&self) -> impl Iterator<Item = &'a Probe> {
        [ProbeKind::Liveness, ProbeKind::Readiness, ProbeKind::Startup]
            .map(|kind| self.probe(kind))
            .into_iter()
            .flatten()
    }

    /// From a fault to this probe's verdict, when attempts fail at once.
    pub fn trips(&self, probe: &Probe) -> Range {
        attempts::to_last_failure(probe, Range::ZERO) + Range::up_to(probe.period())
    }

    pub fn is_served(&self) -> bool {
        let (ports, pod) = (&self.subject.container().ports, self.subject.pod);
        self.subject.role() == Role::App
            && pod.served_on.iter().any(|port| ports.contains(port) || pod.containers.len() == 1)
    }

    pub fn gets_traffic(&self) -> bool {
        self.subject.role() == Role::App
            && !self.subject.pod.is_batch()
            && (self.is_served() || !self.subject.container().ports.is_empty())
    }

    /// A fix that makes liveness wait until readiness has certainly acted.
    pub fn later_liveness(&self, advice: Advice, liveness: &Probe, readiness: &Probe) -> Advice {
        let removed_by = self.trips(readiness).max + readiness.timeout();
        advice.setting(
            liveness,
            Field::Failures,
            (removed_by + liveness.period() - Time::INSTANT).count(liveness.period()) + 1,
        )
    }

    /// A fix that gives the container a startup probe which outlasts `boot`.
    pub fn startup_probe(&self, boot: Time) -> Fix {
        let changes = solver::changes(&[Some(Settings::covering(boot)), None, None], Some(self.subject.container()));
        Fix { summary: format!("a startup probe that allows {boot}"), changes }
    }

    /// The time that the user says it takes to stop, unless it ignores SIGTERM.
    pub fn drain(&self) -> Option<Time> {
        self.subject.told(Fact::Stop).filter(|drain| !drain.is_forever())
    }
}

pub struct Advice {
    severity: Severity,
    span: Span,
    message: String,
    fix: Option<Fix>,
}

impl Advice {
    pub fn new(severity: Severity, span: Span, message: String) -> Self {
        Self { severity, span, message, fix: None }
    }

    pub fn note(span: Span, message: String) -> Self {
        Self::new(Severity::Note, span, message)
    }

    /// A warning where harm is likely, and else a note.
    pub fn warning_if(is_harmful: bool, span: Span, message: String) -> Self {
        Self::new(if is_harmful { Severity::Warning } else { Severity::Note }, span, message)
    }

    pub fn warning(span: Span, message: String) -> Self {
        Self::new(Severity::Warning, span, message)
    }

    pub fn fix(self, fix: impl Into<Option<Fix>>) -> Self {
        Self { fix: fix.into(), ..self }
    }

    pub fn setting(self, probe: &Probe, field: Field, value: i64) -> Self {
        let value = value.min(i32::MAX.into());
        self.fix(Fix {
            summary: format!("{} `{}: {value}`", probe.kind.name(), field.key()),
            changes: vec![Change::Field(probe.kind, field, Some(value))],
        })
    }

    pub fn grace(self, needed: Time) -> Self {
        let seconds = whole_seconds(needed);
        self.fix(Fix {
            summary: format!("`terminationGracePeriodSeconds: {seconds}`"),
            changes: vec![Change::Grace(seconds)],
        })
    }

    pub fn finding(self, rule: &'static str) -> Finding {
        Finding { fix: self.fix, ..Finding::new(rule, self.severity, self.span, self.message) }
    }
}

/// Rounded up.
pub fn whole_seconds(time: Time) -> i64 {
    time.as_secs().ceil() as i64
}
