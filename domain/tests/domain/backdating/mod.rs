//! Changes that are inserted into a policy's history at a past date.

mod date_order;
mod history;

use domain::{
    error::ValidationError,
    i18n::Language,
    policy::{
        ChangeSummary,
        Section::{Basic, Beneficiaries, Coverage},
    },
};

use self::history::{DatedOperation, FieldEdit, Operation, StoredHistory};
use crate::fixtures::build_policy;

fn enter_edits(history: &mut StoredHistory, date: &str, edits: &[FieldEdit]) -> Result<ChangeSummary, ValidationError> {
    history.enter_operation(&DatedOperation {
        operation: Operation::SetFields(edits.to_vec()),
        effective_on: date.parse().unwrap(),
        has_consent: false,
    })
}

#[test]
fn names_the_last_endorsement_that_changed_the_field() {
    let mut history = StoredHistory::new(build_policy(&[]));
    enter_edits(&mut history, "2026-02-01", &[(Basic, 0, "owner.address", "Elm")]).unwrap();
    enter_edits(&mut history, "2026-03-01", &[(Basic, 0, "owner.address", "")]).unwrap();
    enter_edits(&mut history, "2026-04-01", &[(Basic, 0, "owner.occupation", "Nurse")]).unwrap();

    let edit = [(Basic, 0, "owner.address", "Oak")];
    let error = enter_edits(&mut history, "2026-01-01", &edit).unwrap_err();
    assert_eq!(error.code(), "effective_too_early");
    let date = "2026-03-01".parse().unwrap();
    assert_eq!(error, ValidationError::BackdatedFieldsChanged { number: 2, date });
    enter_edits(&mut history, "2026-03-01", &edit).unwrap();
}

#[test]
fn rejects_an_edit_of_a_party_who_was_replaced_and_restored() {
    let mut history = StoredHistory::new(build_policy(&[]));
    enter_edits(&mut history, "2026-02-01", &[(Basic, 0, "owner.name", "赵强")]).unwrap();
    enter_edits(&mut history, "2026-03-01", &[(Basic, 0, "owner.name", "王芳")]).unwrap();

    let error = enter_edits(&mut history, "2026-01-01", &[(Basic, 0, "owner.address", "Elm")]).unwrap_err();
    assert!(
        matches!(error, ValidationError::BackdatedFieldsChanged { number: 2, .. }),
        "{error:?}"
    );
    enter_edits(&mut history, "2026-01-01", &[(Basic, 0, "insured.address", "Elm")]).unwrap();
}

#[test]
fn rejects_an_edit_of_a_row_that_was_added_later() {
    let mut history = StoredHistory::new(build_policy(&[]));
    let addition = DatedOperation {
        operation: Operation::AddRider(3),
        effective_on: "2026-02-01".parse().unwrap(),
        has_consent: false,
    };
    history.enter_operation(&addition).unwrap();

    let error = enter_edits(&mut history, "2026-01-01", &[(Coverage, 3, "waiting_days", "30")]).unwrap_err();
    assert!(
        matches!(error, ValidationError::BackdatedFieldsChanged { number: 1, .. }),
        "{error:?}"
    );
}

#[test]
fn rejects_a_change_after_which_a_later_endorsement_lacks_a_consent() {
    let mut history = StoredHistory::new(build_policy(&[]));
    enter_edits(&mut history, "2026-02-01", &[(Beneficiaries, 1, "name", "王方")]).unwrap();

    let error = enter_edits(&mut history, "2026-01-01", &[(Beneficiaries, 1, "irrevocable", "true")]).unwrap_err();
    let message = error.format_message(Language::English);
    assert!(
        message.contains("endorsement no. 1") && message.contains("王芳 is an irrevocable beneficiary"),
        "{message}"
    );
}
