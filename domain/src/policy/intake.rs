//! Who asked for a change, how, and when.

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ValidationContext;
use crate::{
    error::ValidationError,
    form::{Form, FormReader, Violation},
    values::choices,
};

const APPLICANT_PATH: &str = "intake.applicant";
const CHANNEL_PATH: &str = "intake.channel";
const VERIFICATION_PATH: &str = "intake.verification";
const SIGNED_ON_PATH: &str = "intake.signed_on";
const RECEIVED_ON_PATH: &str = "intake.received_on";

choices!(
    /// How a request reached the insurer.
    Channel {
        Phone = "phone" channel_phone,
        InPerson = "in_person" channel_in_person,
        Mail = "mail" channel_mail,
        Email = "email" channel_email,
        Online = "online" channel_online,
        Agent = "agent" channel_agent,
    }
);

choices!(
    /// How the applicant's identity was verified.
    VerificationMethod {
        NotVerified = "not_verified" verified_by_nothing,
        IdentityDigits = "identity_digits" verified_by_identity_digits,
        BirthDate = "birth_date" verified_by_birth_date,
        Document = "document" verified_by_document,
        Signature = "signature" verified_by_signature,
    }
);

/// Who asked for a change, how, and when. Each field may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Intake {
    /// The name of the person who asked.
    pub applicant: String,
    /// `phone`, `in_person`, `mail`, `email`, `online` or `agent`.
    pub channel: String,
    /// `not_verified`, `identity_digits`, `birth_date`, `document` or `signature`.
    pub verification: String,
    /// The date on which the applicant signed.
    pub signed_on: String,
    /// The date on which the insurer received the request.
    pub received_on: String,
}

impl Intake {
    /// Whether no field has been entered.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Returns this intake in the stored spellings, and its violations, whose paths start with `intake.`. The result
    /// may be stored only if there are none.
    pub fn validate(&self, context: ValidationContext) -> (Self, Vec<Violation>) {
        let mut violations = Vec::new();
        if self.is_empty() {
            return (Self::default(), violations);
        }
        let form = Form::new(&[
            (APPLICANT_PATH, &self.applicant),
            (CHANNEL_PATH, &self.channel),
            (VERIFICATION_PATH, &self.verification),
            (SIGNED_ON_PATH, &self.signed_on),
            (RECEIVED_ON_PATH, &self.received_on),
        ]);
        let mut reader = FormReader::new(&form.values, None, &mut violations);
        let applicant: Option<String> = reader.read_optional(APPLICANT_PATH);
        let channel: Option<Channel> = reader.read_optional(CHANNEL_PATH);
        let verification: Option<VerificationMethod> = reader.read_optional(VERIFICATION_PATH);
        let signed_on = read_past_date(&mut reader, SIGNED_ON_PATH, context);
        let received_on = read_past_date(&mut reader, RECEIVED_ON_PATH, context);
        if received_on.is_some() && signed_on > received_on {
            reader.reject_field(SIGNED_ON_PATH, ValidationError::SignedAfterReceipt);
        }
        let normalized = Self {
            applicant: applicant.unwrap_or_default(),
            channel: channel.map_or("", Channel::code).to_owned(),
            verification: verification.map_or("", VerificationMethod::code).to_owned(),
            signed_on: signed_on.map_or_default(|date| date.to_string()),
            received_on: received_on.map_or_default(|date| date.to_string()),
        };
        (normalized, violations)
    }

    /// Fills each empty field from `other`.
    pub fn merge_intake(&mut self, other: &Self) {
        for (text, other_text) in [
            (&mut self.applicant, &other.applicant),
            (&mut self.channel, &other.channel),
            (&mut self.verification, &other.verification),
            (&mut self.signed_on, &other.signed_on),
            (&mut self.received_on, &other.received_on),
        ] {
            if text.is_empty() {
                text.clone_from(other_text);
            }
        }
    }
}

/// Returns the date in `field`, or `None` if it is empty, invalid or after `context.latest_date`.
fn read_past_date(reader: &mut FormReader<'_>, field: &str, context: ValidationContext) -> Option<NaiveDate> {
    let date: NaiveDate = reader.read_optional(field)?;
    if date > context.latest_date {
        reader.reject_field(field, ValidationError::FutureDate);
        return None;
    }
    Some(date)
}
