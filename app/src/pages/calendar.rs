//! The page on which admins edit the working calendar.

use chrono::{Datelike, NaiveDate};
use domain::{
    api::{Calendar, Weekday},
    i18n::Language,
};
use leptos::prelude::*;

use super::{
    controls::{OnSuccess, render_api_form, render_input, render_list_checkbox, render_submit_button, render_textarea},
    layout::PageLayout,
    settings::render_settings_title,
};
use crate::widgets::{Tone, render_alert, render_card};

/// Returns the page with the form for `calendar`. `notice` confirms the save that led to it.
pub fn render_calendar_page(layout: PageLayout, calendar: Calendar, notice: Option<&'static str>) -> String {
    let language = layout.language;
    layout.render_page_with_forms(language.working_calendar(), || {
        let alert = notice.map(|text| render_alert(Tone::Success, text));
        vec![
            render_settings_title("/settings/calendar", language),
            render_card(
                language.working_calendar(),
                (alert, render_form(&calendar, language)).into_any(),
            ),
        ]
        .into_any()
    })
}

fn render_form(calendar: &Calendar, language: Language) -> AnyView {
    let time_zone = render_input(language.office_time_zone(), "time_zone", "text", &calendar.time_zone);
    let weekdays = Weekday::ALL.map(|weekday| {
        let is_checked = calendar.working_weekdays.contains(&weekday);
        render_list_checkbox(weekday.label(language), "working_weekdays", weekday.code(), is_checked)
    });
    let holidays = render_date_list(language.holidays(), "holidays", &calendar.holidays, language);
    let extra_days = render_date_list(
        language.extra_working_days(),
        "extra_working_days",
        &calendar.extra_working_days,
        language,
    );
    let version = calendar.version.to_string();
    let contents = view! {
        <input type="number" name="version" value=version hidden />
        <p class="muted">{language.calendar_explanation()}</p>
        <div class="time-zone">{time_zone}<small class="muted">{language.office_time_zone_hint()}</small></div>
        <fieldset><legend>{language.working_weekdays()}</legend><div class="row weekdays">{weekdays}</div></fieldset>
        <div class="date-lists">
            <div>{holidays}<small class="muted">{language.holidays_hint()}</small></div>
            <div>{extra_days}<small class="muted">{language.extra_working_days_hint()}</small></div>
        </div>
        <div>{render_submit_button("primary", language.save(), None)}</div>
    };
    render_api_form(
        "form calendar",
        "PUT /settings/calendar".to_owned(),
        OnSuccess::Navigate("/settings/calendar?saved"),
        vec![contents.into_any()],
    )
}

/// Renders a field with each of `dates` on a line. Its weekday follows it, which shows a mistyped date.
fn render_date_list(label: &'static str, name: &'static str, dates: &[NaiveDate], language: Language) -> AnyView {
    let mut text = String::new();
    for date in dates {
        let weekday = Weekday::ALL[date.weekday().num_days_from_monday() as usize];
        text.push_str(&format!("{date} {}\n", weekday.label(language)));
    }
    render_textarea(label, name, name, &text)
}
