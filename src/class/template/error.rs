//! Why a Go template gives no output.

use std::fmt;

use crate::tree::budget::OverBudget;

/// The first two variants are failures in the topology controller too. The others are limits of
/// this tool, and say nothing about the controller.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TemplateError {
    /// Go fails too. The reason quotes no value, since that could be a secret.
    Invalid(String),
    /// The template calls `fail` with this message.
    FailCalled(String),
    /// The template uses a function, or a form of one, that is not implemented here.
    Unsupported(String),
    /// The template uses a function that gives another result each time.
    Unrepeatable(String),
    OverLimit,
}

impl TemplateError {
    pub(super) fn invalid(reason: impl Into<String>) -> Self {
        Self::Invalid(reason.into())
    }

    pub(super) fn unsupported(feature: impl Into<String>) -> Self {
        Self::Unsupported(feature.into())
    }

    pub(super) fn undefined_variable(name: &str) -> Self {
        Self::Invalid(format!("its Go template does not define {name}"))
    }

    /// Whether the topology controller fails in the same way.
    pub fn stops_controller(&self) -> bool {
        matches!(self, Self::Invalid(_) | Self::FailCalled(_))
    }
}

impl From<OverBudget> for TemplateError {
    fn from(_: OverBudget) -> Self {
        Self::OverLimit
    }
}

/// Each message is a clause about the patch that has the template.
impl fmt::Display for TemplateError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Invalid(reason) => f.write_str(reason),
            Self::FailCalled(message) => write!(f, "its Go template fails with \"{message}\""),
            Self::Unsupported(feature) => {
                write!(f, "it uses {feature}, which this tool does not support")
            }
            Self::Unrepeatable(function) => {
                write!(f, "it uses {function}, which gives another result each time")
            }
            Self::OverLimit => {
                f.write_str("it takes more work, memory or depth than this tool allows")
            }
        }
    }
}
