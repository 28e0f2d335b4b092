//! Save groups, queues and take-overs that involve more than one section.

use domain::{
    api::{ErrorCode, LockId},
    editor::{Event, Input, LockIntent, LockState, QueueExit},
    policy::{
        Section::{self, Basic, Coverage},
        Status,
    },
};
use proptest::prelude::*;
use uuid::Uuid;

use super::policy_page::PolicyPage;

const HEARTBEAT_REQUEST: Event = Event::HeartbeatRequest { locks_available: true };

fn request_locks(page: &mut PolicyPage, sections: &[Section]) {
    page.run_event(Event::RequestLock(LockIntent::for_edit(sections)));
}

fn join_coverage_queue(page: &mut PolicyPage) {
    page.is_held_by_other_user[Coverage] = true;
    let intent = page.build_waiting_intent(&[Coverage]);
    page.run_event(Event::RequestLock(intent));
    assert!(page.get_state(Coverage).get_waiter_id().is_some());
}

#[test]
fn saves_held_section_after_lock_of_grouped_draft_is_denied() {
    let mut page = PolicyPage::default();
    page.edit_together(&[Coverage]);
    page.run_event(Event::ReleaseLock(Coverage));
    page.is_held_by_other_user[Coverage] = true;
    page.edit_together(&[Basic]);

    page.send_event(Event::RequestLock(LockIntent::for_edit(&[Coverage])));
    page.run_event(Event::GroupSections(vec![Basic, Coverage]));
    assert_eq!(page.editor.list_omitted_sections(Basic), [Coverage]);
    page.run_event(Event::Save(Basic));
    assert_eq!(page.endorsements, [[Basic]]);
    assert!(page.get_state(Coverage).draft.as_ref().unwrap().is_changed());
}

#[test]
fn keeps_a_corrected_date_when_a_section_rejoins_its_group() {
    let mut page = PolicyPage::default();
    page.edit_together(&[Basic, Coverage]);
    for section in [Basic, Coverage] {
        page.run_event(Event::Input(section, Input::EffectiveOn("2026-03-01".to_owned())));
    }
    let revocation = page.force_release(Basic).unwrap();
    page.run_event(revocation);
    page.run_event(Event::Input(Coverage, Input::EffectiveOn("2026-03-15".to_owned())));

    request_locks(&mut page, &[Basic]);
    assert_eq!(page.editor.list_save_group(Basic), [Basic, Coverage]);
    assert_eq!(page.editor.collect_details(Basic).effective_on, "2026-03-15");
}

#[test]
fn resumes_drafts_of_one_group_as_one_save() {
    let mut page = PolicyPage::default();
    page.edit_together(&[Basic, Coverage]);
    page.open_on_other_computer();
    assert_eq!(page.editor.list_save_group(Basic), [Basic, Coverage]);

    request_locks(&mut page, &[Basic]);
    assert_eq!(page.editor.list_omitted_sections(Basic), [Coverage]);
    request_locks(&mut page, &[Coverage]);
    page.run_event(Event::Save(Basic));
    assert_eq!(page.endorsements, [[Basic, Coverage]]);
}

#[test]
fn reload_reports_only_the_revoked_lock_of_a_group_and_clears_its_consents() {
    let mut page = PolicyPage::default();
    page.edit_together(&[Basic, Coverage]);
    page.run_event(Event::Input(Basic, Input::InsuredConsent(Some("Hai".to_owned()))));
    page.force_release(Coverage);
    page.reload_page();
    page.run_event(HEARTBEAT_REQUEST);

    assert!(page.get_state(Basic).get_lock_id().is_some());
    assert!(!page.editor.collect_details(Basic).has_consents());
    let lock_state = &page.get_state(Coverage).lock_state;
    assert!(matches!(lock_state, LockState::Lost(problem) if problem.code == ErrorCode::LockRevoked));
}

#[test]
fn does_not_restore_a_failed_take_over_that_has_no_form() {
    let mut page = PolicyPage::default();
    page.send_event(Event::RequestLock(LockIntent {
        take_over: vec![LockId(Uuid::max())],
        ..LockIntent::for_edit(&[Basic])
    }));
    assert_eq!(page.editor.list_intents_to_restore().len(), 1);

    page.reject_request(ErrorCode::NetworkError);
    assert_eq!(page.editor.list_intents_to_restore(), []);
}

#[test]
fn leaves_queue_only_when_another_lock_is_granted() {
    let mut page = PolicyPage::default();
    join_coverage_queue(&mut page);
    assert_eq!(page.editor.list_other_queued_sections(&[Basic]), [Coverage]);
    assert_eq!(page.editor.list_other_queued_sections(&[Coverage]), []);

    page.is_held_by_other_user[Basic] = true;
    request_locks(&mut page, &[Basic]);
    assert!(page.get_state(Coverage).get_waiter_id().is_some());

    page.is_held_by_other_user[Basic] = false;
    request_locks(&mut page, &[Basic]);
    assert_eq!(page.get_state(Coverage).lock_state, LockState::None);
    assert_eq!(page.get_state(Coverage).queue_exit, Some(QueueExit::OtherLockGranted));
}

