//! What the node or the cluster did to a pod: a restart of the node, a lost sandbox, a refused drain.

use super::Pod;
use crate::incident::{Cause, Diagnosis, events};
use crate::model::{Failure, Phase, Sign, quoted};

impl Pod<'_> {
    pub(super) fn not_created(&self) -> Option<Diagnosis> {
        let sentence =
            "Its controller **cannot create the pod**: the API server refuses it, as for a quota or a policy.";
        Some(self.say(Cause::NotCreated, sentence, Some(self.status.newest(&[Sign::NotCreated])?)))
    }

    pub(super) fn on_a_lost_node(&self) -> Option<Diagnosis> {
        let has_ended =
            self.listed_as(&["Completed", "Evicted"]).is_some() || (self.status.is_over() && !self.status.is_deleting);
        let node = self.not_ready_node.filter(|_| !has_ended)?;
        let sentence = "Its **node is NotReady**, so the pod gets no traffic, and its status may be out of date. The probes are not the cause.";
        Some(
            self.say(Cause::NodeLost, sentence, None)
                .because(format!("Node {} is not Ready.", quoted(&node.name)), node.span),
        )
    }

    /// A check that never reached the pod says nothing of its app.
    pub(super) fn blaming_the_network(&self, diagnosis: Diagnosis) -> Diagnosis {
        let failure = self.status.event(|event| matches!(event.sign, Sign::ProbeFailed(..)));
        let is_unreachable =
            failure.is_some_and(|event| matches!(event.sign, Sign::ProbeFailed(_, Failure::Unreachable)));
        match diagnosis.belongs_to {
            Some((layer @ "health", _)) if is_unreachable => {
                Diagnosis { belongs_to: Some((layer, "platform")), never_booted: false, ..diagnosis }
            }
            _ => diagnosis,
        }
    }

    pub(super) fn drain_blocked(&self) -> Option<Diagnosis> {
        // A pod's own trouble is what uses its budget up, and comes first.
        let is_well = self.status.listed().is_none_or(|row| row.is_ready) && self.holds("Ready") != Some(false);
        let event =
            self.status.newest(&[Sign::DrainRefused, Sign::DrainWouldLose, Sign::Drained]).filter(|_| is_well)?;
        let (cause, sentence) = match event.sign {
            Sign::Drained => (Cause::Terminating, "The drain **has evicted** this pod."),
            Sign::DrainWouldLose => (
                Cause::DrainBlocked,
                "The drain **refuses this pod**, because no controller would make it again or it has local data. Forcing the drain loses the pod, or that data.",
            ),
            _ => (
                Cause::DrainBlocked,
                "The drain waits, because **a disruption budget** allows no eviction of this pod now. Either another replica is not Ready, or the budget never allows one.",
            ),
        };
        Some(Diagnosis { is_past: event.sign == Sign::Drained, ..self.say(cause, sentence, Some(event)) })
    }

    pub(super) fn lost_sandbox(&self) -> Option<Diagnosis> {
        let is_running = self.listed_as(&["Running"]).is_some()
            || self.observed.iter().any(|(_, seen)| seen.state.phase == Phase::Running);
        let standing = events::standing(self.status, &[Sign::SandboxFailed, Sign::SandboxChanged]);
        // A sandbox that was made after all leaves the next step's events behind it.
        let later = [Sign::SandboxFailed, Sign::SandboxChanged, Sign::Preparing, Sign::PullFailed, Sign::ConfigError];
        let standing = standing
            .filter(|&event| !is_running && !self.status.is_over() && self.status.newest(&later) == Some(event));
        let starts = self.status.times(|event| event.sign == Sign::Started);
        let repeated = self
            .status
            .newest(&[Sign::SandboxChanged])
            .filter(|event| event.times() > 2 && event.times() * 2 >= starts);
        let failed = standing.and_then(|_| self.status.newest(&[Sign::SandboxFailed]));
        let sentence = match failed {
            Some(_) => {
                "The node **cannot make the pod's sandbox**, so no container starts. Look at its network plugin and its container runtime."
            }
            None => {
                "The pod's **sandbox is lost and made anew**, which stops its containers. Look at the node's container runtime and network plugin."
            }
        };
        Some(self.say(Cause::Sandbox, sentence, Some(failed.or(standing).or(repeated)?)))
    }

    pub(super) fn node_restarted(&self) -> Option<Diagnosis> {
        let ended = self.observed.iter().filter_map(|(_, seen)| seen.last_run()).max_by_key(|run| run.finished);
        let lost = ended.filter(|run| run.reason == "Unknown" && run.exit_code == Some(255));
        // The container's own state outranks what its neighbours suggest.
        let has_own_cause = (ended.is_some() && lost.is_none()) || events::kill(self.status, None).is_some();
        let reboot = self.status.newest(&[Sign::NodeRebooted]).filter(|_| self.restarts() == 1 && !has_own_cause);
        let together = self.restarted_with.filter(|_| !has_own_cause);
        let sentence = match together.zip(self.pod.node_name()) {
            Some((pods, node)) => format!(
                "All {pods} pods in the text that run on {} restarted at once, so most likely **the node restarted**, or its container runtime.",
                quoted(node)
            ),
            None if reboot.is_some() => "Its **node restarted**, and its containers with it.".to_owned(),
            None => lost.map(|_| "The kubelet lost track of its container, so most likely **the node restarted**, or its container runtime.".to_owned())?,
        };
        let diagnosis = self.say(Cause::NodeRestart, &sentence, reboot);
        Some(lost.into_iter().fold(diagnosis, |diagnosis, run| {
            let at = run.finished.map_or(String::new(), |stamp| format!(" at {stamp}"));
            diagnosis.because(
                format!("The last run ended{at} with reason `Unknown` and exit code 255, as after a reboot."),
                run.span,
            )
        }))
    }
}
