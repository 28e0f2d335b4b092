//! The forced release of a lock, on the board and on a policy's page.

use domain::{
    api::{ForcedRelease, HeldLock},
    values::MAX_TEXT_LENGTH,
};
use leptos::prelude::*;

use crate::{
    browser::{
        api,
        island_context::{use_island_context, use_language},
    },
    widgets::{DialogOutcome, MessageDialog, render_reactive_view},
};

/// The context that says whether the user may force a release, which depends on their role and on a server setting.
#[derive(Clone, Copy)]
pub(super) struct CanForceRelease(pub bool);

/// Renders a button for each of `locks` that another user holds, and the dialog that it opens. Renders nothing unless
/// the [`CanForceRelease`] context is true.
pub(super) fn render_force_release_buttons(locks: Memo<Vec<HeldLock>>) -> Option<AnyView> {
    let CanForceRelease(is_permitted) = use_context()?;
    if !is_permitted {
        return None;
    }
    let context = use_island_context();
    let language = context.language;
    // The dialog has its own copy of the lock, so it never applies to a later holder.
    let selected_lock = RwSignal::new(None::<HeldLock>);

    let buttons = render_reactive_view(move || {
        let mut locks = locks.get();
        locks.retain(|lock| !context.is_current_user(&lock.holder));
        let has_several_holders = locks.len() > 1;
        let mut buttons = Vec::new();
        for lock in locks {
            let mut label = language.force_release_ellipsis().to_owned();
            if has_several_holders {
                label = language.with_remark(label, &lock.holder_name);
            }
            let is_disabled = move || !context.clock.is_running();
            let handle_click = move |_| selected_lock.set(Some(lock.clone()));
            let button = view! {
                <button type="button" class="danger" disabled=is_disabled on:click=handle_click>{label}</button>
            };
            buttons.push(button.into_any());
        }
        Some(buttons.into_any())
    });
    let on_close = Callback::new(move |_| selected_lock.set(None));
    let dialog = render_reactive_view(move || Some(render_force_release_dialog(&selected_lock.get()?, on_close)));
    Some(vec![buttons, dialog].into_any())
}

/// Renders the dialog that reads a reason, and forces the release of `lock`.
pub(super) fn render_force_release_dialog(lock: &HeldLock, on_close: Callback<DialogOutcome>) -> AnyView {
    let language = use_language();
    let path = format!("{}/locks/{}/forced-release", lock.policy.to_url_path(), lock.id.0);
    let dialog = MessageDialog {
        title: language.force_release(),
        description: language.force_release_text(&lock.holder_name, lock.section.label(language), &lock.policy),
        input_label: language.reason(),
        confirm_label: language.force_release(),
        is_destructive: true,
        max_length: MAX_TEXT_LENGTH,
        build_requests: Box::new(move |reason| {
            let reason = reason.to_owned();
            vec![api::build_post(path.clone(), &ForcedRelease { reason })]
        }),
        on_close,
    };
    dialog.render_dialog()
}
