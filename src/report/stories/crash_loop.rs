//! The container ends again and again, until someone fixes the cause.

use super::{Telling, lanes};
use crate::model::{Range, Role, Time};
use crate::report::chart::{Grip, Handle, Scene};
use crate::timing::back_off::{CrashLoop, Ending, RESET, Wait};
use crate::timing::sim::{self, Script, witness};
use crate::timing::starting::{self, Survival};
use crate::timing::{Behaviour, Fact, Fault, Subject, Version};

/// Enough restarts to see the back-off reach its cap.
const SHOWN: usize = 8;

pub fn tell(subject: Subject<'_>, fault: Fault, telling: &mut Telling) {
    let fault = starting::while_booting(fault);
    let is_doomed = starting::survival(subject, fault) != Survival::Always;
    let asked = telling.play.ending.unwrap_or(if is_doomed { Ending::ProbeKill } else { Ending::Exit });
    let ending = if subject.boot_guard().is_some() { asked } else { Ending::Exit };
    telling.play.ending = Some(ending);
    let Some(crash) = CrashLoop::of(subject, ending, fault) else {
        telling.sentence =
            "With `restartPolicy: Never` there is no crash loop: the container is not restarted.".to_owned();
        return;
    };
    if !crash.life.is_bounded() {
        telling.sentence = format!("Each run lasts **{}**, so it may never loop.", crash.life);
        return;
    }
    // The fix is whatever makes it boot in time.
    let boot = if is_doomed { Time::ZERO } else { subject.assumed(Fact::Boot) };
    let mut cured = subject.given.clone();
    cured.set_for(&subject.id(), Fact::Boot, Some(boot));
    let ready = match Subject::all(subject.pod, &cured).nth(subject.index).filter(|cured| cured.role() != Role::Init) {
        Some(cured) => starting::ready_after_restart(cured, fault, ending == Ending::Exit),
        None => Range::exactly(boot),
    };
    let back = crash.back_after_fix(ready);
    let (fewest, most) = crash.restarts_per_hour();
    let rate = if fewest.floor() + 1.0 >= most.ceil() {
        format!("about {}", ((fewest + most) / 2.0).round())
    } else {
        format!("{}–{}", fewest.floor(), most.ceil())
    };
    let cause = if ending == Ending::Exit {
        format!("exits {} after each start", crash.life)
    } else {
        "never boots".to_owned()
    };
    let outcome = if subject.role() == Role::Init { "finished" } else { "Ready" };
    telling.sentence = format!(
        "If it {cause}, it settles at **{rate}** restarts an hour. Once you fix the cause, it is {outcome} **{back}** later."
    );
    let ends = if ending == Ending::Exit { "until it exits" } else { "until a probe's kill ends it" };
    telling.card("life", "Each run lasts", crash.life, ends);
    telling.card("longestWait", "Longest wait for a restart", crash.longest_wait(), "in CrashLoopBackOff");
    telling.card("restartsPerHour", "Restarts an hour", rate, "once the waits stop growing");
    let label = if subject.role() == Role::Init { "Finished after a fix" } else { "Ready after a fix" };
    telling.card("backAfterFix", label, back, "the fix takes hold at the next restart");
    let waits: Vec<Wait> = crash.waits().take(SHOWN).collect();
    telling.row(
        "restartWaits",
        "Waits before each restart",
        waits.iter().map(|&wait| describe(wait)).collect::<Vec<_>>().join(", "),
    );
    telling.notes.push(format!(
        "A restart comes up to {} after its back-off is over. The back-off resets {RESET} after the last restart; deleting the pod resets it now.",
        crash.policy.lateness(crash.policy.cap)
    ));
    if ending == Ending::ProbeKill {
        telling.notes.push("After a probe's kill, the time that it ran counts towards the back-off. So the first restarts come at once, and later ones in pairs.".to_owned());
    }
    if subject.given.back_off_cap.is_some() && !subject.has(Behaviour::BackOffCap) {
        telling.notes.push(format!(
            "A node can cap the back-off only from Kubernetes {}, so your cap is left out.",
            Version::first_with(Behaviour::BackOffCap)
        ));
    }

    let looping =
        waits.iter().fold(crash.life.max, |sum, wait| sum + crash.life.max + wait.range().max).max(Time::secs(30));
    let fixed = telling.play.at.unwrap_or(looping.scaled(0.7).whole_secs());
    let horizon = (looping + super::last_of([back])).max(telling.play.lasts);
    let exits_after = (ending == Ending::Exit).then_some(crash.life.min);
    let mut script = Script {
        boot,
        exits_after,
        broken_until: Some(fixed),
        ..Script::new(subject, fault, telling.play.lean, Time::ZERO, horizon)
    };
    witness::aim_at_kill(subject, &mut script);
    let run = sim::play(subject, &script);
    let mut scene = Scene { to: run.until, lanes: vec![lanes::app("App", subject, fault, &run)], ..Scene::default() };
    scene.lanes.extend(lanes::probes("", subject, &run));
    scene.lanes.push(lanes::container(subject, &run));
    if subject.role() != Role::Init {
        scene.lanes.push(lanes::traffic(subject, &run, &run.ready, Time::ZERO));
    }
    if let Some(last) = scene.lanes.last_mut() {
        last.window("back after the fix", fixed, back);
    }
    let cured_run = run.instances.iter().find(|instance| instance.start >= fixed);
    scene.milestone("next restart", cured_run.map(|instance| instance.start));
    scene.milestone("Ready", cured_run.and_then(|instance| run.ready_from(instance.start)));
    scene.handles.push(Handle { grip: Grip::Fix, at: fixed, reach: Range::new(Time::secs(1), looping) });
    telling.scene = Some(scene);
}

fn describe(wait: Wait) -> String {
    match (wait.delayed, wait.may_be_none) {
        (None, _) => "0".to_owned(),
        (Some(delayed), true) => format!("0 or {delayed}"),
        (Some(delayed), false) => delayed.to_string(),
    }
}