#[test]
fn ends_wait_and_unused_grant_when_status_forbids_the_change() {
    for is_granted in [false, true] {
        let mut page = PolicyPage::default();
        join_coverage_queue(&mut page);
        page.is_held_by_other_user[Coverage] = !is_granted;
        page.run_event(HEARTBEAT_REQUEST);
        assert_eq!(page.get_state(Coverage).get_lock_id().is_some(), is_granted);

        page.run_event(Event::PolicyDisplayed {
            basic_version: 1,
            status: Status::Surrendered,
        });
        let state = page.get_state(Coverage);
        assert_eq!(state.lock_state, LockState::None);
        assert_eq!(state.draft, None);
        assert_eq!(state.queue_exit, Some(QueueExit::ForbiddenByStatus));
    }
}

#[derive(Clone, Debug)]
enum Step {
    Lock(Vec<Section>),
    Wait(Vec<Section>),
    Group(Vec<Section>),
    Edit(Section),
    Save(Section),
    Release(Section),
    Cancel(Section),
    ForceRelease(Section),
    ToggleOtherUsersLock(Section),
    Reload,
    OpenOnOtherComputer,
    ServeRequest,
}

fn generate_step() -> impl Strategy<Value = Step> {
    let generate_section = || prop::sample::select(Section::ALL.to_vec());
    let generate_sections = || prop::sample::subsequence(Section::ALL.to_vec(), 1..=Section::COUNT);
    prop_oneof![
        4 => generate_sections().prop_map(Step::Lock),
        2 => generate_sections().prop_map(Step::Wait),
        2 => generate_sections().prop_map(Step::Group),
        4 => generate_section().prop_map(Step::Edit),
        6 => generate_section().prop_flat_map(|section| {
            let steps = [Step::Save, Step::Release, Step::Cancel, Step::ForceRelease, Step::ToggleOtherUsersLock];
            prop::sample::select(steps.map(|build_step| build_step(section)).to_vec())
        }),
        1 => prop::sample::select(vec![Step::Reload, Step::OpenOnOtherComputer]),
        8 => Just(Step::ServeRequest),
    ]
}

/// Runs `step`. For an accepted press of Save, adds the sections that the page offered to `pressed_groups`.
fn run_step(page: &mut PolicyPage, step: Step, pressed_groups: &mut Vec<Vec<Section>>) {
    match step {
        Step::Lock(sections) => page.send_event(Event::RequestLock(LockIntent::for_edit(&sections))),
        Step::Wait(sections) => {
            let intent = page.build_waiting_intent(&sections);
            page.send_event(Event::RequestLock(intent));
        }
        Step::Group(sections) => page.send_event(Event::GroupSections(sections)),
        Step::Edit(section) => {
            let edit = page.build_edit(section);
            page.send_event(edit);
        }
        Step::Save(section) => {
            if page.editor.can_save(section) {
                pressed_groups.push(page.editor.list_save_group(section));
            }
            page.send_event(Event::Save(section));
        }
        Step::Release(section) => page.send_event(Event::ReleaseLock(section)),
        Step::Cancel(section) => page.send_event(Event::Cancel(section)),
        Step::ForceRelease(section) => {
            if let Some(renewal) = page.force_release(section) {
                page.send_event(renewal);
            }
        }
        Step::ToggleOtherUsersLock(section) => page.is_held_by_other_user[section] ^= true,
        Step::Reload => page.reload_page(),
        Step::OpenOnOtherComputer => page.open_on_other_computer(),
        Step::ServeRequest => page.serve_request(),
    }
}

proptest! {
    #![proptest_config(crate::build_seeded_config())]

    #[test]
    fn held_section_can_always_be_saved_and_only_with_the_sections_offered(
        steps in prop::collection::vec(generate_step(), 0..60),
    ) {
        let mut page = PolicyPage::default();
        let mut pressed_groups = Vec::new();
        for step in steps {
            run_step(&mut page, step, &mut pressed_groups);
        }
        page.run_event(HEARTBEAT_REQUEST);

        for endorsement in &page.endorsements {
            prop_assert!(pressed_groups.contains(endorsement), "{endorsement:?} was saved without a press of Save");
        }
        for section in Section::ALL {
            if page.get_state(section).get_lock_id().is_some() {
                let group = page.editor.list_save_group(section);
                let has_conflicts = group.iter().any(|member| {
                    page.get_state(*member).draft.as_ref().is_some_and(|draft| !draft.conflicts.is_empty())
                });
                prop_assert!(has_conflicts || page.editor.can_save(section), "{section:?} is held, but can't be saved");
                prop_assert_eq!(page.editor.list_other_queued_sections(&[]), []);
            }
        }
    }
}
