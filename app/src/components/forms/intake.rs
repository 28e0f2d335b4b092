//! The fields that record who asked for a change, how, and when.

use domain::{
    form::{Field, FieldType, Form},
    i18n::Language,
    policy::{Channel, Intake, VerificationMethod},
};
use leptos::{html, prelude::*};

use super::field_group::FieldGroup;

pub(super) const APPLICANT_FIELD: Field = Field::new("intake.applicant", Language::intake_applicant, FieldType::Text);
pub(super) const CHANNEL_FIELD: Field = Field::new(
    "intake.channel",
    Language::intake_channel,
    FieldType::Choice(Channel::list_options),
);
pub(super) const VERIFICATION_FIELD: Field = Field::new(
    "intake.verification",
    Language::intake_verification,
    FieldType::Choice(VerificationMethod::list_options),
);
pub(super) const SIGNED_ON_FIELD: Field = Field::new("intake.signed_on", Language::intake_signed_on, FieldType::Date);
pub(super) const RECEIVED_ON_FIELD: Field =
    Field::new("intake.received_on", Language::intake_received_on, FieldType::Date);

/// Returns the name of each field with its text in `intake`.
fn list_fields_mut(intake: &mut Intake) -> [(&'static str, &mut String); 5] {
    [
        (APPLICANT_FIELD.name, &mut intake.applicant),
        (CHANNEL_FIELD.name, &mut intake.channel),
        (VERIFICATION_FIELD.name, &mut intake.verification),
        (SIGNED_ON_FIELD.name, &mut intake.signed_on),
        (RECEIVED_ON_FIELD.name, &mut intake.received_on),
    ]
}

/// Adds the fields of `intake` to `form`.
pub(super) fn add_intake_to_form(mut intake: Intake, form: &mut Form) {
    for (name, text) in list_fields_mut(&mut intake) {
        form.values.set_text(name, text);
    }
}

/// Returns `intake` with `new_text` in the field `field_name`.
pub(super) fn replace_intake_field(mut intake: Intake, field_name: &str, new_text: &str) -> Intake {
    for (name, text) in list_fields_mut(&mut intake) {
        if name == field_name {
            new_text.clone_into(text);
        }
    }
    intake
}

/// Renders the fields of `group`, collapsed. They expand when `should_expand` becomes true, and again on each attempt
/// to save while it is, so that an error in them is visible. Only the user collapses them.
pub(super) fn render_intake_fields(group: FieldGroup, should_expand: Memo<bool>, language: Language) -> AnyView {
    let details_ref = NodeRef::<html::Details>::new();
    Effect::new(move || {
        group.binding.was_submitted.track();
        if should_expand.get()
            && let Some(details) = details_ref.get()
        {
            _ = details.set_attribute("open", "");
        }
    });
    let field_names = list_fields_mut(&mut Intake::default()).map(|(name, _)| name);
    view! {
        <details class="intake-details" node_ref=details_ref>
            <summary>{language.intake_details()}</summary>
            <div class="fields">{group.render_fields(&field_names)}</div>
        </details>
    }
    .into_any()
}
