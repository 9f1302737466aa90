use super::Finder;
use crate::input::document::{HOLE, Item};
use crate::model::quoted;
use crate::model::{Amount, Controller, Origin, Source, Strategy};

const DEFAULT_DEADLINE: i64 = 600;

impl Finder<'_> {
    pub(super) fn controller(&mut self, object: Item<'_>, kind: &str) -> Option<Controller> {
        let spec = object.get("spec")?;
        let written = spec.get(if kind == "Deployment" { "strategy" } else { "updateStrategy" });
        let rolling = written.and_then(|strategy| strategy.get("rollingUpdate"));
        let mut is_type = |other: &str| {
            written.is_some_and(|strategy| self.choice(strategy, "type", &["RollingUpdate", other]) == Some(1))
        };
        let strategy = match kind {
            "Deployment" if is_type("Recreate") => {
                if let Some(rolling) = rolling.filter(|_| !object.document.is_template) {
                    self.error(
                        "invalid-value",
                        rolling.key_span(),
                        "Kubernetes refuses `rollingUpdate` together with `type: Recreate`.",
                    );
                }
                Strategy::Recreate
            }
            "StatefulSet" | "DaemonSet" if is_type("OnDelete") => Strategy::OnDelete,
            "Deployment" => {
                let (surge, unavailable) = self.amounts(rolling, Amount::Percent(25), Amount::Percent(25));
                Strategy::Rolling { surge, unavailable }
            }
            "DaemonSet" => {
                let (surge, unavailable) = self.amounts(rolling, Amount::Pods(0), Amount::Pods(1));
                if let Some(rolling) =
                    rolling.filter(|_| !surge.is_zero() && !unavailable.is_zero() && self.origin == Origin::Manifest)
                {
                    self.error(
                        "invalid-value",
                        rolling.key_span(),
                        "Kubernetes refuses a DaemonSet with `maxSurge` unless it has `maxUnavailable: 0`.",
                    );
                }
                Strategy::DaemonSet { surge, unavailable }
            }
            "StatefulSet" => Strategy::StatefulSet {
                partition: rolling.map_or(0, |rolling| self.count(rolling, "partition", 0).value),
                parallel: self.choice(spec, "podManagementPolicy", &["OrderedReady", "Parallel"]) == Some(1),
            },
            _ => return None,
        };
        let (replicas, min_ready) = (self.count(spec, "replicas", 1), self.count(spec, "minReadySeconds", 0));
        let deadline = (kind == "Deployment").then(|| self.count(spec, "progressDeadlineSeconds", DEFAULT_DEADLINE));
        let has_hole =
            |item: Item<'_>| item.is_unknown() || item.entries().any(|entry| entry.is_unknown() || entry.key() == HOLE);
        let unknown = [replicas, min_ready].iter().chain(&deadline).any(|setting| setting.source == Source::Unknown)
            || written.into_iter().chain(rolling).any(has_hole);
        if let Some(deadline) = deadline.filter(|deadline| deadline.value <= min_ready.value && !unknown) {
            let message = format!(
                "Kubernetes refuses this: `progressDeadlineSeconds` ({}) must be greater than `minReadySeconds`.",
                deadline.value
            );
            self.error("invalid-value", deadline.span.or(min_ready.span).unwrap_or(spec.key_span()), message);
        }
        let scheduled = || {
            object
                .at(&["status", "desiredNumberScheduled"])?
                .integer()
                .filter(|nodes| (1..=super::values::INT32).contains(nodes))
        };
        let replicas = if kind == "DaemonSet" { scheduled() } else { Some(replicas.value) };
        Some(Controller { strategy, replicas, min_ready, deadline, unknown, span: written.unwrap_or(spec).key_span() })
    }

    fn amounts(&mut self, rolling: Option<Item<'_>>, surge: Amount, unavailable: Amount) -> (Amount, Amount) {
        let Some(rolling) = rolling else { return (surge, unavailable) };
        let surge = self.amount(rolling, "maxSurge").unwrap_or(surge);
        let unavailable = self.amount(rolling, "maxUnavailable").unwrap_or(unavailable);
        let span = rolling.get("maxUnavailable").unwrap_or(rolling).span();
        if surge.is_zero() && unavailable.is_zero() && !rolling.entries().any(Item::is_unknown) {
            self.error(
                "invalid-value",
                span,
                "Kubernetes refuses this: `maxUnavailable` and `maxSurge` cannot both be 0.",
            );
        } else if matches!(unavailable, Amount::Percent(101..)) {
            self.error("invalid-value", span, "Kubernetes refuses a `maxUnavailable` of more than 100%.");
        }
        (surge, unavailable)
    }

    fn amount(&mut self, rolling: Item<'_>, key: &str) -> Option<Amount> {
        let item = rolling.get(key).filter(|item| !item.is_unknown())?;
        let Some(percent) = item.text().and_then(|text| text.strip_suffix('%')) else {
            return Some(Amount::Pods(self.count(rolling, key, 1).value));
        };
        let amount = percent.parse::<u16>().ok().map(|percent| Amount::Percent(percent.into()));
        if amount.is_none() {
            self.error(
                "invalid-value",
                item.span(),
                format!("Kubernetes refuses {}: `{key}` must be a whole number or a percentage.", quoted(item.text()?)),
            );
        }
        amount
    }
}
