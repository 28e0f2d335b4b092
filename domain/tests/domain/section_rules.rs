//! The rules within each section.

use chrono::DateTime;
use domain::policy::{Jurisdiction, ParsedSection, Section, SectionData};
use proptest::prelude::*;
use serde_json::{Value, json};
use uuid::Uuid;

use crate::fixtures::{NO_ERRORS, build_context};

/// Validates `data` as the replacement of `saved`. A row's id is its position, so it is the same in both.
fn validate_json(
    section: Section,
    data: &Value,
    saved: Option<&SectionData>,
    jurisdiction: Jurisdiction,
) -> ParsedSection {
    let mut row_ids = (1..).map(Uuid::from_u128);
    let form = section
        .get_schema()
        .parse_json(data, &mut || row_ids.next().unwrap())
        .unwrap();
    section.validate_form(&form, saved, &[], build_context(jurisdiction))
}

/// Returns the error codes of `data` as the replacement of `saved`, in China.
fn list_error_codes(section: Section, data: Value, saved: Option<Value>) -> Vec<&'static str> {
    let saved = saved.map(|saved| validate_json(section, &saved, None, Jurisdiction::China).data);
    let parsed = validate_json(section, &data, saved.as_ref(), Jurisdiction::China);
    parsed
        .violations
        .iter()
        .map(|violation| violation.error.code())
        .collect()
}

fn extend_object(mut object: Value, members: Value) -> Value {
    let members = members.as_object().unwrap().clone();
    object.as_object_mut().unwrap().extend(members);
    object
}

fn build_entry(rank: u32, name: &str, share: &str) -> Value {
    json!({ "rank": rank, "kind": "person", "name": name, "relation": "child", "share": share })
}

fn build_beneficiaries(entries: &[Value]) -> Value {
    json!({ "designation": "named", "entries": entries })
}

fn build_item(role: &str, starts_on: &str, ends_on: &str) -> Value {
    json!({
        "role": role, "kind": "medical", "plan": "Plan", "sum_insured": "1", "premium": "1",
        "starts_on": starts_on, "ends_on": ends_on,
    })
}

fn build_coverage(items: &[Value]) -> Value {
    json!({ "frequency": "annual", "items": items })
}

#[test]
fn validates_parties_and_rejects_inapplicable_fields() {
    let person = json!({ "kind": "person", "name": "王芳" });
    let list_codes = |owner_fields: Value, section_fields: Value| {
        let basic = json!({ "owner": extend_object(person.clone(), owner_fields), "owner_relation": "self" });
        list_error_codes(Section::Basic, extend_object(basic, section_fields), None)
    };

    assert_eq!(list_codes(json!({}), json!({ "insured": person })), NO_ERRORS);
    assert_eq!(
        list_codes(json!({}), json!({ "insured": { "name": "李强" } })),
        ["not_applicable"]
    );
    assert_eq!(
        list_codes(json!({}), json!({ "owner_relation": "parent" })),
        ["required", "required"]
    );
    assert_eq!(
        list_codes(json!({ "kind": "organisation", "sex": "male" }), json!({})),
        ["not_applicable"]
    );
    assert_eq!(
        list_codes(json!({ "born_on": "2026-06-02" }), json!({})),
        ["future_date"]
    );
    assert_eq!(
        list_codes(json!({ "identity": { "number": "E123" } }), json!({})),
        ["required"]
    );
    assert_eq!(
        list_codes(json!({ "phone": "call me", "email": "a@b" }), json!({})),
        ["bad_phone", "bad_email"]
    );
}

