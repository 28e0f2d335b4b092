//! The summary of what a save will change, with the endorsement's effective date, reason, consents and intake.

use domain::{
    api::FieldError,
    editor::{Draft, ExpectedOutcome, Input},
    form::{Field, FieldType, Form, FormSchema, Violation},
    i18n::Language,
    policy::{ChangeSummary, Consenter, EndorsementDetails},
    values::Currency,
};
use leptos::prelude::*;

use super::{
    binding::FormBinding,
    field_group::FieldGroup,
    intake::{self, add_intake_to_form, render_intake_fields, replace_intake_field},
};
use crate::{
    browser::island_context::use_language,
    components::timeline::render_differences,
    widgets::{Tone, render_alert, render_checkbox, render_reactive_text, render_reactive_view},
};

const DATE_FIELD: Field = Field::new("effective_on", Language::effective_on, FieldType::Date);
const CONSENT_FIELD: Field = Field::new("insured_consent", Language::insured_consented, FieldType::Boolean);
const REQUIRED_REASON_FIELD: Field = Field::new("reason", Language::reason, FieldType::Text);
const OPTIONAL_REASON_FIELD: Field = Field::new("reason", Language::optional_reason, FieldType::Text);

const REQUIRED_REASON_SCHEMA: FormSchema = build_schema(&[REQUIRED_REASON_FIELD]);
const OPTIONAL_REASON_SCHEMA: FormSchema = build_schema(&[OPTIONAL_REASON_FIELD]);
const DETAILS_SCHEMA: FormSchema = build_schema(&[
    DATE_FIELD,
    CONSENT_FIELD,
    intake::APPLICANT_FIELD,
    intake::CHANNEL_FIELD,
    intake::VERIFICATION_FIELD,
    intake::SIGNED_ON_FIELD,
    intake::RECEIVED_ON_FIELD,
]);

const fn build_schema(fields: &'static [Field]) -> FormSchema {
    FormSchema {
        fields,
        list_name: "",
        row_fields: &[],
        is_applicable: |_, _| true,
    }
}

/// The reactive state of the form. The fields that it shares with [`FormBinding`] have the same meaning.
#[derive(Clone, Copy)]
pub struct EndorsementForm {
    pub currency: Currency,
    pub summary: Memo<ChangeSummary>,
    pub outcome: Memo<ExpectedOutcome>,
    pub details: Memo<EndorsementDetails>,
    pub on_input: Callback<Input>,
    pub violations: Memo<Vec<Violation>>,
    pub server_errors: Memo<Vec<FieldError>>,
    pub was_submitted: RwSignal<bool>,
    /// If false, a reason is required only for a change that replaces the insured.
    pub always_requires_reason: bool,
}

impl EndorsementForm {
    /// Renders the list of changes beside the fields.
    pub fn render_form(self) -> AnyView {
        let language = use_language();
        view! {
            <div class="endorsement-form" role="group" aria-label=language.will_change()>
                <div>
                    <h3>{language.will_change()}</h3>
                    <ul>{self.render_changes(language)}</ul>
                </div>
                {self.render_details()}
            </div>
        }
        .into_any()
    }

    /// Renders the fields, and what the change will wait for if it is not expected to commit.
    pub fn render_details(self) -> AnyView {
        let language = use_language();
        let group = self.create_field_group(&DETAILS_SCHEMA);
        // A request that the change keys or revises has its intake already.
        let should_expand_intake = Memo::new(move |_| {
            let details = self.details.read();
            let is_new_request = details.request.is_none() && self.outcome.get().requirement.needs_approval;
            is_new_request || !details.intake.is_empty()
        });
        let explanation = render_reactive_text(move || self.outcome.get().format_explanation(language));
        view! {
            <div class="endorsement-details">
                {group.render_field(DATE_FIELD.name)}
                {self.render_reason_field()}
                {self.render_insured_consent(group)}
                {self.render_beneficiary_consents(language)}
                {self.render_missing_consent_alert(language)}
            </div>
            <div class="request-details">
                <p aria-live="polite">{explanation}</p>
                {render_intake_fields(group, should_expand_intake, language)}
            </div>
        }
        .into_any()
    }

