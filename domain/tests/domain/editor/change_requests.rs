//! Saves that are held for approval, and drafts that key or revise a change request.

use chrono::NaiveDate;
use domain::{
    api::{ErrorCode, OpenRequest, PolicyState, RequestState},
    editor::{Event, ExpectedOutcome, HeldRequest, Input, LockIntent, LockState, RequestLink, SaveNotice},
    i18n::Language,
    policy::{
        ApprovalRequirement, EndorsementDetails, Intake,
        Section::{self, Basic, Coverage},
    },
};
use serde_json::json;
use uuid::Uuid;

use super::{policy_page::PolicyPage, server_model::build_held_request};

const REQUEST_ID: Uuid = Uuid::max();

fn build_open_request(state: RequestState, sections: &[Section]) -> OpenRequest {
    OpenRequest {
        id: REQUEST_ID,
        number: 1,
        state,
        revision: 1,
        sections: sections.to_vec(),
        differences: Vec::new(),
        fields: Vec::new(),
        status: None,
        effective_on: None,
        author: None,
    }
}

fn build_link_event(state: RequestState, sections: &[Section]) -> Event {
    Event::LinkRequest(RequestLink::from_request(&build_open_request(state, sections)).unwrap())
}

fn build_state_event(request_states: &[RequestState]) -> Event {
    let requests = request_states.iter().map(|state| build_open_request(*state, &[Basic]));
    Event::State(PolicyState {
        requests: requests.collect(),
        ..PolicyState::default()
    })
}

fn build_page_with_approval() -> PolicyPage {
    let mut page = PolicyPage::default();
    page.needs_approval = true;
    page
}

#[test]
fn held_save_closes_every_section_and_sends_the_schedule_and_the_intake() {
    let mut page = build_page_with_approval();
    page.edit_together(&[Basic, Coverage]);
    let intake = Intake {
        applicant: "Nora Lindqvist".to_owned(),
        ..Intake::default()
    };
    page.run_event(Event::Input(Coverage, Input::Intake(intake.clone())));
    page.run_event(Event::Input(Coverage, Input::EffectiveOn("2027-03-01".to_owned())));
    page.run_event(Event::Save(Basic));

    assert!(page.held_saves[0].schedule);
    assert_eq!(page.held_saves[0].intake, intake);
    for section in [Basic, Coverage] {
        assert_eq!(page.get_state(section).lock_state, LockState::None);
        assert_eq!(page.get_state(section).draft, None);
        let expected = SaveNotice::Held(build_held_request(REQUEST_ID));
        assert_eq!(page.editor.get_save_notice(section), Some(expected));
    }
}

#[test]
fn input_during_a_held_save_retains_all_its_drafts_without_the_request_id() {
    let mut page = build_page_with_approval();
    page.run_event(build_link_event(RequestState::Received, &[]));
    page.edit_together(&[Basic, Coverage]);
    page.send_event(Event::Save(Basic));
    let edit = page.build_edit(Basic);
    page.run_event(edit);

    assert_eq!(page.editor.list_save_group(Basic), [Basic, Coverage]);
    assert_eq!(page.editor.collect_details(Basic).request, None);
    for section in [Basic, Coverage] {
        assert!(page.get_state(section).get_lock_id().is_some());
        let expected = SaveNotice::EarlierSaveHeld(build_held_request(REQUEST_ID));
        assert_eq!(page.editor.get_save_notice(section), Some(expected));
    }
    page.open_on_other_computer();
    assert!(page.get_state(Basic).draft.is_some() && page.get_state(Coverage).draft.is_some());
}

#[test]
fn held_notice_survives_an_older_update_and_ends_when_the_request_is_decided() {
    let mut page = build_page_with_approval();
    page.edit_together(&[Basic]);
    page.run_event(Event::Save(Basic));
    page.run_event(build_state_event(&[]));
    page.run_event(build_state_event(&[RequestState::PendingApproval]));
    assert!(page.editor.get_save_notice(Basic).is_some());

    page.run_event(build_state_event(&[RequestState::Returned]));
    assert_eq!(page.editor.get_save_notice(Basic), None);
}

