//! Validates an open form as the server will: with the other forms in its save group, against the current policy.

use domain::{
    editor::Draft,
    error::ValidationError,
    form::{Form, Violation},
    policy::{EndorsementDetails, Policy, Section, ValidationResult, Versioned},
    values::Identity,
};
use leptos::prelude::*;

use super::controller::PolicyController;

/// Returns a memo of the validation of the save group of `section`, whose own draft is `draft`.
pub(super) fn create_validation_memo(
    controller: PolicyController,
    section: Section,
    draft: Memo<Draft>,
    details: Memo<EndorsementDetails>,
) -> Memo<ValidationResult> {
    let group_drafts = Memo::new(move |_| list_group_drafts(controller, section, draft));
    // The bases have their own memo, so that a keystroke does not rebuild the policy.
    let base_forms = Memo::new(move |_| {
        group_drafts
            .read()
            .iter()
            .map(|(section, draft)| (*section, draft.base.clone()))
            .collect::<Vec<(Section, Versioned<Form>)>>()
    });
    let base_policy = Memo::new(move |_| build_base_policy(controller, base_forms));
    Memo::new(move |_| {
        let forms: Vec<(Section, Form)> = group_drafts
            .read()
            .iter()
            .map(|(section, draft)| (*section, section.get_schema().filter_applicable(&draft.form)))
            .collect();
        let policy = base_policy.read();
        let mut result = policy.validate_change(&forms, &details.read(), controller.validation_context.get());
        for ((_, form), parsed_section) in forms.iter().zip(&mut result.parsed_sections) {
            parsed_section
                .violations
                .retain(|violation| !is_server_only_check(violation, form));
        }
        result
    })
}

fn list_group_drafts(controller: PolicyController, section: Section, draft: Memo<Draft>) -> Vec<(Section, Draft)> {
    let editor = controller.editor.read();
    let mut drafts = Vec::new();
    for member in editor.list_save_group(section) {
        if member == section {
            drafts.push((member, draft.get()));
        } else if let Some(member_draft) = &editor.get_section_state(member).draft {
            drafts.push((member, member_draft.clone()));
        }
    }
    drafts
}

/// Returns the saved policy with the sections of `base_forms` in place of its own. A draft is compared with its base
/// version, which may be older or newer than the version that the page shows.
fn build_base_policy(controller: PolicyController, base_forms: Memo<Vec<(Section, Versioned<Form>)>>) -> Policy {
    let mut policy = Policy::clone(&controller.policy.read());
    for (section, base) in base_forms.read().iter() {
        if policy.sections.get_version(*section) != base.version {
            let parsed_section = section.parse_form(&base.data, None, controller.validation_context.get());
            policy.sections.set_section(Versioned {
                version: base.version,
                data: parsed_section.data,
            });
        }
    }
    policy
}

/// Returns true if `violation` is about a masked identity number with a revision. The revision may refer to a number
/// in an earlier version, which only the server can look up.
fn is_server_only_check(violation: &Violation, form: &Form) -> bool {
    if violation.error != ValidationError::MaskedIdentity {
        return false;
    }
    let (_, revision) = Identity::split_revision(form.get_text(violation.path.row, &violation.path.field));
    revision.is_some()
}
