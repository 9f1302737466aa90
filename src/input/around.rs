//! The kinds of object that bear on a workload without being one.

use strum::{EnumString, IntoStaticStr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
pub enum Kind {
    Service,
    Namespace,
    Ingress,
    IngressClass,
    Gateway,
    GatewayClass,
    HTTPRoute,
    GRPCRoute,
    TargetGroupBinding,
    BackendConfig,
    HealthCheckPolicy,
    GCPBackendPolicy,
    VirtualService,
    PodDisruptionBudget,
    HorizontalPodAutoscaler,
    ScaledObject,
}

impl Kind {
    /// Knative has a Service of its own, and Istio a Gateway.
    pub fn of(group: &str, kind: &str) -> Option<Self> {
        kind.parse().ok().filter(|kind| match kind {
            Self::Service => group.is_empty(),
            Self::Gateway => !group.ends_with("istio.io"),
            _ => true,
        })
    }
}
