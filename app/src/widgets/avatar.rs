//! A user's initials in a colored circle.

use domain::api::UserSummary;
use leptos::prelude::*;

use super::reactive::render_reactive_view;
use crate::browser::island_context::use_island_context;

/// The number of background colors in `style/avatar.css`.
const COLOR_COUNT: u32 = 6;

/// Renders up to two initials of `full_name`. The color is a hash of `full_name`, so it is the same on every page.
pub fn render_avatar(full_name: &str) -> AnyView {
    let initials: String = full_name
        .split_whitespace()
        .filter_map(|word| word.chars().next())
        .take(2)
        .collect();
    let color_index = full_name.chars().map(u32::from).sum::<u32>() % COLOR_COUNT;
    let class = format!("avatar color-{color_index}");
    view! { <span class=class aria-hidden="true">{initials.to_ascii_uppercase()}</span> }.into_any()
}

/// Renders the avatars of `viewers` other than the current user. Panics if the island has not provided its context.
pub fn render_other_viewers(viewers: Memo<Vec<UserSummary>>) -> AnyView {
    let context = use_island_context();
    render_reactive_view(move || {
        let mut avatars = Vec::new();
        for viewer in viewers.read().iter() {
            if !context.is_current_user(&viewer.name) {
                avatars.push(render_viewer(&viewer.full_name));
            }
        }
        if avatars.is_empty() {
            return None;
        }
        Some(view! { <span class="muted">{context.language.other_viewers()}</span>{avatars} }.into_any())
    })
}

fn render_viewer(full_name: &str) -> AnyView {
    view! {
        <span class="row" role="img" aria-label=full_name.to_owned() title=full_name.to_owned()>
            {render_avatar(full_name)}
        </span>
    }
    .into_any()
}
