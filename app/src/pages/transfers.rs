//! The pages that start an import or an export, and that show one.

use domain::{
    api::{API_PREFIX, ExportFormat, ExportSubject, Permission, Progress, Role, SavedMapping, Transfer, TransferState},
    i18n::Language,
    policy::Status,
};
use leptos::prelude::*;

use super::{
    controls::{
        OPEN_TRANSFER_PAGE, OnSuccess, render_api_form, render_checkbox_field, render_confirmed_button, render_input,
        render_select_field, render_submit_button,
    },
    import_outcome::render_import_outcome,
    layout::PageLayout,
    mapping::{MappingPageData, render_mapping_forms},
    page_parts::{render_local_time, render_page_title, render_plain_table},
};
use crate::{
    browser::{island_context::IslandProps, url::encode_url_component},
    islands::transfer_progress::TransferProgress,
    widgets::{Tone, prepend_blank_option, render_alert, render_badge, render_card, render_link},
};

/// Returns the page with the import and export forms that the user has permission for, the user's `transfers`, and
/// `saved_mappings`.
pub fn render_transfers_page(
    layout: PageLayout,
    transfers: Vec<Transfer>,
    saved_mappings: Vec<SavedMapping>,
) -> String {
    let language = layout.language;
    let role = layout.user.as_ref().map_or_default(|user| user.role);
    layout.render_page_with_forms(language.transfers(), || {
        let can_import = role.has_permission(Permission::Import);
        let import_card = can_import.then(|| render_import_card(language));
        let transfer_list = (!transfers.is_empty()).then(|| render_transfer_list(transfers, language));
        let mapping_list = (!saved_mappings.is_empty()).then(|| render_mapping_list(saved_mappings, language));
        view! {
            {render_page_title(language.transfers(), ())}
            {import_card}
            {render_export_card(role, language)}
            {transfer_list}
            {mapping_list}
        }
        .into_any()
    })
}

/// Returns the page of `transfer`: its progress while it runs, and otherwise an import's outcome and mapping or an
/// export's download link. `mapping_data` is that of an import that is not running.
pub fn render_transfer_page(layout: PageLayout, transfer: Transfer, mapping_data: Option<MappingPageData>) -> String {
    let language = layout.language;
    let island_props = layout.to_island_props();
    let (state_tone, state_label) = describe_state(&transfer, language);
    let Transfer {
        id,
        name,
        progress,
        failure,
        import,
        ..
    } = transfer;
    layout.render_page_with_forms(&name, || {
        let path = format!("/transfers/{id}");
        let result_url = format!("{API_PREFIX}{path}/result");
        let state_badge = render_badge(state_tone, state_label);
        let delete_form = render_delete_form(&path, language);
        let mut parts = vec![render_page_title(&name, (state_badge, delete_form))];
        if let Some(failure) = failure {
            parts.push(render_alert(Tone::Error, failure));
        }

        if progress.state == TransferState::Running {
            parts.push(render_progress_card(island_props, format!("{path}/progress"), progress));
        } else if let Some((import, mapping_data)) = import.zip(mapping_data) {
            if let Some(outcome) = import.outcome.clone() {
                parts.push(render_import_outcome(outcome, result_url, language));
            }
            parts.push(render_mapping_forms(id, &import, &mapping_data, language));
        } else if progress.state == TransferState::Finished {
            parts.push(render_download_card(result_url, progress, language));
        }
        parts.into_any()
    })
}

/// Returns the tone and the label of the state of `transfer`. A dry run is never called finished, and an import
/// whose outcome is outdated is ready again.
fn describe_state(transfer: &Transfer, language: Language) -> (Tone, &'static str) {
    let outcome = transfer.import.as_ref().and_then(|import| import.outcome.as_ref());
    let state = match transfer.progress.state {
        TransferState::Finished if outcome.is_some_and(|outcome| outcome.is_outdated) => TransferState::Ready,
        state => state,
    };
    match state {
        TransferState::Running if transfer.is_dry_run => (Tone::Info, language.dry_run_running()),
        TransferState::Finished if transfer.is_dry_run => (Tone::Info, language.dry_run_finished()),
        TransferState::Failed if transfer.is_dry_run => (Tone::Error, language.dry_run_failed()),
        TransferState::Ready => (Tone::Neutral, state.label(language)),
        TransferState::Running => (Tone::Info, state.label(language)),
        TransferState::Finished => (Tone::Success, state.label(language)),
        TransferState::Failed => (Tone::Error, state.label(language)),
    }
}

