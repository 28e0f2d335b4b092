//! The page that describes one attachment, and on which a supervisor withdraws it.

use domain::{
    api::{Attachment, Permission},
    i18n::Language,
};
use leptos::prelude::*;

use super::list::{build_preview_url, format_size, render_download_link, render_request_link};
use crate::{
    pages::{
        controls::{OnSuccess, render_api_form, render_input, render_submit_button},
        layout::PageLayout,
        page_parts::{render_local_time, render_page_title},
    },
    widgets::{Tone, render_alert, render_card, render_description_item, render_policy_link},
};

/// Returns the page of `attachment`. It links to the file, and doesn't embed it.
pub fn render_attachment_page(layout: PageLayout, attachment: Attachment) -> String {
    let language = layout.language;
    let role = layout.user.as_ref().map_or_default(|user| user.role);
    layout.render_page_with_forms(&attachment.name, || {
        let mut parts = Vec::new();
        match &attachment.withdrawal {
            Some(withdrawal) => {
                let notice = language.attachment_withdrawn_by(&withdrawal.user.full_name, &withdrawal.reason);
                parts.push(render_page_title(&attachment.name, ()));
                parts.push(render_alert(Tone::Warning, notice));
            }
            None => parts.push(render_page_title(
                &attachment.name,
                render_file_links(&attachment, language),
            )),
        }
        parts.push(render_description(&attachment, language));
        if attachment.withdrawal.is_none() && role.has_permission(Permission::WithdrawAttachments) {
            parts.push(render_withdrawal_card(&attachment, language));
        }
        parts.into_any()
    })
}

fn render_file_links(attachment: &Attachment, language: Language) -> AnyView {
    let preview_url = build_preview_url(attachment);
    view! {
        <a class="button align-end" href=preview_url target="_blank">{language.attachment_preview()}</a>
        {render_download_link(attachment, "button", language)}
    }
    .into_any()
}

fn render_description(attachment: &Attachment, language: Language) -> AnyView {
    let mut links = vec![render_policy_link(&attachment.policy)];
    for request in &attachment.requests {
        links.push(render_request_link(request, language));
    }
    let file = [attachment.format.label(language), &format_size(attachment.size)].join(" · ");
    let uploader = attachment.uploaded_by.full_name.clone();
    let items = [
        (language.policy(), view! { <div class="row">{links}</div> }.into_any()),
        (language.document_kind(), attachment.format_kind(language).into_any()),
        (language.attachment_file(), file.into_any()),
        (language.attachment_uploader(), uploader.into_any()),
        (language.when(), render_local_time(attachment.created_at, language)),
    ];
    let items: Vec<AnyView> = items
        .into_iter()
        .map(|(label, value)| render_description_item("", label, value))
        .collect();
    view! { <section class="card"><dl>{items}</dl></section> }.into_any()
}

fn render_withdrawal_card(attachment: &Attachment, language: Language) -> AnyView {
    let controls = vec![
        view! { <p>{language.attachment_withdrawal_warning()}</p> }.into_any(),
        render_input(language.attachment_withdrawal_reason(), "reason", "text", ""),
        render_submit_button("danger", language.withdraw_attachment(), None),
    ];
    let route = format!("POST /attachments/{}/withdrawal", attachment.id);
    let form = render_api_form("inline", route, OnSuccess::Reload, controls);
    render_card(language.withdraw_attachment(), form)
}
