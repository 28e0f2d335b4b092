//! The page on which an admin sets which changes need approval.

use domain::{
    i18n::Language,
    policy::{ApprovalRules, ChangeType},
    values::Currency,
};
use leptos::prelude::*;

use super::{
    controls::{
        OnSuccess, render_api_form, render_hidden_field, render_hidden_number, render_input, render_list_checkbox,
        render_submit_button,
    },
    layout::PageLayout,
    settings::render_settings_title,
};
use crate::widgets::{Tone, render_alert, render_alert_with_action, render_link};

const PAGE_PATH: &str = "/settings/approval-rules";
const SAVED_URL: &str = "/settings/approval-rules?show=saved";
const RECOMMENDED_URL: &str = "/settings/approval-rules?show=recommended";

/// The number of currencies at the start of the list whose thresholds are always visible.
const MAIN_CURRENCY_COUNT: usize = 2;

/// What the form of the approval rules starts with.
#[derive(Clone, Copy, Default, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RulesView {
    /// The current rules.
    #[default]
    Current,
    /// The current rules, with the confirmation of a save.
    Saved,
    /// The recommended rules, which apply only once the form is saved.
    Recommended,
}

/// Returns the page of the approval rules. Its form replaces only the version that `current_rules` has.
pub fn render_approval_rules_page(layout: PageLayout, current_rules: ApprovalRules, rules_view: RulesView) -> String {
    let language = layout.language;
    let version = current_rules.version.unwrap_or_default();
    let rules = match rules_view {
        RulesView::Current | RulesView::Saved => current_rules,
        RulesView::Recommended => ApprovalRules::recommended(),
    };
    let title = language.settings_approval_rules();
    layout.render_page_with_forms(title, || {
        let introduction = view! {
            <header>
                <h2>{title}</h2>
                <a class="button align-end" href=RECOMMENDED_URL>{language.use_recommended_rules()}</a>
            </header>
            <p class="padded muted">{language.rules_introduction()}</p>
        };
        let save_button = render_submit_button("primary align-end", language.save_rules(), None);
        let contents = vec![
            render_hidden_number("version", version),
            introduction.into_any(),
            render_change_types(&rules, language),
            render_thresholds(&rules, language),
            view! { <footer>{save_button}</footer> }.into_any(),
        ];
        let route = format!("PUT {PAGE_PATH}");
        view! {
            {render_settings_title(PAGE_PATH, language)}
            {render_notice(rules_view, language)}
            {render_api_form("card approval-rules", route, OnSuccess::Navigate(SAVED_URL), contents)}
        }
        .into_any()
    })
}

fn render_notice(rules_view: RulesView, language: Language) -> Option<AnyView> {
    match rules_view {
        RulesView::Current => None,
        RulesView::Saved => Some(render_alert(Tone::Success, language.rules_were_saved())),
        RulesView::Recommended => {
            let link = render_link(PAGE_PATH.to_owned(), language.show_current_rules());
            Some(render_alert_with_action(
                Tone::Info,
                language.recommended_rules_shown(),
                Some(link),
            ))
        }
    }
}

fn render_change_types(rules: &ApprovalRules, language: Language) -> AnyView {
    let lists = [
        (language.rules_need_approval(), "change_types", &rules.change_types),
        (
            language.rules_need_attachment(),
            "attachment_required",
            &rules.attachment_required,
        ),
    ];
    let mut rows = Vec::new();
    for change_type in ChangeType::ALL {
        let mut checkboxes = Vec::new();
        for (label, list_name, selected_types) in lists {
            let is_checked = selected_types.contains(&change_type);
            checkboxes.push(render_list_checkbox(label, list_name, change_type.code(), is_checked));
        }
        // No change has this type. Its row is still sent, so that a save preserves its rule.
        let is_hidden = change_type == ChangeType::HeaderCorrection;
        let label = change_type.label(language);
        let row = view! {
            <div class="rule" role="group" aria-label=label hidden=is_hidden><b>{label}</b>{checkboxes}</div>
        };
        rows.push(row.into_any());
    }
    rows.into_any()
}

/// Renders a field for each currency. One that is rarely used and has no threshold is collapsed.
fn render_thresholds(rules: &ApprovalRules, language: Language) -> AnyView {
    let mut visible_currencies = Vec::new();
    let mut collapsed_currencies = Vec::new();
    for (index, (code, _)) in Currency::list_options(language).into_iter().enumerate() {
        let threshold = rules
            .thresholds
            .iter()
            .find(|threshold| threshold.currency.code() == code);
        let amount = threshold.and_then(|threshold| threshold.parse_face_amount());
        if amount.is_some() || index < MAIN_CURRENCY_COUNT {
            visible_currencies.push((code, amount.map_or_default(|amount| amount.format_grouped())));
        } else {
            collapsed_currencies.push((code, String::new()));
        }
    }

    // The indexes follow the order of the document, as `ApiForms` requires.
    let visible_count = visible_currencies.len();
    let mut fields = Vec::new();
    for (index, (code, amount)) in visible_currencies.into_iter().chain(collapsed_currencies).enumerate() {
        fields.push(vec![
            render_hidden_field(format!(r#"["thresholds",{index},"currency"]"#), code),
            render_input(code, format!(r#"["thresholds",{index},"face_amount"]"#), "text", amount),
        ]);
    }
    let collapsed_fields = fields.split_off(visible_count);
    view! {
        <div class="form thresholds">
            <h2>{language.rules_thresholds()}</h2>
            <p class="muted">{language.rules_thresholds_text()}</p>
            <div class="fields">{fields}</div>
            <details>
                <summary>{language.rules_other_currencies()}</summary>
                <div class="fields">{collapsed_fields}</div>
            </details>
        </div>
    }
    .into_any()
}
