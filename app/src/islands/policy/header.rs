//! The policy page's header: the title, the other viewers and the toolbar.

use leptos::prelude::*;

use super::{
    controller::PolicyController, edit_together::render_edit_together_button,
    policy_status::render_change_status_button,
};
use crate::{
    components::section_summary::format_policy_subtitle,
    widgets::{render_other_viewers, render_reactive_text, render_reactive_view, render_status_badge},
};

/// Renders the header.
pub(super) fn render_header(controller: PolicyController) -> AnyView {
    view! {
        <header class="title row">
            {render_title(controller)}
            <div class="row align-end toolbar">
                {render_other_viewers(Memo::new(move |_| controller.state.read().viewers.clone()))}
                {render_change_status_button(controller)}
                {render_edit_together_button(controller)}
                <a class="button" href=controller.build_path("/summary")>{controller.context.language.print()}</a>
            </div>
        </header>
    }
    .into_any()
}

/// Renders the owner's name and the base plan.
pub(super) fn render_policy_name(controller: PolicyController) -> AnyView {
    render_reactive_text(move || {
        let sections = &controller.policy.read().sections;
        let plan = sections.coverage.data.find_base_item().map_or("", |base| &base.plan);
        [sections.basic.data.owner.name.as_str(), plan].join(" · ")
    })
}

fn render_title(controller: PolicyController) -> AnyView {
    let language = controller.context.language;
    let title = render_policy_name(controller);
    let status_badge = render_reactive_view(move || Some(render_status_badge(controller.status.get(), language)));
    let subtitle = render_reactive_text(move || {
        format_policy_subtitle(&controller.policy.read(), controller.validation_context.get(), language)
    });
    view! {
        <div>
            <div class="row">
                <h1>{title}</h1>
                <span role="status">{status_badge}</span>
            </div>
            <p class="muted">{subtitle}</p>
        </div>
    }
    .into_any()
}
