//! Shows what a field's value is in one row, so that the user can check a mapping before any run.

use chrono::NaiveDate;
use domain::{
    error::ValidationError,
    form::{Field, FieldType, FieldValues, Form, Row},
    i18n::Language,
    values::{Currency, Email, IdentityNumber, Money, ParseInput, Phone, PolicyNumber, Share, sanitize_text},
};
use uuid::Uuid;

use super::{
    codes::find_choice_code,
    misplaced_identities::is_misplaced_identity,
    plan::{FieldSource, ImportPlan},
    redaction::mask_identity_number,
    shares::convert_bare_shares,
};
use crate::infra::spreadsheet::SheetRow;

impl ImportPlan {
    /// Returns the value of `source` in `row` as display text, which is masked if one of its cells is. Fails with the
    /// error that the field would give a run.
    pub(super) fn format_parsed_value(
        &self,
        source: &FieldSource,
        row: &SheetRow,
        language: Language,
    ) -> Result<String, ValidationError> {
        let context = self.create_context(std::slice::from_ref(row), None);
        let mut text = sanitize_text(&source.read_value(row, context)?)?;
        if text.is_empty() {
            text = source.constant.clone().unwrap_or_default();
        }
        let field = source.target.field;
        if is_misplaced_identity(field, &text) {
            return Err(ValidationError::MisplacedIdentityNumber);
        }
        let displayed = format_field_text(field, &text, context.currency, language)?;
        if source.has_masked_cell(row) && !matches!(field.field_type, FieldType::Choice(_) | FieldType::Boolean) {
            return Ok(mask_identity_number(&text));
        }
        Ok(displayed)
    }
}

/// Parses `text` as `field` of a form, and returns its display text.
fn format_field_text(
    field: &Field,
    text: &str,
    currency: Option<Currency>,
    language: Language,
) -> Result<String, ValidationError> {
    if text.is_empty() {
        return Ok(field.format_value(text, language));
    }
    let displayed = match (field.field_type, field.name) {
        (FieldType::Choice(_) | FieldType::Boolean, _) => format_choice(field, text, language)?,
        (FieldType::Date, _) => language.format_date(NaiveDate::parse(text)?),
        (FieldType::Money, _) => format_amount(text, currency, language)?,
        (FieldType::Share, _) => parse_share(text)?.format_share(),
        (FieldType::Phone, _) => Phone::parse(text)?.format_grouped(),
        (FieldType::Identity, _) => IdentityNumber::parse(text)?.to_masked().as_str().to_owned(),
        (FieldType::Integer, name) if name != "endorsements" => u32::parse(text)?.to_string(),
        (_, "number") => PolicyNumber::parse(text)?.to_string(),
        (_, "owner.email" | "insured.email") => Email::parse(text)?.as_str().to_owned(),
        _ => text.to_owned(),
    };
    Ok(displayed)
}

/// Its error lists no choices, since the question about the code does.
fn format_choice(field: &Field, text: &str, language: Language) -> Result<String, ValidationError> {
    match find_choice_code(field, text) {
        Some("false") => Ok(field.format_value("", language)),
        Some(code) => Ok(field.format_value(code, language)),
        None => Err(ValidationError::UnknownChoice { choices: String::new() }),
    }
}

/// With no `currency`, the amount has no symbol, and is valid if it is so in any currency.
fn format_amount(text: &str, currency: Option<Currency>, language: Language) -> Result<String, ValidationError> {
    if let Some(currency) = currency {
        return Ok(Money::parse(text, currency)?.format_amount(currency));
    }
    for (code, _) in Currency::list_options(language) {
        if let Ok(amount) = Money::parse(text, Currency::parse(code)?) {
            return Ok(amount.format_grouped());
        }
    }
    Money::parse(text, Currency::default()).map(Money::format_grouped)
}

/// Reads a bare number as if it were the only share of its rank.
fn parse_share(text: &str) -> Result<Share, ValidationError> {
    let mut values = FieldValues::default();
    values.set_text("share", text);
    let mut form = Form::default();
    form.rows.push(Row {
        id: Uuid::nil(),
        values,
    });
    convert_bare_shares(&mut form);
    Share::parse(form.rows[0].get_text("share"))
}
