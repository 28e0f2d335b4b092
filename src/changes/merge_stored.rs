//! Merges a stored revision, three-way, onto the policy as it is now.

use domain::{
    form::RowId,
    policy::{Policy, Section, SectionData, adds_same_row, edits_replaced_row},
};

use super::{
    change_set::{ChangeContent, ChangeSet, SectionEdit},
    error::Result,
    request_rejection::RequestRejection,
    stored_request::StoredRequest,
};
use crate::{error::ServiceError, policies::PolicyService};

/// Returns the change of `stored`, based on the current versions of `policy`. It has yet to be validated. It reads
/// only those sections that have changed since the revision was sent.
///
/// Fails with `Request` if a later change conflicts with it or has replaced the owner or the insured.
pub(super) async fn merge_stored_change(
    policies: &PolicyService,
    policy: &Policy,
    stored: &StoredRequest,
) -> Result<ChangeSet> {
    check_parties(policies, policy, stored).await?;
    let mut change_set = stored.to_change_set();
    if let ChangeContent::Sections(edits) = &mut change_set.content {
        for (&section, stored_section) in &stored.change.sections {
            let current_version = policy.sections.get_version(section);
            if stored_section.base_version == current_version {
                continue;
            }
            let base = load_base(policies, policy, section, stored_section.base_version).await?;
            let base_form = base.to_form();
            let current_form = policy.sections.to_form(section);
            let requested_form = stored_section.parse_data(section)?.to_form();
            let merged = section.merge_forms(&base_form, &current_form, &requested_form, &[]);
            if !merged.conflicts.is_empty()
                || adds_same_row(&base_form, &current_form, &requested_form)
                || edits_replaced_row(&base_form, &current_form, &requested_form)
            {
                return Err(RequestRejection::MergeConflict(section).into_error(stored.id));
            }
            edits.sections[section] = Some(SectionEdit {
                base_version: current_version,
                data: section.get_schema().to_json(&merged.form),
            });
        }
        edits.details.beneficiary_consents = list_valid_consents(policy, stored);
    }
    Ok(change_set)
}

/// Fails if the owner or the insured has been replaced. The request, its consents and its approval were for the
/// earlier one, even if it changes none of their fields.
async fn check_parties(policies: &PolicyService, policy: &Policy, stored: &StoredRequest) -> Result<()> {
    let current = &policy.sections.basic;
    if let Some(read_version) = stored.change.details.read_basic_version
        && read_version != current.version
        && let SectionData::Basic(earlier) = load_base(policies, policy, Section::Basic, read_version).await?
        && current.data.replaces_party_of(&earlier)
    {
        return Err(RequestRejection::PartyReplaced.into_error(stored.id));
    }
    Ok(())
}

/// Returns the recorded consents, except those of rows that now name someone else.
fn list_valid_consents(policy: &Policy, stored: &StoredRequest) -> Vec<RowId> {
    let entries = &policy.sections.beneficiaries.data.entries;
    let row_ids = &stored.change.details.beneficiary_consents;
    let mut valid_ids = Vec::new();
    for (row_id, name) in row_ids.iter().zip(&stored.change.consenting_names) {
        if !entries.iter().any(|entry| entry.id == *row_id && entry.name != *name) {
            valid_ids.push(*row_id);
        }
    }
    valid_ids
}

async fn load_base(policies: &PolicyService, policy: &Policy, section: Section, version: i32) -> Result<SectionData> {
    let base = policies
        .load_section_at_version(&policy.number, section, version)
        .await?;
    Ok(base.ok_or_else(|| ServiceError::internal("the base version of a stored revision is not in the history"))?)
}
