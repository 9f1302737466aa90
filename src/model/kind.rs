use strum::EnumString;

/// The kinds whose way of making pods changes a figure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
pub enum Kind {
    Deployment,
    StatefulSet,
    DaemonSet,
    #[strum(serialize = "Job", serialize = "CronJob")]
    Job,
    /// The owner of a static pod.
    Node,
    Other,
}
