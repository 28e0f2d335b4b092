//! The signals that the policy island's views share, and the values derived from them.

use chrono::{DateTime, Utc};
use domain::{
    api::{EditorId, HeldLock, LockMode, MaskedPolicy, OpenRequest, PolicyState, WaitQueue},
    editor::{Editor, SectionState},
    policy::{ApprovalRules, Section, Status, ValidationContext},
    values::Money,
};
use enum_map::EnumMap;
use leptos::prelude::*;
use uuid::Uuid;

use crate::browser::{
    clock::get_client_time_ms,
    island_context::{ConnectionState, IslandContext},
};

/// A lock's countdown shows for this long before it expires, or for half its idle timeout if that is shorter.
const MAX_EXPIRY_WARNING_MS: f64 = 60_000.0;

/// How long a section shows that it was saved.
const SAVED_BADGE_DURATION_MS: f64 = 4000.0;

/// How long a lock is renewed without input, as the server has configured it.
#[derive(Clone, Copy)]
pub(super) struct IdleTimeouts {
    pub active_ms: f64,
    /// For a lock that was granted after a wait, and has had no user activity since.
    pub untouched_ms: f64,
}

/// The state of the policy island. Its getters subscribe the caller to the signals that they read, unless they say
/// otherwise.
#[derive(Clone, Copy)]
pub(super) struct PolicyController {
    pub context: IslandContext,
    /// The saved policy.
    pub policy: RwSignal<MaskedPolicy>,
    /// The policy's locks, queues, viewers and open change requests, as the socket last reported them.
    pub state: RwSignal<PolicyState>,
    pub open_requests: Memo<Vec<OpenRequest>>,
    pub approval_rules: RwSignal<ApprovalRules>,
    /// The server's time when `approval_rules` were loaded.
    pub rules_loaded_at: StoredValue<DateTime<Utc>>,
    pub validation_context: Memo<ValidationContext>,
    pub status: Memo<Status>,
    pub sum_insured: Memo<Money>,
    pub editor: RwSignal<Editor>,
    /// The editor's link to the change request that the page was opened for.
    pub linked_request_id: Memo<Option<Uuid>>,
    /// Identifies this page load in lock requests. It is nil before hydration.
    pub editor_id: StoredValue<EditorId>,
    /// Whether the user has tried to save the section's open form.
    pub was_submitted: EnumMap<Section, RwSignal<bool>>,
    /// The client time of the section's last input or lock grant.
    pub last_input_at_ms: RwSignal<EnumMap<Section, f64>>,
    /// The client time of the section's last save, or 0 if there was none.
    pub last_save_at_ms: RwSignal<EnumMap<Section, f64>>,
    /// `None` until the socket's first `Welcome`.
    pub idle_timeouts: StoredValue<Option<IdleTimeouts>>,
    pub is_autosave_scheduled: StoredValue<bool>,
}

impl PolicyController {
    /// Returns a controller with an editor that holds no lock and no draft.
    pub(super) fn new(
        context: IslandContext,
        policy: MaskedPolicy,
        state: PolicyState,
        approval_rules: ApprovalRules,
    ) -> Self {
        let policy = RwSignal::new(policy);
        let state = RwSignal::new(state);
        let editor = RwSignal::new(Editor::default());
        let clock = context.clock;
        Self {
            context,
            policy,
            state,
            open_requests: Memo::new(move |_| state.read().requests.clone()),
            approval_rules: RwSignal::new(approval_rules),
            rules_loaded_at: StoredValue::new(untrack(|| clock.now())),
            validation_context: Memo::new(move |_| policy.read().build_validation_context(clock.get_local_now())),
            status: Memo::new(move |_| policy.read().status),
            sum_insured: Memo::new(move |_| policy.read().sections.coverage.data.get_sum_insured()),
            editor,
            linked_request_id: Memo::new(move |_| editor.read().get_linked_request_id()),
            editor_id: StoredValue::new(EditorId(Uuid::nil())),
            was_submitted: EnumMap::default(),
            last_input_at_ms: RwSignal::default(),
            last_save_at_ms: RwSignal::default(),
            idle_timeouts: StoredValue::new(None),
            is_autosave_scheduled: StoredValue::new(false),
        }
    }

    /// Returns the result of `select` on the editor's state of `section`.
    pub(super) fn read_section<T>(self, section: Section, select: impl FnOnce(&SectionState) -> T) -> T {
        select(self.editor.read().get_section_state(section))
    }

    /// Returns true if the editor has a draft of `section`.
    pub(super) fn has_draft(self, section: Section) -> bool {
        self.read_section(section, |state| state.draft.is_some())
    }

