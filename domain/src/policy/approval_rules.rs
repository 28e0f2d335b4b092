//! The rules that hold a change until a second person has approved it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ChangeProfile, ChangeType, change_type::sort_change_types};
use crate::{
    error::ValidationError,
    form::ShapeError,
    values::{Currency, Money},
};

/// Which changes need a second person's approval. With no change types, none does.
// It is stored in this serialization, so its keys are permanent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ApprovalRules {
    /// A change that has one of these types needs approval.
    pub change_types: Vec<ChangeType>,
    /// At most one for each currency.
    #[serde(default)]
    pub thresholds: Vec<CoverageThreshold>,
    /// A change that has one of these types needs approval, and its request needs an attachment.
    #[serde(default)]
    pub attachment_required: Vec<ChangeType>,
    /// It is 0 until the rules are first set, and increases with each change. If a request has it, it must be current.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<i32>,
}

/// Exempts a `coverage_change` from the rules if the policy's total face amount is at most `face_amount` both before
/// and after it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CoverageThreshold {
    pub currency: Currency,
    /// An amount in any accepted spelling, or empty for no threshold. A response has a plain decimal.
    #[serde(default)]
    pub face_amount: String,
}

/// What the rules require of one change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ApprovalRequirement {
    pub needs_approval: bool,
    /// If it is true, so is `needs_approval`.
    pub needs_attachment: bool,
}

impl ApprovalRules {
    /// Returns the rules that hold every change but one of contact details.
    pub fn recommended() -> Self {
        let mut change_types = ChangeType::ALL.to_vec();
        change_types.retain(|change_type| *change_type != ChangeType::ContactChange);
        Self {
            change_types,
            ..Self::default()
        }
    }

    /// Returns what these rules require of a change with `profile`.
    pub fn find_requirement(&self, profile: &ChangeProfile) -> ApprovalRequirement {
        let mut requirement = ApprovalRequirement::default();
        for change_type in &profile.change_types {
            if *change_type == ChangeType::CoverageChange && self.is_within_threshold(profile) {
                continue;
            }
            requirement.needs_attachment |= self.attachment_required.contains(change_type);
            requirement.needs_approval |= requirement.needs_attachment || self.change_types.contains(change_type);
        }
        requirement
    }

    /// Returns the rules as they are stored: with sorted types, plain amounts, no empty threshold and no version.
    /// Fails if an amount is invalid, or if a currency has two thresholds.
    pub fn normalize_rules(&self) -> Result<Self, ShapeError> {
        let mut thresholds: Vec<CoverageThreshold> = Vec::new();
        for (index, threshold) in self.thresholds.iter().enumerate() {
            if threshold.face_amount.trim().is_empty() {
                continue;
            }
            let build_error = |field: &str, error| ShapeError {
                path: format!("thresholds[{index}].{field}"),
                error,
            };
            let currency = threshold.currency;
            if thresholds.iter().any(|earlier| earlier.currency == currency) {
                return Err(build_error("currency", ValidationError::RepeatedCurrency));
            }
            let amount =
                Money::parse(&threshold.face_amount, currency).map_err(|error| build_error("face_amount", error))?;
            thresholds.push(CoverageThreshold {
                currency,
                face_amount: amount.to_string(),
            });
        }
        Ok(Self {
            change_types: sort_change_types(&self.change_types),
            thresholds,
            attachment_required: sort_change_types(&self.attachment_required),
            version: None,
        })
    }

    fn is_within_threshold(&self, profile: &ChangeProfile) -> bool {
        let Some((currency, face_amount)) = profile.max_face_amount else {
            return false;
        };
        let threshold = self.thresholds.iter().find(|threshold| threshold.currency == currency);
        let limit = threshold.and_then(CoverageThreshold::parse_face_amount);
        limit.is_some_and(|limit| face_amount <= limit)
    }
}

impl CoverageThreshold {
    /// Returns `face_amount`, or `None` unless it is a plain decimal, as it is in stored rules.
    pub fn parse_face_amount(&self) -> Option<Money> {
        Money::from_stored(&self.face_amount).ok()
    }
}
