//! Identifies the state of a policy from which a row was exported.

use std::fmt;

use crate::{
    error::ValidationError,
    policy::Policy,
    values::{ParseInput, normalize_text},
};

/// The state of an exported policy. Its text is the number of the latest endorsement, such as `3`.
///
/// A restore from a backup reuses those numbers, but never a version. So if a restore has raised the policy's
/// versions, the highest one follows: `3v31622401`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExportMark {
    pub endorsement_number: i32,
    /// No section had a higher version than this.
    max_version: i32,
}

impl ExportMark {
    /// Returns the mark of the current state of `policy`.
    pub fn from_policy(policy: &Policy) -> Self {
        Self::new(policy.latest_endorsement_number, get_max_version(policy))
    }

    /// Whether the export had every change in `state`, the policy as of this mark's endorsement or an earlier one.
    /// It lacks some if the database was restored after the export, and the policy was saved since.
    pub fn includes_state(self, state: &Policy) -> bool {
        get_max_version(state) <= self.max_version
    }

    /// Without a restore, versions start at 1 and each endorsement raises one by at most 1.
    fn new(endorsement_number: i32, max_version: i32) -> Self {
        Self {
            endorsement_number,
            max_version: max_version.max(endorsement_number.saturating_add(1)),
        }
    }
}

fn get_max_version(policy: &Policy) -> i32 {
    policy.sections.get_versions().into_values().max().unwrap_or_default()
}

fn parse_non_negative(digits: &str) -> Result<i32, ValidationError> {
    match digits.parse() {
        Ok(number) if number >= 0 => Ok(number),
        _ => Err(ValidationError::BadCount),
    }
}

impl ParseInput for ExportMark {
    fn parse(text: &str) -> Result<Self, ValidationError> {
        let text = normalize_text(text).to_ascii_lowercase();
        let (number, version) = text.split_once('v').unwrap_or((&text, "0"));
        Ok(Self::new(parse_non_negative(number)?, parse_non_negative(version)?))
    }
}

impl fmt::Display for ExportMark {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.endorsement_number)?;
        if *self != Self::new(self.endorsement_number, 0) {
            write!(formatter, "v{}", self.max_version)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_the_version_only_if_a_restore_raised_it() {
        for (text, expected) in [("3", "3"), ("3v4", "3"), ("3V31622401", "3v31622401")] {
            assert_eq!(ExportMark::parse(text).unwrap().to_string(), expected);
        }
        assert_eq!(ExportMark::parse("-1"), Err(ValidationError::BadCount));
    }
}