#[test]
fn sends_the_id_of_a_received_request_only_once() {
    for needs_approval in [false, true] {
        let mut page = PolicyPage::default();
        page.needs_approval = needs_approval;
        page.run_event(build_link_event(RequestState::Received, &[]));
        page.edit_together(&[Basic]);
        page.edit_together(&[Coverage]);
        assert_eq!(page.editor.collect_details(Coverage).request, Some(REQUEST_ID));

        page.run_event(Event::Save(Basic));
        assert_eq!(page.editor.get_linked_request_id(), None);
        assert_eq!(page.editor.collect_details(Coverage).request, None);
        page.open_on_other_computer();
        assert!(page.get_state(Coverage).draft.is_some());
        assert_eq!(page.editor.collect_details(Coverage).request, None);
    }
}

#[test]
fn link_survives_cancel_and_rejection_and_ends_when_detached() {
    let mut page = PolicyPage::default();
    page.run_event(build_link_event(RequestState::Received, &[]));
    page.edit_together(&[Basic]);
    page.run_event(Event::Cancel(Basic));
    page.edit_together(&[Coverage]);
    page.send_event(Event::Save(Coverage));
    page.send_event(Event::DetachRequest(REQUEST_ID));
    page.reject_request(ErrorCode::Invalid);
    assert_eq!(page.editor.collect_details(Coverage).request, Some(REQUEST_ID));

    page.run_event(Event::DetachRequest(REQUEST_ID));
    assert_eq!(page.editor.collect_details(Coverage).request, None);
    assert!(page.get_state(Coverage).draft.as_ref().unwrap().is_changed());
}

#[test]
fn opens_the_drafts_of_a_returned_request_together() {
    let mut page = build_page_with_approval();
    page.run_event(build_link_event(RequestState::Received, &[]));
    page.edit_together(&[Basic, Coverage]);

    page.open_new_page(build_link_event(RequestState::Returned, &[Basic, Coverage]));
    assert_eq!(page.editor.get_linked_request_id(), None);
    page.run_event(Event::Save(Basic));
    assert_eq!(page.held_saves[0].request, Some(REQUEST_ID));
    assert!(page.held_saves[0].changes.keys().eq(&[Basic, Coverage]));
}

#[test]
fn links_a_returned_request_only_to_its_own_sections() {
    let mut page = PolicyPage::default();
    page.run_event(build_link_event(RequestState::Returned, &[Coverage]));
    for (section, expected) in [(Basic, None), (Coverage, Some(REQUEST_ID))] {
        page.run_event(Event::RequestLock(LockIntent::for_edit(&[section])));
        assert_eq!(page.editor.collect_details(section).request, expected);
    }
    let pending = build_open_request(RequestState::PendingApproval, &[Coverage]);
    assert_eq!(RequestLink::from_request(&pending), None);
}

#[test]
fn parses_only_a_response_with_a_request_object_as_held() {
    let request = json!({ "id": REQUEST_ID, "number": 7, "state": "scheduled", "effective_on": "2027-03-01" });
    let expected = HeldRequest {
        id: REQUEST_ID,
        number: 7,
        state: RequestState::Scheduled,
        effective_on: NaiveDate::from_ymd_opt(2027, 3, 1),
    };
    let body = json!({ "saved": null, "request": request }).to_string();
    assert_eq!(HeldRequest::from_response(&body), Some(expected));

    // The endorsement of a change of status has only the id of its request.
    let endorsement = json!({ "number": 3, "request": REQUEST_ID }).to_string();
    assert_eq!(HeldRequest::from_response(&endorsement), None);
    assert_eq!(HeldRequest::from_response(r#"{"saved": null}"#), None);
}

#[test]
fn labels_the_button_for_approval_before_schedule_and_not_at_all_for_a_commit() {
    let today = NaiveDate::from_ymd_opt(2027, 1, 10).unwrap();
    for (needs_approval, effective_on, expected) in [
        (false, "", None),
        (false, "2027-01-10", None),
        (false, "2027-01-1x", None),
        (false, "11 Jan 2027", Some("Schedule for 11 Jan 2027")),
        (true, "", Some("Send for approval")),
        (true, "2027-01-11", Some("Send for approval")),
    ] {
        let requirement = ApprovalRequirement {
            needs_approval,
            needs_attachment: false,
        };
        let details = EndorsementDetails {
            effective_on: effective_on.to_owned(),
            ..EndorsementDetails::default()
        };
        let outcome = ExpectedOutcome::from_details(requirement, &details, today);
        assert_eq!(outcome.format_button_label(Language::English).as_deref(), expected);
    }
}