fn render_import_card(language: Language) -> AnyView {
    let template_links = ExportFormat::ALL.map(|format| {
        let url = format!("{API_PREFIX}/import-template?format={}", format.code());
        render_link(url, format.label(language))
    });
    let controls = vec![
        view! {
            <label class="drop-zone">
                <span>{language.drop_file()}</span>
                <input type="file" required />
            </label>
        }
        .into_any(),
        render_input(language.optional_sheet(), "sheet", "text", ""),
        render_input(language.optional_header_row(), "header_row", "number", ""),
        render_input(language.optional_encoding(), "encoding", "text", ""),
        render_submit_button("primary", language.upload(), None),
        view! { <progress aria-label=language.upload()></progress> }.into_any(),
        view! {
            <p class="row">
                <span class="muted">{language.import_text()}</span>
                <span class="muted align-end">{language.import_template()}</span>
                {Vec::from(template_links)}
            </p>
        }
        .into_any(),
    ];
    let form = render_api_form("inline", "POST /imports".to_owned(), OPEN_TRANSFER_PAGE, controls);
    render_card(language.import(), form)
}

fn render_export_card(role: Role, language: Language) -> AnyView {
    let statuses = prepend_blank_option(language.any_status(), Status::list_options(language));
    let mut controls = vec![
        render_select_field(language.what(), "subject", ExportSubject::list_options(language), ""),
        render_select_field(language.format(), "format", ExportFormat::list_options(language), ""),
        render_input(language.export_search(), "q", "text", ""),
        render_select_field(language.status(), "status", statuses, ""),
        render_submit_button("primary", language.export(), None),
    ];
    if role.has_permission(Permission::ExportUnmasked) {
        let label = language.reveal_identities();
        controls.push(render_checkbox_field(label, "reveal_identities", false));
    }
    let form = render_api_form("inline", "POST /exports".to_owned(), OPEN_TRANSFER_PAGE, controls);
    render_card(language.export(), form)
}

fn render_transfer_list(transfers: Vec<Transfer>, language: Language) -> AnyView {
    let titles = [language.file(), language.when(), language.status()];
    let rows = transfers.into_iter().map(|transfer| {
        let (state_tone, state_label) = describe_state(&transfer, language);
        vec![
            render_link(format!("/transfers/{}", transfer.id), transfer.name),
            render_local_time(transfer.created_at, language),
            render_badge(state_tone, state_label),
        ]
    });
    render_card(language.your_transfers(), render_plain_table(&titles, rows))
}

/// Each name is a link to its mapping file.
fn render_mapping_list(mappings: Vec<SavedMapping>, language: Language) -> AnyView {
    let titles = [
        language.mapping_name(),
        language.columns(),
        language.when(),
        language.actions(),
    ];
    let rows = mappings.into_iter().map(|mapping| {
        let path = format!("/mappings/{}", encode_url_component(&mapping.name));
        let warning = language.delete_mapping_warning(&mapping.name);
        let button = render_confirmed_button(language.delete_saved_mapping(), warning, None);
        vec![
            render_link(format!("{API_PREFIX}{path}"), mapping.name),
            mapping.column_count.into_any(),
            render_local_time(mapping.saved_at, language),
            render_api_form("row", format!("DELETE {path}"), OnSuccess::Reload, vec![button]),
        ]
    });
    render_card(language.saved_mappings(), render_plain_table(&titles, rows))
}

fn render_delete_form(transfer_path: &str, language: Language) -> AnyView {
    let route = format!("DELETE {transfer_path}");
    let button = render_submit_button("danger", language.delete_file(), None);
    render_api_form("row align-end", route, OnSuccess::Navigate("/transfers"), vec![button])
}

fn render_progress_card(island_props: IslandProps, path: String, initial_progress: Progress) -> AnyView {
    view! {
        <section class="card padded">
            <TransferProgress island_props path initial_progress />
        </section>
    }
    .into_any()
}

fn render_download_card(result_url: String, progress: Progress, language: Language) -> AnyView {
    let row_count = progress.processed_row_count;
    view! {
        <section class="card padded row">
            <a class="button primary" href=result_url>{language.download()}</a>
            <span class="muted">{language.rows_done(row_count, row_count)}</span>
        </section>
    }
    .into_any()
}