    /// Returns true if this page holds the lock on `section`.
    pub(super) fn has_lock(self, section: Section) -> bool {
        self.read_section(section, SectionState::get_lock_id).is_some()
    }

    /// Returns true if this page is in the queue for `section`, or is joining it.
    pub(super) fn is_waiting(self, section: Section) -> bool {
        self.read_section(section, SectionState::get_waiter_id).is_some()
    }

    /// Returns true if this page is in the queue for `section`, which does not advance while Redis is unavailable.
    pub(super) fn is_queue_paused(self, section: Section) -> bool {
        self.is_waiting(section) && !self.state.read().locks_available
    }

    /// Returns the locks of other editors on `section`, including those of this user's other tabs.
    pub(super) fn list_other_locks(self, section: Section) -> Vec<HeldLock> {
        let state = self.state.read();
        state
            .locks
            .iter()
            .filter(|lock| lock.section == section && lock.editor != self.editor_id.get_value())
            .cloned()
            .collect()
    }

    /// Returns true if another user holds or awaits `section`.
    pub(super) fn is_contended(self, section: Section) -> bool {
        let other_locks = self.list_other_locks(section);
        other_locks.iter().any(|lock| !self.is_own_edit_lock(lock)) || self.get_queue(section).is_some()
    }

    /// Returns `section` and the sections whose drafts were made together with it, except those that the status
    /// forbids to change, and those that this page has requested apart from it.
    pub(super) fn list_resumable_sections(self, section: Section) -> Vec<Section> {
        let editor = self.editor.read();
        let lock_state = &editor.get_section_state(section).lock_state;
        let mut sections = editor.list_save_group(section);
        sections.retain(|member| {
            let state = editor.get_section_state(*member);
            let is_available = !state.has_or_awaits_lock() || state.lock_state == *lock_state;
            *member == section || (is_available && self.status.get().allows_changes(*member))
        });
        sections
    }

    /// Returns the queue for `section`, or `None` if nobody is waiting.
    pub(super) fn get_queue(self, section: Section) -> Option<WaitQueue> {
        let state = self.state.read();
        state.queues.iter().find(|queue| queue.section == section).cloned()
    }

    /// Returns true if `lock` is an edit lock of this user.
    pub(super) fn is_own_edit_lock(self, lock: &HeldLock) -> bool {
        lock.mode == LockMode::Edit && self.context.is_current_user(&lock.holder)
    }

    /// Returns true if this page holds no lock. A holder may request another lock, but waiting could deadlock.
    pub(super) fn can_wait(self) -> bool {
        Section::ALL.into_iter().all(|section| !self.has_lock(section))
    }

    /// Returns true if the island is hydrated and the user is signed in.
    pub(super) fn can_send_requests(self) -> bool {
        self.context.clock.is_running() && self.context.connection.get() != ConnectionState::SignedOut
    }

    /// Returns the idle timeout of the lock in `state`, which is infinite before the first `Welcome`. Untracked.
    pub(super) fn get_idle_timeout_ms(self, state: &SectionState) -> f64 {
        match self.idle_timeouts.get_value() {
            None => f64::INFINITY,
            Some(timeouts) if state.is_untouched => timeouts.untouched_ms,
            Some(timeouts) => timeouts.active_ms,
        }
    }

    /// Returns the seconds until the lock on `section` expires without input, or `None` before its countdown starts.
    pub(super) fn get_seconds_to_expiry(self, section: Section) -> Option<i64> {
        self.context.clock.track_ticks();
        let timeout_ms = self.read_section(section, |state| self.get_idle_timeout_ms(state));
        let idle_ms = get_client_time_ms() - self.last_input_at_ms.read()[section];
        let remaining_ms = timeout_ms - idle_ms;
        if remaining_ms < f64::min(MAX_EXPIRY_WARNING_MS, timeout_ms / 2.0) {
            Some((remaining_ms / 1000.0).ceil() as i64)
        } else {
            None
        }
    }

    /// Returns true if this page saved `section` within `SAVED_BADGE_DURATION_MS`.
    pub(super) fn is_recently_saved(self, section: Section) -> bool {
        self.context.clock.track_ticks();
        let saved_at_ms = self.last_save_at_ms.read()[section];
        saved_at_ms > 0.0 && get_client_time_ms() - saved_at_ms < SAVED_BADGE_DURATION_MS
    }

    /// Returns the policy's path followed by `suffix`. Pages and API routes use the same path. Untracked.
    pub(super) fn build_path(self, suffix: &str) -> String {
        self.policy.read_untracked().number.to_url_path() + suffix
    }

    /// Restarts the idle timer of `section`.
    pub(super) fn record_input_time(self, section: Section) {
        self.last_input_at_ms.write()[section] = get_client_time_ms();
    }
}