    fn render_changes(self, language: Language) -> AnyView {
        render_reactive_view(move || {
            let summary = self.summary.read();
            let mut items = render_differences(&summary.differences, language);
            if let Some(premium) = summary.premium
                && premium.before != premium.after
            {
                let text = premium.format_summary(self.currency, language);
                items.insert(0, view! { <li><b>{text}</b></li> }.into_any());
            }
            if items.is_empty() {
                items.push(view! { <li class="muted">{language.no_change()}</li> }.into_any());
            }
            Some(items.into_any())
        })
    }

    fn render_reason_field(self) -> AnyView {
        let is_required = Memo::new(move |_| self.always_requires_reason || self.summary.read().replaces_insured);
        render_reactive_view(move || {
            let schema = if is_required.get() {
                &REQUIRED_REASON_SCHEMA
            } else {
                &OPTIONAL_REASON_SCHEMA
            };
            Some(untrack(|| self.create_field_group(schema).render_field("reason")))
        })
    }

    fn render_insured_consent(self, group: FieldGroup) -> AnyView {
        let is_required = Memo::new(move |_| self.summary.read().needs_insured_consent);
        render_reactive_view(move || {
            is_required
                .get()
                .then(|| untrack(|| group.render_field(CONSENT_FIELD.name)))
        })
    }

    fn render_beneficiary_consents(self, language: Language) -> AnyView {
        let consenters = Memo::new(move |_| self.summary.read().needs_consent_of.clone());
        let render_consent = move |Consenter { id, name }: Consenter| {
            let has_consented = Memo::new(move |_| self.details.read().beneficiary_consents.contains(&id));
            let on_change = Callback::new(move |is_checked: bool| self.on_input.run(Input::Consent(id, is_checked)));
            render_checkbox(language.consent_given(name), has_consented, on_change)
        };
        render_reactive_view(move || {
            let checkboxes: Vec<AnyView> = consenters.get().into_iter().map(render_consent).collect();
            Some(checkboxes.into_any())
        })
    }

    fn render_missing_consent_alert(self, language: Language) -> AnyView {
        let message = Memo::new(move |_| {
            let violations = self.violations.read();
            let violation = violations
                .iter()
                .find(|violation| violation.path.field == "beneficiary_consents")?;
            let was_submitted = self.was_submitted.get();
            was_submitted.then(|| violation.error.format_message(language))
        });
        render_reactive_view(move || message.get().map(|message| render_alert(Tone::Warning, message)))
    }

    /// Adapts `details` to a draft with `schema`, so that its fields use the same controls as a section's.
    fn create_field_group(self, schema: &'static FormSchema) -> FieldGroup {
        let binding = FormBinding {
            schema,
            path_prefix: "",
            draft: Memo::new(move |_| self.build_draft()),
            on_input: Callback::new(move |input: Input| self.forward_input(input)),
            violations: self.violations,
            server_errors: self.server_errors,
            was_submitted: self.was_submitted,
        };
        FieldGroup::new(binding, None)
    }

    fn build_draft(self) -> Draft {
        let details = self.details.read();
        let insured_name = self.summary.read().consenting_insured.clone().unwrap_or_default();
        let has_consent = details.has_consent_of_insured(&insured_name);
        let mut draft = Draft::default();
        draft.form = Form::new(&[
            ("reason", details.reason.as_str()),
            ("effective_on", &details.effective_on),
            ("insured_consent", if has_consent { "true" } else { "" }),
        ]);
        add_intake_to_form(details.intake.clone(), &mut draft.form);
        draft
    }

    /// Converts a field's `Input::SetText` to the input that sets the same value in `details`.
    fn forward_input(self, input: Input) {
        let Input::SetText(path, text) = input else {
            return;
        };
        let details_input = match path.field.as_str() {
            "reason" => Input::Reason(text),
            "effective_on" => Input::EffectiveOn(text),
            "insured_consent" if text.is_empty() => Input::InsuredConsent(None),
            "insured_consent" => Input::InsuredConsent(self.summary.read_untracked().consenting_insured.clone()),
            field_name => Input::Intake(replace_intake_field(
                self.details.get_untracked().intake,
                field_name,
                &text,
            )),
        };
        self.on_input.run(details_input);
    }
}
