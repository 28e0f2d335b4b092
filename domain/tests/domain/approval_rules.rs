//! The types of a change, the approval rules, and the overlap of two changes.

use domain::{
    form::{FieldLevel, FieldPath, Form, Row},
    policy::{
        ApprovalRequirement, ApprovalRules, ChangeProfile, ChangeType, CoverageThreshold, EndorsementDetails, Policy,
        Section, list_changed_fields,
    },
    values::Money,
};
use enum_map::EnumMap;
use proptest::{collection::vec, prelude::*, sample::subsequence};
use serde_json::json;
use uuid::Uuid;

use crate::{
    build_seeded_config,
    fixtures::{build_context, build_policy},
};

/// A section, a row id or 0 for the form level, a field, and its new text.
type Edit<'a> = (Section, u128, &'a str, &'a str);

/// Edits of the fixture's policy, no two of which have the same field, and the type that each has alone.
const TYPED_EDITS: [(Edit<'static>, ChangeType); 9] = {
    use ChangeType::{BeneficiaryChange, ContactChange, CoverageChange, PersonalDetailsChange};
    use Section::{Basic, Beneficiaries, Coverage};
    [
        ((Basic, 0, "owner.phone", "13800138000"), ContactChange),
        ((Basic, 0, "insured.email", "li@example.com"), ContactChange),
        ((Basic, 0, "owner.address", "西湖区文三路 1 号"), ContactChange),
        ((Basic, 0, "insured.name", "李晓雨"), PersonalDetailsChange),
        ((Basic, 0, "owner.occupation", "教师"), PersonalDetailsChange),
        ((Basic, 0, "owner_relation", "child"), PersonalDetailsChange),
        ((Beneficiaries, 1, "irrevocable", "true"), BeneficiaryChange),
        ((Coverage, 0, "frequency", "monthly"), CoverageChange),
        ((Coverage, 2, "waiting_days", "30"), CoverageChange),
    ]
};

fn classify_edits(policy: &Policy, edits: &[Edit], is_reversal: bool) -> ChangeProfile {
    let mut forms = EnumMap::from_fn(|section| policy.sections.to_form(section));
    for &(section, row_number, field, text) in edits {
        let row_id = (row_number > 0).then(|| Uuid::from_u128(row_number));
        forms[section].set_text(&FieldPath::new(row_id, field), text);
    }
    let forms: Vec<(Section, Form)> = forms.into_iter().collect();
    let context = build_context(policy.jurisdiction);
    let result = policy.validate_change(&forms, &EndorsementDetails::default(), context);
    ChangeProfile::from_sections(policy, &result, is_reversal)
}

fn generate_change_types() -> impl Strategy<Value = Vec<ChangeType>> {
    subsequence(ChangeType::ALL.to_vec(), 0..=ChangeType::ALL.len())
}

/// Returns edits of a coverage: the index of a row, the index of a field, and a value. The value 0 removes the row.
fn generate_coverage_edits() -> impl Strategy<Value = Vec<(usize, usize, u8)>> {
    vec((0..2_usize, 0..9_usize, 0..4_u8), 0..4)
}

fn apply_coverage_edits(base: &Form, edits: &[(usize, usize, u8)]) -> Form {
    let fields = Section::Coverage.get_schema().get_fields(FieldLevel::Row);
    let mut form = base.clone();
    for &(row_index, field_index, value) in edits {
        let row_id = base.rows[row_index].id;
        if value == 0 {
            form.rows.retain(|row| row.id != row_id);
        } else {
            let path = FieldPath::new(Some(row_id), fields[field_index].name);
            form.set_text(&path, &value.to_string());
        }
    }
    form
}

proptest! {
    #![proptest_config(build_seeded_config())]

    #[test]
    fn a_change_has_the_type_of_each_of_its_edits(
        typed_edits in subsequence(TYPED_EDITS.to_vec(), 0..=TYPED_EDITS.len()),
        is_reversal: bool,
    ) {
        let (edits, mut expected): (Vec<Edit>, Vec<ChangeType>) = typed_edits.into_iter().unzip();
        if is_reversal && !edits.is_empty() {
            expected.push(ChangeType::Reversal);
        }
        expected.dedup();
        prop_assert_eq!(classify_edits(&build_policy(&[]), &edits, is_reversal).change_types, expected);
    }

    #[test]
    fn rules_hold_a_change_if_they_name_any_of_its_types(
        change_types in generate_change_types(),
        attachment_required in generate_change_types(),
        types_of_change in generate_change_types(),
    ) {
        let has_type_in = |list: &[ChangeType]| types_of_change.iter().any(|change_type| list.contains(change_type));
        let expected = ApprovalRequirement {
            needs_approval: has_type_in(&change_types) || has_type_in(&attachment_required),
            needs_attachment: has_type_in(&attachment_required),
        };
        let rules = ApprovalRules { change_types, attachment_required, ..ApprovalRules::default() };
        let profile = ChangeProfile { change_types: types_of_change, max_face_amount: None };
        prop_assert_eq!(rules.find_requirement(&profile), expected);
        prop_assert_eq!(rules.normalize_rules().unwrap().find_requirement(&profile), expected);
    }

    #[test]
    fn a_threshold_exempts_only_coverage_that_stays_within_it(
        (before, after, limit) in (1..6_i64, 6..12_i64, 1..14_i64),
        is_decrease: bool,
        is_same_currency: bool,
        changes_phone: bool,
    ) {
        let (before, after) = if is_decrease { (after, before) } else { (before, after) };
        let policy = build_policy(&[
            ("/sections/coverage/data/items/0/sum_insured", json!(format!("{before}.00"))),
            ("/sections/coverage/data/items/1/sum_insured", json!("1.00")),
        ]);
        let after_text = after.to_string();
        let mut edits = vec![(Section::Coverage, 1, "sum_insured", after_text.as_str())];
        if changes_phone {
            edits.push(TYPED_EDITS[0].0);
        }
        let currency = serde_json::from_value(json!(if is_same_currency { "CNY" } else { "USD" })).unwrap();
        let rules = ApprovalRules {
            change_types: ChangeType::ALL.to_vec(),
            thresholds: vec![CoverageThreshold { currency, face_amount: Money::from_major_units(limit).to_string() }],
            ..ApprovalRules::default()
        };

        // The rider adds 1 to each total.
        let is_exempt = is_same_currency && before.max(after) < limit && !changes_phone;
        let requirement = rules.find_requirement(&classify_edits(&policy, &edits, false));
        prop_assert_eq!(requirement.needs_approval, !is_exempt);
    }

    #[test]
    fn changes_that_conflict_in_a_merge_overlap(
        first_edits in generate_coverage_edits(),
        second_edits in generate_coverage_edits(),
    ) {
        let base = build_policy(&[]).sections.to_form(Section::Coverage);
        let first = apply_coverage_edits(&base, &first_edits);
        let second = apply_coverage_edits(&base, &second_edits);
        let first_fields = list_changed_fields(Section::Coverage, &base, &first);
        let second_fields = list_changed_fields(Section::Coverage, &base, &second);
        prop_assert_eq!(first_fields.is_empty(), first == base);

        if !first_fields.iter().any(|field| second_fields.contains(field)) {
            // Each change then has the same fields after the other as it has alone.
            let merged = Section::Coverage.merge_forms(&base, &first, &second, &[]);
            prop_assert_eq!(merged.conflicts, []);
            prop_assert_eq!(list_changed_fields(Section::Coverage, &first, &merged.form), second_fields);
        }
    }
}

#[test]
fn a_new_owner_is_an_owner_change_and_a_correction_is_not() {
    let owner = json!({ "kind": "person", "name": "王芳", "born_on": "1985-06-01" });
    let policy = build_policy(&[("/sections/basic/data/owner", owner)]);
    let name_edit = (Section::Basic, 0, "owner.name", "王方");
    let birth_date_edit = (Section::Basic, 0, "owner.born_on", "1979-01-01");
    assert_eq!(
        classify_edits(&policy, &[name_edit], false).change_types,
        [ChangeType::PersonalDetailsChange]
    );
    assert_eq!(
        classify_edits(&policy, &[name_edit, birth_date_edit], false).change_types,
        [ChangeType::PersonalDetailsChange, ChangeType::OwnerChange]
    );
}

#[test]
fn recommended_rules_hold_everything_but_contact_changes() {
    for change_type in ChangeType::ALL {
        let profile = ChangeProfile {
            change_types: vec![change_type],
            max_face_amount: None,
        };
        let requirement = ApprovalRules::recommended().find_requirement(&profile);
        assert_eq!(requirement.needs_approval, change_type != ChangeType::ContactChange);
    }
}

#[test]
fn field_names_keep_their_stored_spelling() {
    let before = build_policy(&[]).sections.to_form(Section::Coverage);
    let mut after = before.clone();
    after.values.set_text("frequency", "monthly");
    after.rows[0].values.set_text("premium", "1.00");
    after.rows.reverse();
    after.rows.push(Row::new(Uuid::from_u128(3), &[("plan", "Term 20")]));
    assert_eq!(
        list_changed_fields(Section::Coverage, &before, &after),
        [
            "coverage/frequency",
            "coverage/00000000-0000-0000-0000-000000000001/premium",
            "coverage/added/term20",
            "coverage/order",
        ]
    );
}
