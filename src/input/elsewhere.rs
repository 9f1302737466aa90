//! Health checks that no kubelet runs, and text that only makes manifests: each is named, with what to paste instead.

use super::document::Item;
use super::line::Line;

pub const PROGRAM: &str =
    "This is program code, not YAML. Paste the manifest that it generates, or the output of `kubectl get -o yaml`.";
pub const TERRAFORM_PLAN: &str =
    "This is a Terraform plan, which hides the settings that do not change. Paste the .tf file instead.";

#[derive(Clone, Copy, PartialEq, strum::Display)]
pub enum Platform {
    #[strum(to_string = "Docker Compose")]
    Compose,
    #[strum(to_string = "Amazon ECS")]
    Ecs,
    #[strum(to_string = "Azure Container Apps")]
    Azure,
    #[strum(to_string = "Cloud Run")]
    CloudRun,
}

impl Platform {
    /// The platform whose health check this mapping holds, and that check.
    pub fn checking(container: Item<'_>) -> Option<(Self, Item<'_>)> {
        let compose = container.get("healthcheck").filter(|check| check.has("test"));
        let ecs = ["healthCheck", "HealthCheck"].into_iter().find_map(|key| container.get(key)).filter(|check| {
            ["command", "Command"]
                .iter()
                .any(|key| check.list(key).next().and_then(Item::text).is_some_and(|word| word.starts_with("CMD")))
        });
        let azure = container.get("probes").filter(|probes| probes.items().any(|probe| probe.has("type")));
        [(Self::Compose, compose), (Self::Ecs, ecs), (Self::Azure, azure)]
            .into_iter()
            .find_map(|(platform, check)| Some((platform, check?)))
    }

    pub fn of_terraform_resource(resource: &str) -> Option<Self> {
        [("azurerm_container_", Self::Azure), ("google_cloud_run", Self::CloudRun)]
            .into_iter()
            .find_map(|(prefix, platform)| resource.starts_with(prefix).then_some(platform))
    }

    pub fn message(self) -> String {
        match self {
            Self::CloudRun => "This runs on Cloud Run, which has no kubelet. The figures are what Kubernetes would do with these settings.".to_owned(),
            _ => format!("This is a health check of {self}, not of Kubernetes, so it is left out. Paste a Kubernetes manifest or probe instead."),
        }
    }
}

/// For text that is not YAML.
pub fn is_program(lines: &[Line<'_>]) -> bool {
    let calls =
        |line: &Line<'_>| line.text.trim_end_matches([',', ';']).ends_with(')') && !line.text.starts_with(['-', '#']);
    let is_telling = |line: &Line<'_>| {
        ["Probe{", "Probe(", "Probe.", "ProbeArgs", "ProbeBuilder"].iter().any(|mark| line.text.contains(mark))
    };
    lines.iter().any(is_telling)
        && (lines.iter().any(calls) || lines.iter().any(|line| line.text.ends_with("},")))
        && !lines.iter().any(|line| line.text.contains("{{"))
}

pub fn is_terraform_plan(lines: &[Line<'_>]) -> bool {
    lines.iter().any(|line| line.text.starts_with("~ ") || line.text.starts_with("+ resource \""))
}