#[test]
fn requires_complete_ranks_and_distinct_beneficiaries() {
    let list_codes = |entries: &[Value]| list_error_codes(Section::Beneficiaries, build_beneficiaries(entries), None);
    let add_birth_date = |entry: Value, date: &str| extend_object(entry, json!({ "born_on": date }));
    let add_passport =
        |entry: Value| extend_object(entry, json!({ "identity": { "kind": "passport", "number": "E123" } }));

    assert_eq!(
        list_codes(&[
            build_entry(1, "A", "1/3"),
            build_entry(2, "B", "100"),
            build_entry(1, "C", "2/3")
        ]),
        NO_ERRORS
    );
    assert_eq!(list_codes(&[]), ["no_beneficiary"]);
    assert_eq!(
        list_codes(&[build_entry(1, "A", "50"), build_entry(2, "B", "50")]),
        ["shares_unallocated"; 2]
    );
    assert_eq!(
        list_codes(&[build_entry(1, "A", "50"), build_entry(1, "B", "51")]),
        ["shares_exceeded"]
    );
    assert_eq!(
        list_codes(&[build_entry(1, "A", "100"), build_entry(3, "B", "100")]),
        ["rank_gap"]
    );
    assert_eq!(
        list_codes(&[build_entry(1, "A", "100"), build_entry(0, "B", "100")]),
        ["bad_rank"]
    );
    assert_eq!(
        list_codes(&[build_entry(1, "Ann Lee", "100"), build_entry(2, "ANN  LEE", "100")]),
        ["duplicate_beneficiary"]
    );
    assert_eq!(
        list_codes(&[
            add_passport(build_entry(1, "A", "50")),
            add_passport(build_entry(1, "B", "50"))
        ]),
        ["duplicate_beneficiary"]
    );
    assert_eq!(
        list_codes(&[
            add_birth_date(build_entry(1, "A", "50"), "1950-01-01"),
            add_birth_date(build_entry(1, "A", "50"), "1980-01-01")
        ]),
        NO_ERRORS
    );
    assert_eq!(
        list_codes(&[extend_object(build_entry(1, "A", "100"), json!({ "relation": "self" }))]),
        ["insured_is_beneficiary"]
    );
    let legal_heirs = json!({ "designation": "legal_heirs", "entries": [build_entry(1, "A", "100")] });
    assert_eq!(
        list_error_codes(Section::Beneficiaries, legal_heirs, None),
        ["not_applicable"]
    );
}

#[test]
fn requires_consent_to_disadvantage_an_irrevocable_beneficiary() {
    let build_irrevocable =
        |rank, name, share| extend_object(build_entry(rank, name, share), json!({ "irrevocable": true }));
    let saved = build_beneficiaries(&[build_irrevocable(1, "A", "50"), build_entry(1, "B", "50")]);
    let list_codes = |proposed: Value| list_error_codes(Section::Beneficiaries, proposed, Some(saved.clone()));

    assert_eq!(
        list_codes(build_beneficiaries(&[build_irrevocable(1, "A", "100")])),
        NO_ERRORS
    );
    for proposed in [
        build_beneficiaries(&[build_irrevocable(1, "A", "49"), build_entry(1, "B", "51")]),
        build_beneficiaries(&[build_irrevocable(2, "A", "100"), build_entry(1, "B", "100")]),
        build_beneficiaries(&[build_irrevocable(1, "Z", "50"), build_entry(1, "B", "50")]),
        build_beneficiaries(&[build_entry(1, "A", "50"), build_entry(1, "B", "50")]),
        json!({ "designation": "estate" }),
    ] {
        assert_eq!(list_codes(proposed), ["beneficiary_consent_needed"]);
    }
}

