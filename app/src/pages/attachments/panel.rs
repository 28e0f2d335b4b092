//! The card with the list of attachments, the uploader and the preview pane.

use domain::{
    api::{AttachmentKind, AttachmentPanel, MAX_ATTACHMENT_MEGABYTES},
    i18n::Language,
};
use leptos::prelude::*;

use super::list::render_attachment_lists;
use crate::{
    browser::island_context::IslandProps,
    islands::attachments::AttachmentControls,
    pages::{controls::render_select_field, fragments::render_live_fragment},
};

/// Renders the card. A page can have one, and needs the `ApiForms` island for it.
pub fn render_attachments_panel(panel: &AttachmentPanel, island_props: &IslandProps) -> AnyView {
    let language = island_props.language;
    let island_props = island_props.clone();
    // The uploader appends its own parameters to `path`.
    let request_parameter = panel.request.map_or_default(|id| format!("request={id}&"));
    let path = format!("{}/attachments?{request_parameter}", panel.policy.to_url_path());
    let fragment_url = path.trim_end_matches(['?', '&']).to_owned();

    let lists = render_attachment_lists(panel, island_props.role, language);
    let lists = render_live_fragment(fragment_url, lists);
    let uploader = panel.accepts_uploads().then(|| render_uploader(path, language));
    view! {
        <section id="attachments" class="card attachments" aria-label=language.attachments_title()>
            <header><h2>{language.attachments_title()}</h2></header>
            {lists}
            {uploader}
            {render_preview_pane(language)}
            <AttachmentControls island_props />
        </section>
    }
    .into_any()
}

/// Renders the controls that upload to `path`, the list of uploads in progress, and the template of its rows.
fn render_uploader(path: String, language: Language) -> AnyView {
    let kinds = AttachmentKind::list_options(language);
    view! {
        <div class="uploader" data-upload=path>
            <ul class="uploads"></ul>
            <ul hidden>
                <li>
                    <b></b>
                    <button type="button" class="link small" data-retry="">{language.retry_upload()}</button>
                    <button type="button" class="link small" data-dismiss="">{language.dismiss_upload()}</button>
                    <progress max="100" value="0" aria-label=language.upload_progress()></progress>
                    <output></output>
                </li>
            </ul>
            {render_select_field(language.document_kind(), "attachment_kind", kinds, "")}
            <label class="button">
                {language.add_files()}
                <input
                    type="file"
                    class="visually-hidden"
                    accept="application/pdf,image/jpeg,image/png"
                    multiple
                    data-upload-input=""
                />
            </label>
            <small class="muted">{language.upload_hint(MAX_ATTACHMENT_MEGABYTES)}</small>
        </div>
    }
    .into_any()
}

/// The stylesheet hides the pane until the island puts a file in it.
fn render_preview_pane(language: Language) -> AnyView {
    view! {
        <section class="attachment-preview" aria-label=language.attachment_preview()>
            <header>
                <h2></h2>
                <button type="button" data-preview="">{language.close_preview()}</button>
            </header>
            <div tabindex="0"></div>
        </section>
    }
    .into_any()
}
