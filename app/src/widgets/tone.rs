//! The semantic colors of alerts and badges.

/// The meaning of an alert or a badge, which selects its colors.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Neutral,
    Info,
    Success,
    Warning,
    Error,
}

impl Tone {
    /// Returns the CSS class, which is empty for `Neutral`.
    pub(super) fn as_class(self) -> &'static str {
        match self {
            Self::Neutral => "",
            Self::Info => "tone-info",
            Self::Success => "tone-success",
            Self::Warning => "tone-warning",
            Self::Error => "tone-error",
        }
    }
}
