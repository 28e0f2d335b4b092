//! Validates a backdated change against the policy's history, and builds the past states that it adds.

use chrono::NaiveDate;
use domain::policy::{
    BackdatedChange, ChangeProfile, ChangeSummary, EFFECTIVE_ON_FIELD, Policy, Section, SectionData, ValidationContext,
};
use serde::Serialize;

use super::{
    change_set::SectionEdits,
    child_cover::check_child_cover,
    error::Result,
    prepare_change::{ChangeContext, PreparedChange},
};
use crate::{
    error::ServiceError,
    policies::{AsOf, EndorsementRecordV2, PolicyService},
};

/// A row of `dated_revisions`, as `insert_dated_revisions()` reads it. `data` is unmasked.
#[derive(Serialize)]
pub(super) struct DatedRevision {
    part: Section,
    effective_on: NaiveDate,
    data: SectionData,
}

/// Returns the past states that `change` adds to the history, and gives its endorsement the premium and the consents
/// of its effective date. Its profile gains those states. It queries nothing unless `change` is backdated.
///
/// Fails with `Invalid` if a later endorsement changed the same fields, or if entry in date order would have violated
/// a rule.
pub(super) async fn validate_backdating(
    policies: &PolicyService,
    context: &ChangeContext<'_>,
    edits: &SectionEdits,
    change: &mut PreparedChange,
) -> Result<Vec<DatedRevision>> {
    let current = context.policy;
    let dates = current.build_validation_context(context.now);
    match &mut change.endorsement {
        Some(endorsement) if current.is_backdated(endorsement.effective_on, dates) => {
            let backdated_change = BackdatedChange {
                current,
                proposed: &change.policy,
                effective_on: endorsement.effective_on,
                details: &edits.details,
                context: dates,
            };
            // The future holds several policies, which every save would otherwise have to move.
            Box::pin(replay_change(
                policies,
                backdated_change,
                endorsement,
                &mut change.profile,
            ))
            .await
        }
        _ => Ok(Vec::new()),
    }
}

async fn replay_change(
    policies: &PolicyService,
    change: BackdatedChange<'_>,
    endorsement: &mut EndorsementRecordV2,
    profile: &mut ChangeProfile,
) -> Result<Vec<DatedRevision>> {
    let later_endorsements = policies
        .load_later_endorsements(change.current, change.effective_on, change.context.latest_date)
        .await?;
    if later_endorsements.is_empty() {
        return Ok(Vec::new());
    }

    let base = policies
        .load_policy_as_of(change.current.clone(), AsOf::Date(change.effective_on))
        .await?;
    let replay = change
        .replay_history(&base, &later_endorsements)
        .map_err(|error| ServiceError::invalid_field(EFFECTIVE_ON_FIELD, error))?;
    check_past_child_cover(policies, &base, &replay.policy_on_date, endorsement, change.context).await?;
    apply_dated_summary(endorsement, replay.summary);

    profile.include_past_coverage(&base.sections.coverage.data);
    let mut revisions = Vec::new();
    for dated in replay.dated_sections {
        if let SectionData::Coverage(coverage) = &dated.data {
            profile.include_past_coverage(coverage);
        }
        revisions.push(DatedRevision {
            part: dated.data.get_section(),
            effective_on: dated.effective_on,
            data: dated.data,
        });
    }
    Ok(revisions)
}

/// Applies the limit on a child's total cover to `before` and `after`, the states on the date of `endorsement`.
async fn check_past_child_cover(
    policies: &PolicyService,
    before: &Policy,
    after: &Policy,
    endorsement: &EndorsementRecordV2,
    dates: ValidationContext,
) -> Result<()> {
    let effective_on = endorsement.effective_on;
    let past_dates = ValidationContext {
        today: effective_on,
        ..dates
    };
    check_child_cover(
        policies,
        Some(before),
        after,
        &endorsement.sections,
        effective_on,
        past_dates,
    )
    .await?;
    Ok(())
}

/// Replaces the premium of `endorsement` with that of `summary`, and adds the consents that only `summary` needed.
fn apply_dated_summary(endorsement: &mut EndorsementRecordV2, summary: ChangeSummary) {
    if summary.premium.is_some() {
        endorsement.premium = summary.premium;
        endorsement.premium_difference = summary.premium_difference;
    }
    endorsement.insured_consent |= summary.needs_insured_consent;
    for consenter in summary.needs_consent_of {
        if !endorsement.beneficiary_consents.contains(&consenter.id) {
            endorsement.beneficiary_consents.push(consenter.id);
            endorsement.consenting_names.push(consenter.name);
        }
    }
}
