//! One container through its starts, probes, kills and restarts.

use super::script::{Episode, Lean, Script};
use super::worker::{Answer, Burst, Worker};
use crate::model::{Probe, ProbeKind, Range, Role, Time};
use crate::timing::attempts::{self, RESYNC};
use crate::timing::back_off::{Policy, RESET};
use crate::timing::starting::{POLL, while_booting};
use crate::timing::stopping::FLOOR;
use crate::timing::{Behaviour, Fault, Subject};

/// No picture can tell more restarts apart.
const MOST_INSTANCES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct End {
    pub killer: Option<ProbeKind>,
    /// When the kubelet decided to stop it.
    pub decided: Time,
    pub sigterm: Time,
    pub exit: Time,
    pub by_sigkill: bool,
}

/// One process of the container.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instance {
    pub start: Time,
    pub post_start_ends: Time,
    pub booted: Time,
    /// When the startup probe passed or, without one, when the probes first saw it.
    pub started: Time,
    pub episode: Option<Episode>,
    pub end: Option<End>,
}

impl Instance {
    pub fn exit(&self) -> Time {
        self.end.map_or(Time::FOREVER, |end| end.exit)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    pub instances: Vec<Instance>,
    pub attempts: [Vec<Burst>; 3],
    /// The stretches in which the container is Ready.
    pub ready: Vec<(Time, Time)>,
    /// The run says nothing beyond this moment.
    pub until: Time,
}

impl Run {
    pub fn ready_from(&self, time: Time) -> Option<Time> {
        self.ready.iter().map(|&(from, _)| from).find(|&from| from >= time)
    }

    /// When it first stops being Ready.
    pub fn removed(&self) -> Option<Time> {
        self.ready.first().map(|&(_, until)| until).filter(|&until| until < self.until)
    }

    pub fn first_end(&self) -> Option<End> {
        self.instances.first()?.end
    }
}

/// The kubelet's `killContainer`. A deletion passes the moment at which it is this container's turn.
pub fn terminate(subject: Subject<'_>, lean: Lean, decided: Time, killer: Option<&Probe>, its_turn: Time) -> End {
    let mut left = Time::secs(subject.grace(killer).value.max(i64::from(killer.is_none())));
    let sigterm = (decided + lean.pick(subject.pre_stop())).max(its_turn).min(decided + left);
    if killer.is_some() || !subject.has(Behaviour::HookNotDeductedOnDeletion) {
        left = (left - (sigterm - decided).whole_secs()).max(FLOOR);
    }
    let needs = lean.pick(subject.stop_time());
    End {
        killer: killer.map(|probe| probe.kind),
        decided,
        sigterm,
        exit: sigterm + needs.min(left),
        by_sigkill: needs > left,
    }
}

pub fn play(subject: Subject<'_>, script: &Script) -> Run {
    let workers = ProbeKind::ALL.map(|kind| {
        subject.working(kind).map(|probe| Worker::new(probe, script.ticks[kind as usize], script.splits_ties))
    });
    let run = Run { until: script.horizon, ..Run::default() };
    let mut kubelet = Kubelet { subject, script, workers, run, delay: None };
    let mut start = script.begins;
    while start < script.horizon {
        if kubelet.run.instances.len() == MOST_INSTANCES {
            kubelet.run.until = start;
            break;
        }
        start = kubelet.run_instance(start);
    }
    let attempts = kubelet.workers.map(|worker| worker.map(|worker| worker.bursts).unwrap_or_default());
    Run { attempts, ..kubelet.run }
}

struct Kubelet<'a> {
    subject: Subject<'a>,
    script: &'a Script,
    workers: [Option<Worker<'a>>; 3],
    run: Run,
    /// The current back-off.
    delay: Option<Time>,
}

impl Kubelet<'_> {
    /// Returns when the next process starts.
    fn run_instance(&mut self, start: Time) -> Time {
        let (subject, script) = (self.subject, self.script);
        let is_first = self.run.instances.is_empty();
        let established = is_first && script.established;
        let is_broken = script.broken_until.is_some_and(|fixed| start < fixed);
        let post_start = if established { Time::ZERO } else { script.lean.pick_finite(subject.post_start()) };
        let seen = (start + post_start).max(script.hidden_until);
        let boot = match script.exits_after {
            _ if established => Time::ZERO,
            None if is_broken => Time::FOREVER,
            _ => script.boot,
        };
        let own_exit = match script.exits_after {
            Some(life) if is_broken => start + life,
            _ if subject.role() == Role::Init => start + boot,
            _ => Time::FOREVER,
        };
        let waits_for_startup = subject.probe(ProbeKind::Startup).is_some() && !established;
        let mut instance = Instance {
            start,
            post_start_ends: start + post_start,
            booted: start + boot,
            started: if waits_for_startup { Time::FOREVER } else { seen },
            episode: script.episode.filter(|_| is_first),
            end: None,
        };
        if !own_exit.is_forever() {
            instance.end =
                Some(End { killer: None, decided: own_exit, sigterm: own_exit, exit: own_exit, by_sigkill: false });
        }
        let opens = |kind, gate: Time| match subject.probe(kind) {
            Some(probe) if !established => gate.max(start + probe.delay()),
            _ => gate,
        };
        if waits_for_startup {
            self.run_killer(ProbeKind::Startup, opens(ProbeKind::Startup, seen), &mut instance);
        }
        self.run_killer(ProbeKind::Liveness, opens(ProbeKind::Liveness, instance.started), &mut instance);
        self.run_readiness(&instance, seen, opens(ProbeKind::Readiness, instance.started), established);
        let finished = subject.role() == Role::Init && !is_broken;
        let next = instance.end.filter(|_| subject.restarts() && !finished).map(|end| self.back_off(start, end));
        self.run.instances.push(instance);
        next.unwrap_or(Time::FOREVER)
    }

