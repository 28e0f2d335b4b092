//! Compares backdating with a model that enters every operation in date order, from the issue date on.

use std::{cell::RefCell, collections::BTreeMap};

use chrono::{Days, NaiveDate};
use domain::{
    error::ValidationError,
    form::Form,
    policy::{
        ChangeSummary, Policy,
        Section::{self, Basic, Beneficiaries, Coverage},
        Status,
    },
};
use proptest::{collection::vec, prelude::*, sample::select, test_runner::TestRunner};

use super::history::{DatedOperation, FieldEdit, Operation, StoredHistory};
use crate::{
    build_seeded_config,
    fixtures::{TODAY, build_policy},
};

const DATE_COUNT: u64 = 6;
const FIRST_RIDER_ID: u128 = 100;

/// Each field has few values, so that fields are changed back. Some combinations of the values violate a rule.
const FIELD_EDITS: &[FieldEdit] = &[
    (Basic, 0, "owner.phone", "13800138000"),
    (Basic, 0, "owner.phone", ""),
    (Basic, 0, "owner.address", "1 Elm Street"),
    (Basic, 0, "insured.born_on", "2015-01-01"),
    (Basic, 0, "insured.born_on", "2020-01-01"),
    (Beneficiaries, 1, "irrevocable", "true"),
    (Beneficiaries, 1, "irrevocable", "false"),
    (Beneficiaries, 1, "name", "王方"),
    (Beneficiaries, 1, "guardian", "李明"),
    (Coverage, 0, "frequency", "monthly"),
    (Coverage, 1, "sum_insured", "100000"),
    (Coverage, 1, "sum_insured", "400000"),
    (Coverage, 1, "premium", "30"),
    (Coverage, 1, "ends_on", "2044-01-01"),
    (Coverage, 1, "ends_on", "2050-01-01"),
    (Coverage, 2, "ends_on", "2025-12-31"),
    (Coverage, 2, "ends_on", "2049-01-01"),
    (Coverage, 2, "premium", "20"),
];

fn get_date(index: u64) -> NaiveDate {
    TODAY - Days::new(100 * index)
}

fn generate_operations() -> impl Strategy<Value = Vec<DatedOperation>> {
    let statuses = [Status::InForce, Status::Grace, Status::Lapsed];
    let operation = prop_oneof![
        12 => vec(select(FIELD_EDITS), 1..=2).prop_map(Operation::SetFields),
        1 => Just(Operation::AddRider(0)),
        1 => select(statuses.to_vec()).prop_map(Operation::SetStatus),
    ];
    let dated_operation =
        (operation, 0..DATE_COUNT, any::<bool>()).prop_map(|(operation, date_index, has_consent)| DatedOperation {
            operation,
            effective_on: get_date(date_index),
            has_consent,
        });
    vec(dated_operation, 1..14)
}

/// Removes the edits that change nothing in `policy`, and gives a rider `rider_id`. Returns whether a change remains.
fn normalize_operation(dated: &mut DatedOperation, policy: &Policy, rider_id: u128) -> bool {
    let template = dated.clone();
    match &mut dated.operation {
        Operation::SetFields(edits) => {
            edits.dedup_by_key(|(section, row_number, field, _)| (*section, *row_number, *field));
            edits.retain(|edit| {
                let single_edit = DatedOperation {
                    operation: Operation::SetFields(vec![*edit]),
                    ..template.clone()
                };
                let result = single_edit.apply_to_policy(policy);
                result.is_none_or(|(changed, _)| changed.sections != policy.sections)
            });
            !edits.is_empty()
        }
        Operation::AddRider(row_number) => {
            *row_number = rider_id;
            true
        }
        Operation::SetStatus(status) => *status != policy.status,
    }
}

/// Whether the operations set the same field, or one sets the frequency and the other a premium.
fn are_dependent(first: &Operation, second: &Operation) -> bool {
    let list_fields = |operation: &Operation| match operation {
        Operation::SetFields(edits) => edits.iter().map(|edit| (edit.0, edit.1, edit.2)).collect(),
        Operation::AddRider(row_number) => vec![(Coverage, *row_number, "premium")],
        Operation::SetStatus(_) => vec![(Basic, 0, "status")],
    };
    list_fields(first).iter().any(|field| {
        list_fields(second).iter().any(|other| {
            field == other || matches!((field.2, other.2), ("frequency", "premium") | ("premium", "frequency"))
        })
    })
}

