//! Who asked for a change and how, and who is handling it.

use chrono::NaiveDate;
use domain::{
    api::{ChangeRequest, UserSummary},
    i18n::Language,
    policy::{Channel, VerificationMethod},
    values::ParseInput,
};
use leptos::prelude::*;

use crate::widgets::{render_card, render_description_item};

/// Renders each detail that `request` has.
pub(super) fn render_intake_card(request: &ChangeRequest, language: Language) -> AnyView {
    let intake = &request.intake;
    let format_date = |text: &str| NaiveDate::parse(text).map_or_default(|date| language.format_date(date));
    let format_user = |user: &Option<UserSummary>| user.as_ref().map_or_default(|user| user.full_name.clone());
    let channel = Channel::parse(&intake.channel).map_or("", |channel| channel.label(language));
    let verification = VerificationMethod::parse(&intake.verification).map_or("", |method| method.label(language));
    let mut details = vec![
        (language.intake_applicant(), intake.applicant.clone()),
        (language.intake_channel(), channel.to_owned()),
        (language.intake_verification(), verification.to_owned()),
        (language.intake_signed_on(), format_date(&intake.signed_on)),
        (language.intake_received_on(), format_date(&intake.received_on)),
        (language.request_author(), format_user(&request.author)),
        (language.endorsement_approver(), format_user(&request.approver)),
    ];
    if request.state.is_open() {
        let due_date = request.due_on.map_or_default(|date| language.format_date(date));
        details.push((language.request_assignee(), format_user(&request.assignee)));
        details.push((language.request_due_date(), due_date));
    }

    let mut items = Vec::new();
    for (label, text) in details {
        if !text.is_empty() {
            items.push(render_description_item("", label, text.into_any()));
        }
    }
    render_card(language.request_details(), view! { <dl>{items}</dl> }.into_any())
}
