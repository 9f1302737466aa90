use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// What a finding is about. Scripts and annotations rely on these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum RuleName {
    // What the settings do.
    SlowBootKilled,
    ShortBootBudget,
    DelayInsteadOfStartup,
    LivenessBeforeReadiness,
    SharedEndpoint,
    DependencyRestartsAll,
    HairTriggerLiveness,
    HairTriggerReadiness,
    SlowRemoval,
    SlowRecovery,
    TimeoutAbovePeriod,
    TimeoutNearPeriod,
    SlowAnswerFails,
    ExecDefaultTimeout,
    ExecForHttp,
    TcpMissesHang,
    UndeclaredPort,
    NoReadiness,
    HookExceedsGrace,
    HookLengthUnknown,
    DrainExceedsGrace,
    SigtermBeforeTrafficStops,
    MeshProxyStopsFirst,
    BudgetBlocksDrain,
    StartupBeyondDeadline,
    NeedsNewerKubernetes,

    // What the team or its platform asks.
    BudgetExceeded,
    UnsupportedField,

    // About the text, and open to being ignored.
    AssumedDefaults,
    NegativeGrace,
    OctalNumber,
    OtherPlatform,
    PartialPatch,
    RepeatedKey,
    TemplateUnseen,
    UnknownValue,
    UnnamedProbe,
    UnusedSetting,
    ZeroIsDefault,

    // What is wrong with the text, whatever the team thinks.
    FaultyAssumption,
    FaultyIgnore,
    InvalidValue,
    MissingField,
    TooLarge,
    UnknownField,
    Unreadable,
}

impl RuleName {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn can_be_ignored(self) -> bool {
        use RuleName::{
            FaultyAssumption, FaultyIgnore, InvalidValue, MissingField, TooLarge, UnknownField, Unreadable,
        };
        !matches!(
            self,
            FaultyAssumption | FaultyIgnore | InvalidValue | MissingField | TooLarge | UnknownField | Unreadable
        )
    }

    /// Part of the text was left out.
    pub fn is_unread(self) -> bool {
        matches!(self, Self::Unreadable | Self::TooLarge)
    }
}
