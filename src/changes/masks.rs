//! Resolves the masked identity numbers in a change by their revisions.

use domain::{
    error::ValidationError,
    form::{FieldPath, Form, Violation},
    policy::{HasIdentityDocuments, Section, SectionData},
    values::{Identity, PolicyNumber},
};

use super::{change_set::SectionEdits, error::Result, stored_request::StoredRequest};
use crate::{
    infra::postgres::Database,
    policies::{Masker, PolicyService, parse_section_form},
};

/// How many of a section's latest states are searched for a number that is no longer in it.
const MAX_SEARCHED_STATES: i64 = 100;

/// Returns a violation for each mask in `form` that was resolved, in `data`, to a number with another revision.
pub(super) fn check_mask_revisions(
    masker: &Masker,
    number: &PolicyNumber,
    form: &Form,
    data: &mut SectionData,
) -> Vec<Violation> {
    let mut violations = Vec::new();
    for (path, identity) in data.list_identities_mut() {
        let Some(revision) = get_mask_revision(form, &path) else {
            continue;
        };
        if !identity.number.is_masked() && masker.compute_revision(number, &identity.number) != revision {
            violations.push(Violation {
                path,
                error: ValidationError::MaskedIdentity,
            });
        }
    }
    violations
}

/// Returns `edits` with each mask replaced by the number that the same person had in an earlier state of the section.
/// An agent who keeps their side of a merge may be restoring a person whom the other side removed. The latest revision
/// of the request that `edits` revise is such a state too, and may have numbers that the policy has never had.
pub(super) async fn unmask_from_history(
    database: &Database,
    policies: &PolicyService,
    number: &PolicyNumber,
    edits: &SectionEdits,
) -> Result<SectionEdits> {
    let mut revised_request = None;
    if let Some(request_id) = edits.details.request {
        let request = StoredRequest::load_request(database, request_id).await?;
        revised_request = request.filter(|request| request.policy_number.to_key() == number.to_key());
    }

    let mut edits = edits.clone();
    for (section, edit) in &mut edits.sections {
        let Some(edit) = edit else {
            continue;
        };
        // The coverage has no identity numbers.
        if section == Section::Coverage {
            continue;
        }
        let mut form = parse_section_form(section, &edit.data)?;
        if let Some(request) = &revised_request
            && let Some(stored_section) = request.change.sections.get(&section)
        {
            let state = stored_section.parse_data(section)?;
            unmask_from_state(policies.masker(), number, &mut form, state);
        }
        for state in policies
            .load_section_revisions(number, section, MAX_SEARCHED_STATES)
            .await?
        {
            unmask_from_state(policies.masker(), number, &mut form, state);
        }
        edit.data = section.get_schema().to_json(&form);
    }
    Ok(edits)
}

/// Replaces each mask in `form` that has the revision of the same person's number in `state` with that number.
fn unmask_from_state(masker: &Masker, number: &PolicyNumber, form: &mut Form, mut state: SectionData) {
    let state_form = state.to_form();
    for (state_path, identity) in state.list_identities_mut() {
        let revision = masker.compute_revision(number, &identity.number);
        for path in find_number_fields(form, &state_form, &state_path) {
            if get_mask_revision(form, &path) == Some(&revision) {
                form.set_text(&path, identity.number.as_str());
            }
        }
    }
}

fn get_mask_revision<'a>(form: &'a Form, path: &FieldPath) -> Option<&'a str> {
    let (_, revision) = Identity::split_revision(form.get_text(path.row, &path.field));
    revision
}

/// Returns the identity number fields in `form` of the person whose number is at `path` in `state`: that of the same
/// row if the name or the birth date is the same, or those of the parties with the same name.
fn find_number_fields(form: &Form, state: &Form, path: &FieldPath) -> Vec<FieldPath> {
    let mut paths = Vec::new();
    if path.row.is_some() {
        let is_unchanged = |field: &str| form.get_text(path.row, field) == state.get_text(path.row, field);
        if is_unchanged("name") || is_unchanged("born_on") {
            paths.push(path.clone());
        }
        return paths;
    }

    let name = state.get_text(None, &path.field.replace("identity.number", "name"));
    for party in ["owner", "insured"] {
        if form.get_text(None, &format!("{party}.name")) == name {
            paths.push(FieldPath::new(None, format!("{party}.identity.number")));
        }
    }
    paths
}