#[test]
fn requires_one_base_item_with_riders_within_its_dates() {
    let base = build_item("base", "2020-01-01", "2040-01-01");
    let rider = build_item("rider", "2020-01-01", "2040-01-01");
    let list_codes = |item: Value| list_error_codes(Section::Coverage, build_coverage(&[base.clone(), item]), None);

    assert_eq!(list_codes(rider.clone()), NO_ERRORS);
    assert_eq!(list_codes(base.clone()), ["one_base_needed"]);
    assert_eq!(
        list_codes(build_item("rider", "2019-12-31", "")),
        ["rider_outside_base"; 2]
    );
    assert_eq!(
        list_codes(build_item("rider", "2030-01-01", "2029-12-31")),
        ["ends_before_start"]
    );
    assert_eq!(
        list_codes(extend_object(rider.clone(), json!({ "sum_insured": "0" }))),
        ["zero_amount"]
    );

    let long_wait = build_coverage(&[extend_object(base.clone(), json!({ "waiting_days": 181 }))]);
    assert_eq!(
        validate_json(Section::Coverage, &long_wait, None, Jurisdiction::UnitedStates).violations,
        []
    );
    assert_eq!(
        list_error_codes(Section::Coverage, long_wait, None),
        ["waiting_too_long"]
    );

    let without_rider = build_coverage(std::slice::from_ref(&base));
    let with_rider = build_coverage(&[base, rider]);
    assert_eq!(
        list_error_codes(Section::Coverage, without_rider, Some(with_rider)),
        ["rider_removed"]
    );
}

#[test]
fn existing_violation_does_not_block_an_unrelated_change() {
    let list_codes = |name: &str, share: &str| {
        let saved = build_beneficiaries(&[build_entry(1, "A", "90")]);
        let proposed = build_beneficiaries(&[build_entry(1, name, share)]);
        list_error_codes(Section::Beneficiaries, proposed, Some(saved))
    };

    assert_eq!(list_codes("Renamed", "90"), NO_ERRORS);
    assert_eq!(list_codes("A", "80"), ["shares_unallocated"]);
}

#[test]
fn date_in_the_united_states_follows_daylight_saving() {
    let get_date = |instant: &str| Jurisdiction::UnitedStates.get_today(DateTime::parse_from_rfc3339(instant).unwrap());
    assert_eq!(get_date("2027-07-01T07:30:00Z").to_string(), "2027-07-01");
    assert_eq!(get_date("2027-01-01T07:30:00Z").to_string(), "2026-12-31");
    assert_eq!(get_date("2090-07-01T07:30:00Z").to_string(), "2090-07-01");
}

proptest! {
    #![proptest_config(crate::build_seeded_config())]

    #[test]
    fn accepts_beneficiaries_exactly_if_every_rank_totals_100_percent(
        rows in prop::collection::vec((1..4_u32, 1..5_u32), 1..7),
    ) {
        let mut entries = Vec::new();
        let mut quarters_by_rank = [0; 4];
        for (index, &(rank, quarters)) in rows.iter().enumerate() {
            entries.push(build_entry(rank, &index.to_string(), &format!("{quarters}/4")));
            quarters_by_rank[rank as usize] += quarters;
        }
        let last_rank = rows.iter().map(|(rank, _)| *rank as usize).max().unwrap();
        let expected = quarters_by_rank[1..=last_rank].iter().all(|quarters| *quarters == 4);
        let codes = list_error_codes(Section::Beneficiaries, build_beneficiaries(&entries), None);
        prop_assert_eq!(codes.is_empty(), expected);
    }

    #[test]
    fn stored_data_round_trips_through_an_editable_form(
        plan in "[^\\pC\\pZ]{1,20}",
        cents in 1..10_000_000_000_u64,
        waiting_days in prop::option::of(0..180_u32),
    ) {
        let amount = format!("{}.{:02}", cents / 100, cents % 100);
        let fields = json!({ "plan": plan, "sum_insured": amount, "waiting_days": waiting_days });
        let data = build_coverage(&[extend_object(build_item("base", "2020-01-01", ""), fields)]);
        let stored = validate_json(Section::Coverage, &data, None, Jurisdiction::China).data;

        let schema = Section::Coverage.get_schema();
        let submitted = schema.to_applicable_json(&schema.parse_editable_form(&json!(stored)).unwrap());
        let expected = ParsedSection { data: stored, violations: Vec::new() };
        prop_assert_eq!(validate_json(Section::Coverage, &submitted, None, Jurisdiction::China), expected);
    }
}
