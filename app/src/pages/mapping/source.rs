//! The card that says how the file was read, and that reads it differently or loads another mapping.

use domain::api::{MappingQuestion, SavedMapping};
use leptos::prelude::*;

use super::form::MappingForm;
use crate::{
    pages::controls::{
        OnSuccess, render_api_form, render_hidden_field, render_input, render_select_field, render_submit_button,
    },
    widgets::{Tone, render_alert},
};

/// The most saved mappings that are offered. The select has the others.
const MAX_OFFER_COUNT: usize = 3;

impl MappingForm<'_> {
    /// Renders the card. Its forms are disclosed at first only if no column is known to hold the policy number.
    pub fn render_source_card(&self, saved_mappings: &[SavedMapping]) -> AnyView {
        let language = self.language;
        let lacks_number = self
            .review
            .questions
            .iter()
            .any(|question| matches!(question, MappingQuestion::MissingField { field } if field == "number"));
        let mut forms = vec![self.render_header_row_form()];
        forms.extend(self.render_sheet_form());
        forms.extend(self.render_saved_mapping_form(saved_mappings));
        forms.push(self.render_mapping_file_form());
        view! {
            <section class="card padded import-source">
                <p>{self.import.profile.format_summary(language)}</p>
                {self.render_notices()}
                <details open=lacks_number>
                    <summary>{language.import_source()}</summary>
                    <div class="source-forms">{forms}</div>
                    <small class="muted">{language.read_again_text()}</small>
                </details>
            </section>
        }
        .into_any()
    }

    fn render_notices(&self) -> Vec<AnyView> {
        let language = self.language;
        let profile = &self.import.profile;
        let mut notices = Vec::new();
        if !profile.other_sheets.is_empty() {
            let names = profile.other_sheets.join(language.list_separator());
            notices.push(render_alert(Tone::Warning, language.other_sheets(names)));
        }
        if profile.hidden_row_count > 0 {
            let text = language.hidden_rows_notice(profile.hidden_row_count);
            notices.push(render_alert(Tone::Warning, text));
        }
        if let Some(name) = &self.import.saved_mapping {
            notices.push(render_alert(Tone::Success, language.saved_mapping_in_use(name)));
            return notices;
        }
        // Accepting an offer would discard the changes.
        if let Some(name) = &self.import.edited_mapping {
            notices.push(render_alert(Tone::Info, language.saved_mapping_edited(name)));
            return notices;
        }
        for name in self.review.saved_mappings.iter().take(MAX_OFFER_COUNT) {
            let controls = vec![
                view! { <span>{language.saved_mapping_offer(name)}</span> }.into_any(),
                render_hidden_field("saved_mapping", name),
                render_submit_button("primary", language.use_offered_mapping(), None),
            ];
            notices.push(self.render_change_form("alert tone-info", controls));
        }
        notices
    }

    fn render_header_row_form(&self) -> AnyView {
        let header_row = self.import.profile.header_row.to_string();
        let controls = vec![
            render_input(self.language.header_row_label(), "header_row", "number", header_row),
            render_submit_button("", self.language.read_again(), None),
        ];
        self.render_change_form("row", controls)
    }

    fn render_sheet_form(&self) -> Option<AnyView> {
        let profile = &self.import.profile;
        let sheet = profile.sheet.as_ref().filter(|_| !profile.other_sheets.is_empty())?;
        let names = [sheet].into_iter().chain(&profile.other_sheets);
        let options = names.map(|name| (name, name));
        let controls = vec![
            render_select_field(self.language.sheet_label(), "sheet", options, sheet),
            render_submit_button("", self.language.read_sheet(), None),
        ];
        Some(self.render_change_form("row", controls))
    }

    fn render_saved_mapping_form(&self, saved_mappings: &[SavedMapping]) -> Option<AnyView> {
        if saved_mappings.is_empty() {
            return None;
        }
        let options = saved_mappings.iter().map(|mapping| (&mapping.name, &mapping.name));
        let selected_name = self.import.saved_mapping.as_deref().unwrap_or_default();
        let label = self.language.saved_mapping_label();
        let controls = vec![
            render_select_field(label, "saved_mapping", options, selected_name),
            render_submit_button("", self.language.use_saved_mapping(), None),
        ];
        Some(self.render_change_form("row", controls))
    }

    fn render_mapping_file_form(&self) -> AnyView {
        let controls = vec![
            render_input(self.language.mapping_file_label(), "", "file", ""),
            render_submit_button("", self.language.upload(), None),
        ];
        let route = format!("POST /imports/{}/mapping", self.import_id);
        render_api_form("row", route, OnSuccess::Reload, controls)
    }

    fn render_change_form(&self, class: &'static str, controls: Vec<AnyView>) -> AnyView {
        render_api_form(class, self.get_change_route(), OnSuccess::Reload, controls)
    }
}
