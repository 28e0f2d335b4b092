//! Compares a caller's answer with a party's stored details.

use chrono::NaiveDate;
use domain::{
    api::VerifiedDetail,
    error::ValidationError,
    policy::Party,
    values::{Identity, IdentityKind, IdentityNumber, ParseInput},
};

use crate::error::{Result, ServiceError, parse_required};

const IDENTITY_DIGIT_COUNT: usize = 4;

/// Returns whether `answer` is the `detail` of `party`. Fails if `party` lacks that detail, or `answer` is malformed.
/// No error depends on the stored value.
pub(super) fn compare_answer(party: &Party, detail: VerifiedDetail, answer: &str) -> Result<bool> {
    let not_on_file = || ServiceError::invalid_field("method", ValidationError::DetailNotOnFile);
    match detail {
        VerifiedDetail::IdentityDigits => {
            let identity = party.identity.as_ref().ok_or_else(not_on_file)?;
            Ok(ends_with_digits(identity, &parse_identity_digits(answer)?))
        }
        VerifiedDetail::BirthDate => {
            let born_on = party.born_on.or_else(|| party.identity.as_ref()?.get_birth_date());
            Ok(born_on.ok_or_else(not_on_file)? == parse_required::<NaiveDate>("value", answer)?)
        }
    }
}

fn parse_identity_digits(answer: &str) -> Result<IdentityNumber> {
    match IdentityNumber::parse(answer) {
        Ok(digits) if digits.as_str().chars().count() == IDENTITY_DIGIT_COUNT && !digits.is_masked() => Ok(digits),
        _ => Err(ServiceError::invalid_field("value", ValidationError::BadIdentityDigits)),
    }
}

/// A caller whose policy has an older, 15-digit resident ID reads from the 18-character card that replaced it.
fn ends_with_digits(identity: &Identity, digits: &IdentityNumber) -> bool {
    let has_digits = |number: &IdentityNumber| number.as_str().ends_with(digits.as_str());
    if has_digits(&identity.number) {
        return true;
    }
    let is_older_resident_id = identity.kind == IdentityKind::ResidentId && identity.number.as_str().len() == 15;
    is_older_resident_id && identity.number.convert_resident_id().as_ref().is_some_and(has_digits)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn build_party(resident_id: &str) -> Party {
        let identity = json!({ "kind": "resident_id", "number": resident_id });
        serde_json::from_value(json!({ "kind": "person", "name": "王芳", "identity": identity })).unwrap()
    }

    #[test]
    fn compares_a_resident_id_in_any_spelling_and_either_length() {
        for resident_id in ["11010519491231002X", "110105491231002"] {
            let party = build_party(resident_id);
            for (detail, answer, expected) in [
                (VerifiedDetail::IdentityDigits, "002X", true),
                (VerifiedDetail::IdentityDigits, " ００２ｘ", true),
                (VerifiedDetail::IdentityDigits, "0021", false),
                (VerifiedDetail::BirthDate, "1949年12月31日", true),
                (VerifiedDetail::BirthDate, "1949-12-30", false),
            ] {
                assert_eq!(compare_answer(&party, detail, answer).unwrap(), expected, "{answer}");
            }
        }
    }

    #[test]
    fn rejects_an_answer_of_another_length() {
        let party = build_party("11010519491231002X");
        for answer in ["", "X", "02X", "1002X", "•02X"] {
            let result = compare_answer(&party, VerifiedDetail::IdentityDigits, answer);
            assert!(result.is_err(), "{answer}");
        }
    }
}
