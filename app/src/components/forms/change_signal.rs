//! A derived signal that limits how many subscribers a keystroke wakes.

use leptos::prelude::*;

/// Returns a signal with the result of `compute`, whose subscribers are notified only when that result changes.
///
/// A `Memo` would wake all its subscribers on every change of its sources, each to check whether it must run again.
pub(super) fn create_change_signal<T: PartialEq + Send + Sync + 'static>(
    compute: impl Fn() -> T + 'static,
) -> ReadSignal<T> {
    let (value, set_value) = signal(untrack(&compute));
    Effect::new(move || {
        let new_value = compute();
        if new_value != *value.read_untracked() {
            set_value.set(new_value);
        }
    });
    value
}
