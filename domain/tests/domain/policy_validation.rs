//! Validation against the whole policy: cross-section rules, statuses, and existing violations.

use chrono::{Days, Months, NaiveDate};
use domain::{
    form::{FieldPath, Form},
    i18n::Language,
    policy::{EndorsementDetails, HasIdentityDocuments, Policy, Section, Status, ValidationResult},
};
use enum_map::EnumMap;
use proptest::prelude::*;
use serde_json::json;
use uuid::Uuid;

use crate::fixtures::{NO_ERRORS, TODAY, build_context, build_policy};

/// A section, a row id or 0 for the form level, a field, and its new text.
type Edit<'a> = (Section, u128, &'a str, &'a str);

fn validate_edits(policy: &Policy, edits: &[Edit], effective_on: &str) -> ValidationResult {
    let mut forms = EnumMap::from_fn(|section| policy.sections.to_form(section));
    for &(section, row_number, field, text) in edits {
        let row_id = if row_number == 0 {
            None
        } else {
            Some(Uuid::from_u128(row_number))
        };
        forms[section].set_text(&FieldPath::new(row_id, field), text);
    }
    let forms: Vec<(Section, Form)> = forms.into_iter().collect();
    let details = EndorsementDetails {
        insured_consent: true,
        effective_on: effective_on.to_owned(),
        ..EndorsementDetails::default()
    };
    policy.validate_change(&forms, &details, build_context(policy.jurisdiction))
}

/// Returns the error codes in all sections after `edits`, which take effect today.
fn list_error_codes(policy: &Policy, edits: &[Edit]) -> Vec<&'static str> {
    let parsed_sections = validate_edits(policy, edits, "").parsed_sections;
    let violations = parsed_sections.iter().flat_map(|parsed| &parsed.violations);
    violations.map(|violation| violation.error.code()).collect()
}

/// Returns the birth date of someone who is `age` today, and whose birthday is either today or tomorrow.
fn compute_birth_date(age: u32, is_birthday_tomorrow: bool) -> NaiveDate {
    if is_birthday_tomorrow {
        TODAY - Months::new(12 * (age + 1)) + Days::new(1)
    } else {
        TODAY - Months::new(12 * age)
    }
}

/// Returns the amount by which `sum` exceeds the limit at `age`. Both amounts are in units of 100,000 yuan.
fn compute_excess_cover(age: u32, sum: i64) -> i64 {
    let limit = match age {
        ..10 => 2,
        10..18 => 5,
        _ => return 0,
    };
    (sum - limit).max(0)
}

#[test]
fn each_status_allows_the_expected_edits() {
    let edits: [Edit; 6] = [
        (Section::Basic, 0, "insured.phone", "13800138000"),
        (Section::Basic, 0, "owner.name", "王小芳"),
        (Section::Beneficiaries, 1, "name", "李强"),
        (Section::Coverage, 2, "sum_insured", "5万"),
        (Section::Coverage, 2, "sum_insured", "15万"),
        (Section::Coverage, 1, "ends_on", ""),
    ];
    for (status, allowed_count) in Status::ALL.into_iter().zip([6, 6, 4, 1, 1, 0, 0, 0]) {
        let policy = build_policy(&[("/status", json!(status))]);
        for (index, edit) in edits.into_iter().enumerate() {
            let is_allowed = list_error_codes(&policy, &[edit]).is_empty();
            assert_eq!(is_allowed, index < allowed_count, "{status:?} {edit:?}");
        }
        assert_eq!(list_error_codes(&policy, &[]), NO_ERRORS);
    }
}

#[test]
fn applies_chinese_rules_only_in_china() {
    let raise_cover: Edit = (Section::Coverage, 1, "sum_insured", "51万");
    let name_friend: Edit = (Section::Beneficiaries, 1, "relation", "friend");
    for jurisdiction in ["CN", "US", "other"] {
        let is_china = jurisdiction == "CN";
        let policy = build_policy(&[
            ("/jurisdiction", json!(jurisdiction)),
            ("/sections/basic/data/owner_relation", json!("employer")),
        ]);
        for (edit, code) in [(raise_cover, "child_cover_limit"), (name_friend, "not_close_relative")] {
            let expected = if is_china { vec![code] } else { Vec::new() };
            assert_eq!(list_error_codes(&policy, &[edit]), expected);
        }
        assert_eq!(
            validate_edits(&policy, &[name_friend], "")
                .summary
                .needs_insured_consent,
            is_china
        );
    }
}

