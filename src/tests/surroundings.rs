//! The objects around a workload decide its path, its replicas and its evictions.

use super::{analyse, subject};
use crate::analysis::Analysis;
use crate::model::{PathKind, RuleName, Time};
use crate::share::essentials;

const WEB: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  selector: {matchLabels: {app: web}}\n  template:\n    metadata: {labels: {app: web}}\n    spec:\n      containers: [{name: app, image: a, readinessProbe: {httpGet: {port: 80}}}]\n---\napiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec: {selector: {app: web}, ports: [{port: 80}]}\n---\n";

fn ingress(class: &str, annotations: &str, service: &str) -> String {
    format!(
        "{WEB}apiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata: {{name: i, annotations: {{{annotations}}}}}\nspec: {{ingressClassName: {class}, defaultBackend: {{service: {{name: {service}, port: {{number: 80}}}}}}}}\n"
    )
}

fn has(analysis: &Analysis, rule: RuleName) -> bool {
    analysis.findings.iter().any(|finding| finding.rule == rule)
}

#[test]
fn an_ingress_gives_the_path_of_the_service_that_it_names() {
    let path = |text: String| subject(&analyse(&text)).timed_pod().path().map(|path| path.kind);
    assert_eq!(path(ingress("nginx", "", "web")), Some(PathKind::Nginx));
    assert_eq!(path(ingress("alb", "alb.ingress.kubernetes.io/target-type: ip", "web")), Some(PathKind::Alb));
    assert_eq!(
        path(ingress("alb", "", "web").replace("spec: {selector", "spec: {type: NodePort, selector")),
        Some(PathKind::NodePort)
    );
    assert_eq!(path(ingress("nginx", "", "other")), None);
}

#[test]
fn a_load_balancer_s_check_and_lag_are_read_and_survive_a_link() {
    let annotations =
        "alb.ingress.kubernetes.io/target-type: ip, alb.ingress.kubernetes.io/healthcheck-interval-seconds: '7'";
    let original = analyse(&ingress("alb", annotations, "web"));
    for analysis in [&analyse(&essentials(&original.reading)), &original] {
        let pod = subject(analysis).timed_pod();
        assert_eq!((pod.path_check().unwrap().period(), pod.known_lag()), (Time::secs(7), Some(Time::secs(25))));
        assert!(has(analysis, RuleName::SigtermBeforeTrafficStops));
    }
}

#[test]
fn a_budget_counts_against_the_autoscaler_s_least_replicas() {
    let with = |least: i64| {
        let web = WEB.replacen("spec:\n", "spec:\n  replicas: 2\n", 1);
        analyse(&format!(
            "{web}apiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nmetadata: {{name: h}}\nspec: {{scaleTargetRef: {{kind: Deployment, name: web}}, minReplicas: {least}, maxReplicas: 9}}\n---\napiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata: {{name: b}}\nspec: {{minAvailable: 3, selector: {{matchLabels: {{app: web}}}}}}\n"
        ))
    };
    assert_eq!(subject(&with(5)).timed_pod().replicas(), 5);
    assert!(has(&with(3), RuleName::BudgetBlocksDrain) && !has(&with(4), RuleName::BudgetBlocksDrain));
}

#[test]
fn a_budget_with_both_limits_is_refused() {
    let budget = |limits| {
        analyse(&format!("{WEB}apiVersion: policy/v1\nkind: PodDisruptionBudget\nspec: {{{limits}, selector: {{}}}}"))
    };
    assert!(has(&budget("minAvailable: 1, maxUnavailable: 1"), RuleName::InvalidValue));
    assert!(!has(&budget("maxUnavailable: 1"), RuleName::InvalidValue));
}
