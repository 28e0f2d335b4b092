//! Scheduling, the start of a day in each jurisdiction, and the intake.

use chrono::{Days, FixedOffset, NaiveDate};
use domain::{
    form::{FieldPath, Violation},
    policy::{EndorsementDetails, Intake, Jurisdiction, Policy, Section, ValidationContext, ValidationResult},
};
use serde_json::json;
use uuid::Uuid;

use crate::fixtures::{TODAY, build_context, build_policy};

/// Validates a new face amount of 400,000, which is over the limit for a child under 10.
fn validate_increase(policy: &Policy, details: &EndorsementDetails, context: ValidationContext) -> ValidationResult {
    let mut form = policy.sections.to_form(Section::Coverage);
    form.set_text(&FieldPath::new(Some(Uuid::from_u128(1)), "sum_insured"), "400000");
    policy.validate_change(&[(Section::Coverage, form)], details, context)
}

fn build_scheduled_details(effective_on: &str) -> EndorsementDetails {
    EndorsementDetails {
        effective_on: effective_on.to_owned(),
        schedule: true,
        ..EndorsementDetails::default()
    }
}

fn format_violations(violations: &[Violation]) -> Vec<String> {
    let format_violation = |violation: &Violation| format!("{} {}", violation.path.field, violation.error.code());
    violations.iter().map(format_violation).collect()
}

#[test]
fn schedules_only_a_future_date_within_a_year() {
    let policy = build_policy(&[]);
    let context = build_context(Jurisdiction::China);
    for (date, is_scheduled, is_valid) in [
        ("", false, true),
        ("2026-05-01", false, true),
        ("2026-06-01", false, true),
        ("2026年6月2日", true, true),
        ("2027-06-01", true, true),
        ("2027-06-02", true, false),
        ("2072-06-01", true, false),
    ] {
        let result = validate_increase(&policy, &build_scheduled_details(date), context);
        assert_eq!(
            (result.is_scheduled, result.is_valid()),
            (is_scheduled, is_valid),
            "{date}"
        );
        assert_eq!(result.has_explicit_date, !date.is_empty());
    }

    let details = EndorsementDetails {
        schedule: false,
        ..build_scheduled_details("2026-06-02")
    };
    let result = validate_increase(&policy, &details, context);
    assert_eq!(format_violations(&result.violations), ["effective_on future_date"]);
}

#[test]
fn validates_a_scheduled_change_as_of_its_date() {
    let policy = build_policy(&[("/sections/basic/data/insured/born_on", json!("2016-09-01"))]);
    let context = build_context(Jurisdiction::China);
    assert!(!validate_increase(&policy, &build_scheduled_details("2026-08-31"), context).is_valid());
    assert!(validate_increase(&policy, &build_scheduled_details("2026-09-01"), context).is_valid());
}

#[test]
fn schedules_the_authors_tomorrow_but_not_a_future_issue_date() {
    let context = ValidationContext {
        latest_date: TODAY + Days::new(1),
        ..build_context(Jurisdiction::Other)
    };
    assert!(validate_increase(&build_policy(&[]), &build_scheduled_details("2026-06-02"), context).is_scheduled);

    let policy = build_policy(&[("/issued_on", json!("2072-01-01"))]);
    let result = validate_increase(&policy, &build_scheduled_details("2072-01-01"), context);
    assert!(result.is_valid() && !result.is_scheduled);
}

#[test]
fn starts_each_day_in_the_jurisdictions_time_zone() {
    let author_offset = FixedOffset::east_opt(2 * 3600).unwrap();
    let first_date = NaiveDate::from_ymd_opt(2027, 1, 1).unwrap();
    for jurisdiction in Jurisdiction::ALL {
        for date in first_date.iter_days().take(365) {
            let start = jurisdiction
                .get_start_of_day(date, author_offset)
                .with_timezone(&author_offset);
            assert_eq!(jurisdiction.get_today(start), date);
            let previous_second = start - chrono::TimeDelta::seconds(1);
            assert_eq!(jurisdiction.get_today(previous_second), date - Days::new(1));
        }
    }
}

#[test]
fn normalizes_an_intake() {
    let intake = Intake {
        applicant: " 王芳 ".to_owned(),
        channel: "In person".to_owned(),
        verification: "signature".to_owned(),
        signed_on: "2026年5月28日".to_owned(),
        received_on: "28 May 2026".to_owned(),
    };
    let (normalized, violations) = intake.validate(build_context(Jurisdiction::China));
    assert_eq!(violations, []);
    let expected = json!({
        "applicant": "王芳", "channel": "in_person", "verification": "signature",
        "signed_on": "2026-05-28", "received_on": "2026-05-28",
    });
    assert_eq!(json!(normalized), expected);
}

#[test]
fn rejects_each_invalid_field_of_an_intake() {
    for (intake, expected) in [
        (json!({ "applicant": "x".repeat(501) }), "intake.applicant too_long"),
        (json!({ "channel": "pigeon" }), "intake.channel unknown_choice"),
        (json!({ "verification": "voice" }), "intake.verification unknown_choice"),
        (json!({ "signed_on": "3/4/2026" }), "intake.signed_on ambiguous_date"),
        (json!({ "signed_on": "2026-06-02" }), "intake.signed_on future_date"),
        (json!({ "received_on": "2072-01-01" }), "intake.received_on future_date"),
        (
            json!({ "signed_on": "2026-05-02", "received_on": "2026-05-01" }),
            "intake.signed_on signed_after_receipt",
        ),
    ] {
        let details = EndorsementDetails {
            intake: serde_json::from_value(intake).unwrap(),
            ..EndorsementDetails::default()
        };
        let result = validate_increase(&build_policy(&[]), &details, build_context(Jurisdiction::China));
        assert_eq!(format_violations(&result.violations), [expected]);
    }
}