#[test]
fn child_limit_counts_death_cover_in_force_at_the_age_on_the_effective_date() {
    let policy = build_policy(&[]);
    let raise_cover = (Section::Coverage, 1, "sum_insured", "50万");
    let add_accident = (Section::Coverage, 2, "kind", "accident");
    let end_accident = (Section::Coverage, 2, "ends_on", "2026-01-01");
    assert!(validate_edits(&policy, &[raise_cover], "2025-01-01").is_valid());
    assert!(!validate_edits(&policy, &[raise_cover], "2024-12-31").is_valid());
    assert_eq!(
        list_error_codes(&policy, &[raise_cover, add_accident]),
        ["child_cover_limit"]
    );
    assert_eq!(
        list_error_codes(&policy, &[raise_cover, add_accident, end_accident]),
        NO_ERRORS
    );

    let edits_with_age_from_resident_id = [
        raise_cover,
        (Section::Basic, 0, "insured.born_on", ""),
        (Section::Basic, 0, "insured.identity.kind", "resident_id"),
        (Section::Basic, 0, "insured.identity.number", "990100202001010017"),
    ];
    assert_eq!(
        list_error_codes(&policy, &edits_with_age_from_resident_id),
        ["child_cover_limit"]
    );
}

#[test]
fn masked_policy_matches_the_insured_by_name_and_mask() {
    let passport = json!({ "kind": "passport", "number": "E1234567" });
    let policy = build_policy(&[("/sections/basic/data/insured/identity", passport)]).into_masked();
    let list_codes = |name, number| {
        let edits = [
            (Section::Beneficiaries, 1, "name", name),
            (Section::Beneficiaries, 1, "identity.kind", "passport"),
            (Section::Beneficiaries, 1, "identity.number", number),
        ];
        list_error_codes(&policy, &edits)
    };
    assert_eq!(list_codes("李小雨", "E1234567"), ["beneficiary_is_insured"]);
    assert_eq!(list_codes("李小雨", "E7654321"), NO_ERRORS);
    assert_eq!(list_codes("李强", "G9994567"), NO_ERRORS);
}

#[test]
fn accepts_an_existing_invalid_identity_but_not_a_new_one() {
    let invalid_ssn = json!({ "kind": "ssn", "number": "000123456" });
    let policy = build_policy(&[("/sections/basic/data/owner/identity", invalid_ssn)]);
    assert_eq!(
        list_error_codes(&policy, &[(Section::Basic, 0, "owner.born_on", "1980-01-01")]),
        NO_ERRORS
    );
    assert_eq!(
        list_error_codes(&policy, &[(Section::Basic, 0, "owner.identity.number", "666123456")]),
        ["bad_ssn"]
    );
}

#[test]
fn summary_shows_normalized_values() {
    let edits = [
        (Section::Coverage, 1, "sum_insured", "30万"),
        (Section::Coverage, 1, "premium", "２５"),
        (Section::Coverage, 2, "ends_on", "2030-1"),
    ];
    let summary = validate_edits(&build_policy(&[]), &edits, "").summary;
    let mut new_values = Vec::new();
    for difference in &summary.differences {
        let (_before, after) = difference.format_values(Language::English).unwrap();
        new_values.push(after);
    }
    assert_eq!(new_values, ["300,000.00", "25.00", "2030-1"]);
    assert_eq!(summary.premium_difference.to_string(), "15.00");
}

proptest! {
    #![proptest_config(crate::build_seeded_config())]

    #[test]
    fn rejects_a_change_exactly_if_it_increases_the_excess_child_cover(
        [saved_age, new_age] in [3..20_u32, 3..20_u32],
        is_birthday_tomorrow in any::<bool>(),
        [saved_sum, new_sum] in [1..8_i64, 1..8_i64],
    ) {
        let policy = build_policy(&[
            ("/sections/basic/data/insured/born_on", json!(compute_birth_date(saved_age, is_birthday_tomorrow))),
            ("/sections/coverage/data/items/0/sum_insured", json!(format!("{saved_sum}00000.00"))),
        ]);
        let born_on = compute_birth_date(new_age, is_birthday_tomorrow).to_string();
        let sum_insured = format!("{new_sum}0万");
        let edits: [Edit; 2] = [
            (Section::Basic, 0, "insured.born_on", &born_on),
            (Section::Coverage, 1, "sum_insured", &sum_insured),
        ];
        let is_worse = compute_excess_cover(new_age, new_sum) > compute_excess_cover(saved_age, saved_sum);
        let expected = if is_worse { vec!["child_cover_limit"] } else { Vec::new() };
        prop_assert_eq!(list_error_codes(&policy, &edits), expected);
    }

    #[test]
    fn accepts_an_existing_violation_unless_it_worsens(
        [saved_share, new_share] in [1..=100_u32, 1..=100_u32],
        [saved_days, new_days] in [150..220_u32, 150..220_u32],
    ) {
        let policy = build_policy(&[
            ("/sections/beneficiaries/data/entries/0/share", json!(saved_share.to_string())),
            ("/sections/coverage/data/items/1/waiting_days", json!(saved_days)),
        ]);
        let share_codes = list_error_codes(&policy, &[(Section::Beneficiaries, 1, "share", &new_share.to_string())]);
        prop_assert_eq!(share_codes.is_empty(), new_share >= saved_share);
        let days_codes = list_error_codes(&policy, &[(Section::Coverage, 2, "waiting_days", &new_days.to_string())]);
        prop_assert_eq!(days_codes.is_empty(), new_days <= saved_days.max(180));
    }
}
