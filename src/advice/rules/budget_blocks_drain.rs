use super::{Advice, Case, Rule};
use crate::model::{Change, Fix, RuleName, quoted};

pub const RULE: Rule = Rule {
    name: RuleName::BudgetBlocksDrain,
    why: "A PodDisruptionBudget that allows no eviction even while every replica is Ready stops each node drain, and \
          so each upgrade of the nodes, until someone steps in. So do two budgets that select the same pods.",
    bad: "\
kind: Deployment
spec:
  replicas: 2
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app}]}
---
kind: PodDisruptionBudget
spec: {minAvailable: 2, selector: {matchLabels: {app: web}}}",
    good: "\
kind: Deployment
spec:
  replicas: 2
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app}]}
---
kind: PodDisruptionBudget
spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}",
    options: "",
    check,
};

fn check(case: &Case<'_>) -> Option<Advice> {
    let pod = case.subject.pod;
    let (budget, controller) = (pod.disruption_budget.as_ref()?, pod.controller.as_ref()?);
    let replicas = controller.replicas.filter(|&replicas| replicas > 0 && !controller.unknown)?;
    if !case.is_first_app() || budget.allowed(replicas)? > 0 {
        return None;
    }
    let name = if budget.name.is_empty() {
        "Its disruption budget".to_owned()
    } else {
        format!("The disruption budget {}", quoted(&budget.name))
    };
    if budget.overlaps {
        let message = format!(
            "A node drain never finishes. {name} is not the only one that selects these pods, and Kubernetes evicts no pod that has two."
        );
        return Some(Advice::warning(budget.span, message));
    }
    let when = if controller.is_autoscaled { " while the autoscaler is at its minimum" } else { "" };
    let (all, cost) = match replicas {
        1 => (
            "its one replica is".to_owned(),
            " as the budget's only limit, which lets a drain take the only replica away",
        ),
        _ => (format!("all {replicas} replicas are"), " as the budget's only limit"),
    };
    let message = format!("A node drain never finishes{when}. {name} allows no eviction even when {all} Ready.");
    let fix = Fix { summary: format!("`maxUnavailable: 1`{cost}"), changes: vec![Change::AllowEviction] };
    Some(Advice::warning(budget.span, message).fix(fix))
}
