//! All the containers of a pod, in the kubelet's order.

use super::container::{End, Run, play, terminate};
use super::script::{Lean, Script};
use crate::model::{Role, Time};
use crate::timing::{Fact, Fault, Subject};

/// Starts the pod at time 0. `tune` settles each container's chances once its turn is known.
/// A container whose turn never comes has an empty run.
pub fn play_start(
    subject: Subject<'_>,
    fault: Fault,
    lean: Lean,
    horizon: Time,
    mut tune: impl FnMut(Subject<'_>, &mut Script),
) -> Vec<Run> {
    let bring_up = |mate: Subject<'_>| mate.assumed(Fact::Pull) + lean.pick_finite(mate.post_start());
    let mut turn = Time::ZERO;
    let mut apps_up = None;
    let play_in_turn = |mate: Subject<'_>| {
        let mut script = Script::new(mate, fault, lean, turn + mate.assumed(Fact::Pull), horizon);
        if mate.role() == Role::App {
            let all_apps = || subject.pod_mates().skip(mate.index).map(bring_up).fold(turn, |sum, next| sum + next);
            script.hidden_until = *apps_up.get_or_insert_with(all_apps);
        } else if let Some(life) = mate.told(Fact::CrashAfter).filter(|_| mate.role() == Role::Init) {
            (script.exits_after, script.broken_until) = (Some(life), Some(Time::FOREVER));
        }
        if script.begins < horizon {
            tune(mate, &mut script);
        }
        let run = play(mate, &script);
        turn = match mate.role() {
            Role::Init if script.exits_after.is_some() => Time::FOREVER,
            Role::Init => script.begins + script.boot,
            Role::Sidecar => run.instances.iter().map(|instance| instance.started).min().unwrap_or(Time::FOREVER),
            Role::App => turn + bring_up(mate),
        };
        run
    };
    subject.pod_mates().map(play_in_turn).collect()
}

/// Deletes the pod at time 0. A plain init container has no end to play.
pub fn play_shutdown(subject: Subject<'_>, lean: Lean) -> Vec<Option<End>> {
    let mut ends: Vec<Option<End>> = vec![None; subject.pod.containers.len()];
    let of_role = |role| subject.pod_mates().filter(move |mate| mate.role() == role);
    for app in of_role(Role::App) {
        ends[app.index] = Some(terminate(app, lean, Time::ZERO, None, Time::ZERO));
    }
    for sidecar in of_role(Role::Sidecar).rev() {
        let others_gone = ends.iter().flatten().map(|end| end.exit).max().unwrap_or_default();
        ends[sidecar.index] = Some(terminate(sidecar, lean, Time::ZERO, None, others_gone));
    }
    ends
}
