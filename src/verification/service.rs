//! The use case, and its limits. They count audit records, so they hold across servers and restarts.

use std::{sync::Arc, time::Duration};

use domain::{
    api::{VerificationOutcome, VerificationRequest, VerificationResult, VerifiedParty},
    i18n::Language,
    values::PolicyNumber,
};

use super::{
    comparison::compare_answer,
    error::{LimitScope, VerificationError},
};
use crate::{actor::Actor, error::ServiceError, infra::postgres::Database, policies::PolicyService};

/// The sliding window in which mismatches are counted.
const WINDOW_MINUTES: i32 = 15;
const MAX_MISMATCHES_PER_USER: i32 = 20;
const MAX_MISMATCHES_PER_POLICY: i32 = 5;

/// Verifies callers.
pub struct VerificationService {
    database: Database,
    policies: Arc<PolicyService>,
}

impl VerificationService {
    /// Returns the service.
    pub fn new(database: Database, policies: Arc<PolicyService>) -> Self {
        Self { database, policies }
    }

    /// Returns whether the answer in `request` matches the policy `number`. It returns nothing unless the audit record
    /// is stored. Fails if the policy is unknown or lacks the detail, the answer is malformed, or a limit is reached.
    pub async fn verify_caller(
        &self,
        actor: &Actor,
        number: &PolicyNumber,
        request: &VerificationRequest,
        language: Language,
    ) -> Result<VerificationResult, VerificationError> {
        let basic = self.policies.load_unmasked_policy(number).await?.sections.basic.data;
        let party = match request.party {
            VerifiedParty::Owner => &basic.owner,
            VerifiedParty::Insured => basic.get_insured(),
        };
        let matches = compare_answer(party, request.method, &request.value)?;

        let party_label = request.party.label(language);
        let detail_label = request.method.label(language);
        let (outcome, message) = if matches {
            (
                VerificationOutcome::Match,
                language.answer_matches(party_label, detail_label),
            )
        } else {
            (
                VerificationOutcome::Mismatch,
                language.answer_differs(party_label, detail_label),
            )
        };
        self.record_attempt(actor, number, request, outcome).await?;
        Ok(VerificationResult { matches, message })
    }

    /// Audits the attempt. Fails with `Blocked` if a limit was reached before it, whatever its `outcome`.
    async fn record_attempt(
        &self,
        actor: &Actor,
        number: &PolicyNumber,
        request: &VerificationRequest,
        outcome: VerificationOutcome,
    ) -> Result<(), VerificationError> {
        let query = sqlx::query!(
            "select exceeded_limit, retry_seconds
             from record_verification($1, $2, $3, $4, $5, make_interval(mins => $6), $7, $8)",
            actor.id,
            number.to_key(),
            request.party.code(),
            request.method.code(),
            outcome.code(),
            WINDOW_MINUTES,
            MAX_MISMATCHES_PER_USER,
            MAX_MISMATCHES_PER_POLICY,
        );
        let row = query.fetch_one(&self.database).await.map_err(ServiceError::from)?;
        let scope = match row.exceeded_limit.as_deref() {
            None => return Ok(()),
            Some("user") => LimitScope::User,
            Some(_) => LimitScope::Policy,
        };
        let retry_after = Duration::from_secs(row.retry_seconds.unwrap_or_default().unsigned_abs().into());
        Err(VerificationError::Blocked { scope, retry_after })
    }
}