    fn run_killer(&mut self, kind: ProbeKind, opens: Time, instance: &mut Instance) {
        let (subject, script) = (self.subject, self.script);
        let (Some(worker), Some(probe)) = (&mut self.workers[kind as usize], subject.probe(kind)) else { return };
        let until = instance.exit().min(script.horizon);
        worker.attach(instance.start, opens);
        while opens < until && worker.next_attempt() < until {
            worker.run_ticks(until, &answer(subject, script, probe, instance, worker.next_attempt()));
            match worker.verdict().filter(|_| worker.free_at() <= until) {
                Some(false) => {
                    instance.end =
                        Some(terminate(subject, script.lean, worker.free_at(), Some(probe), worker.free_at()));
                    return;
                }
                Some(true) if kind == ProbeKind::Startup => {
                    instance.started = worker.free_at();
                    return;
                }
                _ => {}
            }
        }
    }

    fn run_readiness(&mut self, instance: &Instance, seen: Time, opens: Time, established: bool) {
        let (subject, script) = (self.subject, self.script);
        let until = instance.exit().min(script.horizon);
        let Some(probe) = subject.probe(ProbeKind::Readiness) else {
            let is_polled = subject.is_ready_unprobed() && !established;
            let since = instance.started + if is_polled { script.lean.pick(Range::up_to(POLL)) } else { Time::ZERO };
            self.run.ready.extend((since < until && subject.role() != Role::Init).then_some((since, until)));
            return;
        };
        let Some(worker) = self.workers[ProbeKind::Readiness as usize].as_mut().filter(|_| opens < until) else {
            return;
        };
        worker.attach(instance.start, opens);
        if established {
            worker.establish();
        }
        let mut syncs = Syncs::new(subject, script, instance, (!established).then_some(seen));
        let mut ready_since = established.then_some(instance.start);
        let mut unready_since = instance.start;
        loop {
            let (tick, sync) = (worker.next_attempt(), syncs.peek().max(worker.free_at()));
            let on_tick = answer(subject, script, probe, instance, tick);
            let sync_first = sync < tick || (sync == tick && !(script.splits_ties && on_tick.passes));
            if sync.min(tick) >= until {
                break;
            } else if !sync_first {
                worker.run_ticks(until.min(sync), &on_tick);
            } else if syncs.take(sync).is_some_and(|at| at >= unready_since) && ready_since.is_none() {
                let restarts_ticker = subject.has(Behaviour::ExtraAttemptRestartsTicker);
                worker.run_extra(sync, restarts_ticker, &answer(subject, script, probe, instance, sync));
            }
            let at = worker.free_at();
            match (worker.verdict().filter(|_| at < until), ready_since) {
                (Some(true), None) => ready_since = Some(at),
                (Some(false), Some(since)) => {
                    self.run.ready.push((since, at));
                    (ready_since, unready_since) = (None, at);
                    syncs.add(at);
                }
                _ => {}
            }
        }
        self.run.ready.extend(ready_since.map(|since| (since, until)));
    }