/// Returns the policy and the summary after each of `operations`, or `None` if one violates a rule.
fn enter_in_order(operations: &[DatedOperation]) -> Option<Vec<(Policy, ChangeSummary)>> {
    let mut policy = build_policy(&[]);
    let mut steps = Vec::new();
    for operation in operations {
        let step = operation.apply_to_policy(&policy)?;
        policy = step.0.clone();
        steps.push(step);
    }
    Some(steps)
}

/// Rows keep the order in which they were saved, so they are compared by id.
fn to_comparable_state(policy: &Policy) -> (Status, [Form; Section::COUNT]) {
    let forms = Section::ALL.map(|section| {
        let mut form = policy.sections.to_form(section);
        form.rows.sort_by_key(|row| row.id);
        form
    });
    (policy.status, forms)
}

/// Enters `operations` in their order, compares each result with the model's, and returns the name of each outcome.
fn check_operations(operations: Vec<DatedOperation>) -> Vec<&'static str> {
    let mut history = StoredHistory::new(build_policy(&[]));
    let mut accepted: Vec<DatedOperation> = Vec::new();
    let mut outcomes = Vec::new();
    for (rider_id, mut dated) in (FIRST_RIDER_ID..).zip(operations) {
        if !normalize_operation(&mut dated, &history.current, rider_id)
            || dated.apply_to_policy(&history.current).is_none()
        {
            continue;
        }
        let index = accepted.partition_point(|earlier| earlier.effective_on <= dated.effective_on);
        let is_dependent = |later: &DatedOperation| are_dependent(&dated.operation, &later.operation);
        let has_dependent_operation = accepted[index..].iter().any(is_dependent);
        let mut in_date_order = accepted.clone();
        in_date_order.insert(index, dated.clone());
        let expected_steps = enter_in_order(&in_date_order).filter(|_| !has_dependent_operation);

        let result = history.enter_operation(&dated);
        assert_eq!(result.is_ok(), expected_steps.is_some(), "{dated:?}: {result:?}");
        outcomes.push(match &result {
            Ok(_) if index == accepted.len() => "appended",
            Ok(_) => "inserted",
            Err(ValidationError::BackdatedFieldsChanged { .. }) => "same fields",
            Err(ValidationError::BackdatedChangeInvalid { .. }) => "invalid on its date",
            Err(ValidationError::LaterEndorsementInvalid { .. }) => "invalid on a later date",
            Err(_) => "later status",
        });
        let (Ok(summary), Some(steps)) = (result, expected_steps) else {
            continue;
        };
        accepted = in_date_order;
        let (_, expected_summary) = &steps[index];
        assert_eq!(summary.premium, expected_summary.premium);
        assert_eq!(summary.needs_consent_of, expected_summary.needs_consent_of);
        assert_same_states(&history, &accepted, &steps);
    }
    outcomes
}

fn assert_same_states(history: &StoredHistory, accepted: &[DatedOperation], steps: &[(Policy, ChangeSummary)]) {
    let issued = build_policy(&[]);
    for date in (0..=DATE_COUNT).map(get_date) {
        let step_count = accepted.partition_point(|operation| operation.effective_on <= date);
        let expected = steps[..step_count].last().map_or(&issued, |(policy, _)| policy);
        let actual = history.get_policy_on(date);
        assert_eq!(to_comparable_state(&actual), to_comparable_state(expected), "{date}");
    }
    assert_eq!(history.get_policy_on(TODAY).sections, history.current.sections);
}

#[test]
fn backdating_equals_entry_in_date_order() {
    let outcome_counts = RefCell::new(BTreeMap::new());
    let mut runner = TestRunner::new(ProptestConfig {
        cases: 150,
        ..build_seeded_config()
    });
    let result = runner.run(&generate_operations(), |operations| {
        for outcome in check_operations(operations) {
            *outcome_counts.borrow_mut().entry(outcome).or_insert(0) += 1;
        }
        Ok(())
    });
    result.unwrap();
    let outcome_counts = outcome_counts.into_inner();
    assert_eq!(outcome_counts.len(), 6, "an outcome never occurred: {outcome_counts:?}");
}
