//! The status in a section's header: this page's lock and draft, and the other holders.

use domain::{
    api::{HeldLock, LockMode},
    editor::{LockState, SaveNotice},
    policy::Section,
};
use leptos::prelude::*;

use super::controller::PolicyController;
use crate::{
    browser::island_context::ConnectionState,
    widgets::{Tone, render_avatar, render_badge, render_dot_badge, render_reactive_text, render_reactive_view},
};

/// The badge that describes this page's lock.
#[derive(Clone, PartialEq)]
enum StatusBadge {
    Plain(Tone, String),
    /// The page holds the lock, is connected, and is not close to its idle timeout.
    Active(&'static str),
}

/// Renders the badge that describes this page's lock on `section`.
pub(super) fn render_lock_status(controller: PolicyController, section: Section) -> AnyView {
    let badge = Memo::new(move |_| select_status_badge(controller, section));
    render_reactive_view(move || match badge.get()? {
        StatusBadge::Plain(tone, text) => Some(render_badge(tone, text)),
        StatusBadge::Active(text) => Some(render_dot_badge(Tone::Info, text)),
    })
}

/// Returns `None` if the page has neither a lock on nor input in `section`, and has not saved it recently.
fn select_status_badge(controller: PolicyController, section: Section) -> Option<StatusBadge> {
    let language = controller.context.language;
    let editor = controller.editor.read();
    let state = editor.get_section_state(section);
    let connection = controller.context.connection.get();
    let build_badge = |tone: Tone, text: &str| Some(StatusBadge::Plain(tone, text.to_owned()));

    if editor.is_saving(section) {
        return build_badge(Tone::Info, language.saving());
    }
    if state.lock_state == LockState::None && state.draft.is_none() {
        let is_held = matches!(editor.get_save_notice(section), Some(SaveNotice::Held(_)));
        if is_held || !controller.is_recently_saved(section) {
            return None;
        }
        return build_badge(Tone::Success, language.saved());
    }
    let unsaved_badge = match &state.draft {
        Some(draft) if draft.has_input() => build_badge(Tone::Warning, language.not_editing()),
        _ => None,
    };
    if connection == ConnectionState::SignedOut {
        return unsaved_badge;
    }
    if controller.is_queue_paused(section) {
        return build_badge(Tone::Warning, language.queue_paused());
    }
    match &state.lock_state {
        LockState::None | LockState::Lost(_) => unsaved_badge,
        LockState::Held(_) | LockState::Queued { position: Some(_), .. }
            if connection != ConnectionState::Connected =>
        {
            build_badge(Tone::Warning, language.reconnecting())
        }
        LockState::Queued {
            position: Some(position),
            ..
        } => build_badge(Tone::Info, &language.queue_position(position)),
        LockState::Acquiring(_) | LockState::LoadingWithoutLock | LockState::Queued { .. } => {
            build_badge(Tone::Neutral, language.opening())
        }
        LockState::Idle(_) => build_badge(Tone::Warning, language.lock_expired()),
        LockState::Unlocked { .. } => build_badge(Tone::Warning, language.editing_without_lock()),
        LockState::Held(_) => match controller.get_seconds_to_expiry(section) {
            Some(seconds) => build_badge(
                Tone::Warning,
                &language.lock_expires_in(language.format_duration(seconds)),
            ),
            None if state.mode == LockMode::Review => Some(StatusBadge::Active(language.you_are_reviewing())),
            None => Some(StatusBadge::Active(language.you_are_editing())),
        },
    }
}

/// Renders whether the changes in the draft of `section` are stored on the server, or only in this tab.
pub(super) fn render_draft_status(controller: PolicyController, section: Section) -> AnyView {
    let language = controller.context.language;
    let text = Memo::new(move |_| {
        let editor = controller.editor.read();
        let draft = editor.get_section_state(section).draft.as_ref()?;
        if !draft.is_changed() {
            None
        } else if draft.is_persisted() {
            Some(language.draft_persisted())
        } else {
            Some(language.draft_stored_in_tab())
        }
    });
    render_reactive_view(move || {
        let text = text.get()?;
        Some(view! { <small class="muted">{text}</small> }.into_any())
    })
}

/// Renders the holder of each of `other_locks`, and the length of the queue for `section`.
pub(super) fn render_lock_holders(
    controller: PolicyController,
    section: Section,
    other_locks: Memo<Vec<HeldLock>>,
) -> AnyView {
    let language = controller.context.language;
    let holders = render_reactive_view(move || {
        let holders: Vec<AnyView> = other_locks
            .get()
            .into_iter()
            .map(|lock| render_holder(controller, lock))
            .collect();
        Some(holders.into_any())
    });
    let queue_length = Memo::new(move |_| controller.get_queue(section).map(|queue| queue.length));
    let queue_badge = render_reactive_view(move || {
        let length = queue_length.get()?;
        Some(render_badge(Tone::Neutral, language.waiter_count(length)))
    });
    vec![holders, queue_badge].into_any()
}

fn render_holder(controller: PolicyController, lock: HeldLock) -> AnyView {
    let language = controller.context.language;
    let description = if controller.is_own_edit_lock(&lock) {
        language.editing_elsewhere().into_any()
    } else {
        // The duration changes every second, and a screen reader must not announce each change.
        view! {
            <b>{lock.holder_name.clone()}</b>" "
            <span aria-live="off">{render_hold_duration(controller, &lock)}</span>
        }
        .into_any()
    };
    let unconfirmed_badge = (!lock.confirmed).then(|| render_badge(Tone::Neutral, language.unconfirmed()));
    view! {
        <span class="row holder">
            {render_avatar(&lock.holder_name)}
            <span>{description}</span>
            {unconfirmed_badge}
        </span>
    }
    .into_any()
}

fn render_hold_duration(controller: PolicyController, lock: &HeldLock) -> AnyView {
    let language = controller.context.language;
    let clock = controller.context.clock;
    let HeldLock { mode, acquired_at, .. } = *lock;
    render_reactive_text(move || {
        let duration = language.format_duration(clock.get_seconds_since(acquired_at));
        let start_time = match clock.to_local_time(acquired_at) {
            Some(local_time) => language.format_time(local_time),
            None => "…".to_owned(),
        };
        match mode {
            LockMode::Edit => language.editing_since(duration, start_time),
            LockMode::Review => language.reviewing_since(duration, start_time),
        }
    })
}