    /// The kubelet's `doBackOff`: when the process after this one starts.
    fn back_off(&mut self, start: Time, end: End) -> Time {
        let policy = Policy::of(self.subject.given);
        let newest_exit_seen = match (end.killer, self.run.instances.last()) {
            (None, _) => end.exit,
            (Some(_), Some(previous)) => previous.exit(),
            (Some(_), None) => return end.exit,
        };
        let forgotten = start + RESET;
        let next = match self.delay {
            Some(delay) if end.exit <= forgotten && end.exit - newest_exit_seen < delay => {
                (end.exit + delay).min(forgotten) + self.script.lean.pick(Range::up_to(policy.lateness(delay)))
            }
            _ => end.exit,
        };
        self.delay = Some(policy.next(self.delay.filter(|_| next <= forgotten)));
        next
    }
}

/// The pod syncs that ask for an extra readiness attempt, latest first; true marks a periodic one.
struct Syncs {
    coming: Vec<(Time, bool)>,
    last: Time,
    enabled: bool,
}

impl Syncs {
    fn new(subject: Subject<'_>, script: &Script, instance: &Instance, seen: Option<Time>) -> Self {
        let at_start = seen.into_iter().flat_map(|seen| script.start_syncs.iter().map(move |&after| seen + after));
        let at_gate = seen.and(subject.probe(ProbeKind::Startup)).map(|_| instance.started);
        let at_kill = instance.end.map(|end| end.decided);
        let periodic = script.resyncs.iter().filter(|&&at| at >= instance.start).map(|&at| (at, true));
        let mut coming: Vec<_> = at_start.chain(at_gate).chain(at_kill).map(|at| (at, false)).chain(periodic).collect();
        coming.sort_by(|a, b| b.cmp(a));
        Self { coming, last: -Time::FOREVER, enabled: subject.has(Behaviour::ExtraReadinessAttempts) }
    }

    fn peek(&self) -> Time {
        self.coming.last().filter(|_| self.enabled).map_or(Time::FOREVER, |&(at, _)| at)
    }

    fn add(&mut self, at: Time) {
        let place = self.coming.partition_point(|&(other, _)| other >= at);
        self.coming.insert(place, (at, false));
    }

    /// Takes the next sync, and with it all that came while the worker was busy: only one request
    /// is queued. Returns the last of them that really happens.
    fn take(&mut self, now: Time) -> Option<Time> {
        let mut happened = None;
        while let Some((at, periodic)) = self.coming.pop() {
            if !periodic || at - self.last >= RESYNC {
                (self.last, happened) = (at, Some(at));
            }
            if self.peek() >= now {
                break;
            }
        }
        happened
    }
}

/// What an attempt that starts at `at` meets.
fn answer(subject: Subject<'_>, script: &Script, probe: &Probe, instance: &Instance, at: Time) -> Answer {
    let healthy = |holds_until| Answer { passes: true, length: Time::ZERO, holds_until };
    let failing = |fault| match attempts::failing(subject, probe, fault) {
        attempt if attempt.is_bounded() => script.lean.pick(attempt),
        _ if script.fools_tcp => Time::FOREVER,
        attempt => attempt.min,
    };
    let faulty = |fault: Fault, holds_until| match failing(fault) {
        Time::FOREVER => healthy(holds_until),
        length => Answer { passes: false, length, holds_until },
    };
    if at < instance.booted {
        return faulty(while_booting(script.fault), instance.booted);
    }
    match instance.episode.filter(|episode| episode.fails_liveness || probe.kind == ProbeKind::Readiness) {
        Some(episode) if at < episode.from => healthy(episode.from),
        Some(episode) if at < episode.until => {
            let stalled = faulty(script.fault, episode.until);
            let last_to_fail = episode.until - stalled.length;
            match episode.answers_late {
                true if at > last_to_fail => Answer { passes: true, length: episode.until - at, holds_until: at },
                true => Answer { holds_until: stalled.holds_until.min(last_to_fail + Time::INSTANT), ..stalled },
                false => stalled,
            }
        }
        _ => healthy(Time::FOREVER),
    }
}
