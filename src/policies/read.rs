//! Reads the current state of a policy.

use chrono::{DateTime, FixedOffset};
use domain::{
    api::{MaskedPolicy, Warning},
    i18n::Language,
    policy::Policy,
    values::PolicyNumber,
};

use super::{
    repository::PolicyLookup,
    row::{ActivitySummary, PolicyRow, parse_policies},
    service::PolicyService,
};
use crate::{
    error::{Result, ServiceError},
    infra::postgres::{BatchRequest, Database},
};

impl PolicyService {
    /// Returns the policy `number`, masked. Its warnings are in `language`, and are those that apply at `now` in the
    /// reader's time zone. Fails with `NotFound` if there is no such policy.
    pub async fn read_policy(
        &self,
        number: &PolicyNumber,
        language: Language,
        now: DateTime<FixedOffset>,
    ) -> Result<MaskedPolicy> {
        let (policy, _) = self.read_policy_with_activity(number, language, now).await?;
        Ok(policy)
    }

    /// Returns what [`Self::read_policy`] does, and the activity counters from the same row. Fails as that does.
    pub async fn read_policy_with_activity(
        &self,
        number: &PolicyNumber,
        language: Language,
        now: DateTime<FixedOffset>,
    ) -> Result<(MaskedPolicy, ActivitySummary)> {
        let row = self.load_policy_row(number).await?;
        let policy = row.parse_policy()?;
        let context = policy.build_validation_context(now);
        let mut violations = policy.list_violations(context);
        violations.extend(self.list_child_cover_warnings(&policy, context).await?);
        let warnings = violations
            .into_iter()
            .map(|(section, violation)| Warning::new(section, violation, language))
            .collect();
        Ok((self.masker.mask_policy(policy, warnings), row.activity()))
    }

    /// Returns the policy `number`, unmasked. Fails with `NotFound` if there is no such policy.
    pub async fn load_unmasked_policy(&self, number: &PolicyNumber) -> Result<Policy> {
        Ok(self.load_policy_row(number).await?.parse_policy()?)
    }

    /// Returns the policies that have `keys`, unmasked and in that order. A key that no policy has is skipped.
    pub async fn load_unmasked_policies(&self, keys: &[String]) -> Result<Vec<Policy>> {
        load_policies_by_keys(&self.database, keys).await
    }

    async fn load_policy_row(&self, number: &PolicyNumber) -> Result<PolicyRow> {
        let lookup = PolicyLookup::from_key(number.to_key());
        let mut rows = self.read_batcher.submit_request(lookup).await?;
        rows.pop().ok_or(ServiceError::POLICY_NOT_FOUND)
    }
}

/// Returns what [`PolicyService::load_unmasked_policies`] does, for a command that has no services.
pub async fn load_policies_by_keys(database: &Database, keys: &[String]) -> Result<Vec<Policy>> {
    let lookups: Vec<PolicyLookup> = keys.iter().cloned().map(PolicyLookup::from_key).collect();
    let responses = PolicyLookup::execute_batch(database, &lookups).await?;
    Ok(parse_policies(responses.iter().flatten())?)
}
