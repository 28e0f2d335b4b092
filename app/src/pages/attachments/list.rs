//! The live part of the attachments panel. It embeds no file, so a refresh downloads none.

use domain::{
    api::{API_PREFIX, Attachment, AttachmentFormat, AttachmentPanel, Permission, RequestReference, Role},
    i18n::Language,
};
use leptos::prelude::*;
use uuid::Uuid;

use crate::pages::{
    controls::{OnSuccess, render_api_form, render_hidden_field},
    fragments::{render_fragment, render_fragment_time},
};

const KILOBYTE: usize = 1 << 10;
const MEGABYTE: usize = 1 << 20;

/// Returns the HTML with which an open page refreshes its panel, for a user with `role`.
pub fn render_attachments_fragment(panel: &AttachmentPanel, role: Role, language: Language) -> String {
    render_fragment(|| render_attachment_lists(panel, role, language))
}

/// Renders a policy's attachments. For an open request, renders its own, and then the others that it could be given.
pub(super) fn render_attachment_lists(panel: &AttachmentPanel, role: Role, language: Language) -> AnyView {
    let mut own_items = Vec::new();
    let mut other_items = Vec::new();
    for attachment in &panel.attachments {
        if panel.request.is_none_or(|id| attachment.supports_request(id)) {
            own_items.push(render_item(attachment, panel, role, language));
        } else if attachment.withdrawal.is_none() && panel.accepts_uploads() {
            other_items.push(render_item(attachment, panel, role, language));
        }
    }

    let mut parts = Vec::new();
    if own_items.is_empty() {
        parts.push(view! { <p class="padded muted">{language.no_attachments()}</p> }.into_any());
    } else {
        parts.push(view! { <ul id="own-attachments" class="timeline">{own_items}</ul> }.into_any());
    }
    if !other_items.is_empty() {
        let other_list = view! {
            <h3>{language.other_attachments()}</h3>
            <ul id="other-attachments" class="timeline">{other_items}</ul>
        };
        parts.push(other_list.into_any());
    }
    parts.into_any()
}

fn render_item(attachment: &Attachment, panel: &AttachmentPanel, role: Role, language: Language) -> AnyView {
    let name = attachment.name.clone();
    let (title, footer) = match &attachment.withdrawal {
        Some(withdrawal) => {
            let notice = language.attachment_withdrawn_by(&withdrawal.user.full_name, &withdrawal.reason);
            (
                view! { <del>{name}</del> }.into_any(),
                view! { <small>{notice}</small> }.into_any(),
            )
        }
        None => {
            let viewer_tag = match attachment.format {
                AttachmentFormat::Pdf => "iframe",
                AttachmentFormat::Jpeg | AttachmentFormat::Png => "img",
            };
            let url = build_preview_url(attachment);
            let link = view! { <a class="link" href=url target="_blank" data-preview=viewer_tag>{name}</a> };
            (link.into_any(), render_actions(attachment, panel, role, language))
        }
    };
    let summary = [attachment.format_kind(language), format_size(attachment.size)].join(" · ");
    let uploader = format!("{} · ", attachment.uploaded_by.full_name);
    let time = render_fragment_time(attachment.created_at, language);
    view! {
        <li id=format!("attachment-{}", attachment.id)>
            {title}
            <small class="muted">{summary}</small>
            <small class="muted">{uploader}{time}</small>
            {footer}
        </li>
    }
    .into_any()
}

fn render_actions(attachment: &Attachment, panel: &AttachmentPanel, role: Role, language: Language) -> AnyView {
    let mut actions = vec![render_download_link(attachment, "link small", language)];
    if role.has_permission(Permission::WithdrawAttachments) {
        let url = format!("/attachments/{}", attachment.id);
        actions.push(render_action_link(url, language.open_attachment_withdrawal()));
    }
    for request in &attachment.requests {
        if panel.request != Some(request.id) {
            actions.push(render_request_link(request, language));
        }
    }
    for request in &panel.open_requests {
        let label = match panel.request {
            None => language.link_to_request(request.number),
            Some(id) if id == request.id => language.link_to_this_request().to_owned(),
            Some(_) => continue,
        };
        if !attachment.supports_request(request.id) {
            actions.push(render_link_form(attachment, request.id, label));
        }
    }
    view! { <div class="row">{actions}</div> }.into_any()
}

/// Renders the button that links `attachment` to the request `request_id`.
fn render_link_form(attachment: &Attachment, request_id: Uuid, label: String) -> AnyView {
    let controls = vec![
        render_hidden_field("request", request_id.to_string()),
        view! { <button class="link small" disabled>{label}</button> }.into_any(),
    ];
    let route = format!("POST /attachments/{}/links", attachment.id);
    render_api_form("", route, OnSuccess::Refresh, controls)
}

/// Renders a link to the page of `request`.
pub(super) fn render_request_link(request: &RequestReference, language: Language) -> AnyView {
    let url = format!("/change-requests/{}", request.id);
    render_action_link(url, language.request_link_text(request.number))
}

fn render_action_link(url: String, text: impl Into<String>) -> AnyView {
    view! { <a class="link small" href=url>{text.into()}</a> }.into_any()
}

/// Renders the link that saves `attachment`. With `download`, a failure doesn't replace the page.
pub(super) fn render_download_link(attachment: &Attachment, class: &'static str, language: Language) -> AnyView {
    let url = build_download_url(attachment);
    view! { <a class=class href=url download="">{language.download_attachment()}</a> }.into_any()
}

fn build_download_url(attachment: &Attachment) -> String {
    format!("{API_PREFIX}/attachments/{}", attachment.id)
}

/// Returns the URL at which a browser shows `attachment`. Its fragment makes a PDF viewer use the whole width.
pub(super) fn build_preview_url(attachment: &Attachment) -> String {
    build_download_url(attachment) + "?preview=true#navpanes=0&view=FitH"
}

/// Returns `byte_count` in kilobytes, rounded up, or in megabytes with one decimal place.
pub(super) fn format_size(byte_count: usize) -> String {
    if byte_count < MEGABYTE {
        format!("{} KB", byte_count.div_ceil(KILOBYTE))
    } else {
        format!("{:.1} MB", byte_count as f64 / MEGABYTE as f64)
    }
}
