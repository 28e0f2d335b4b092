//! The summary of the owner and the insured.

use domain::policy::{Basic, Party, PartyKind};
use leptos::prelude::*;

use super::{context::SummaryContext, identity_number::render_identity_number};
use crate::widgets::render_description_item;

/// Renders one description list for each party.
pub(super) fn render_basic(context: SummaryContext<'_>, basic: &Basic) -> AnyView {
    let language = context.language;
    let owner = &basic.owner;
    let parties = match &basic.insured {
        None => {
            let title = language.owner_and_insured();
            vec![render_party(context, "owner", title, owner.name.clone(), owner)]
        }
        Some(insured) => {
            let owner_name = language.with_remark(&owner.name, basic.owner_relation.label(language));
            vec![
                render_party(context, "owner", language.owner(), owner_name, owner),
                render_party(context, "insured", language.insured(), insured.name.clone(), insured),
            ]
        }
    };
    parties.into_any()
}

/// Renders `party`. `field_prefix` is the first segment of its fields' names.
fn render_party(
    context: SummaryContext<'_>,
    field_prefix: &str,
    title: &'static str,
    display_name: String,
    party: &Party,
) -> AnyView {
    let language = context.language;
    let render_item = |label: &'static str, text: String| render_description_item("", label, text.into_any());
    let render_wide_item = |label: &'static str, text: String| render_description_item("wide", label, text.into_any());

    let mut items = vec![render_item(title, display_name)];
    if party.kind != PartyKind::Person {
        items.push(render_item(language.kind(), party.kind.label(language).to_owned()));
    }
    if let Some(born_on) = party.born_on {
        let age = context.validation_context.today.years_since(born_on).unwrap_or(0);
        let text = language.with_remark(language.format_date(born_on), age);
        items.push(render_item(language.born_on(), text));
    }
    if let Some(identity) = &party.identity {
        let number = render_identity_number(context, identity, None, format!("{field_prefix}.identity.number"));
        items.push(render_description_item("", identity.kind.label(language), number));
    }
    if let Some(phone) = &party.phone {
        items.push(render_item(language.phone(), phone.format_grouped()));
    }
    if let Some(sex) = party.sex {
        items.push(render_item(language.sex(), sex.label(language).to_owned()));
    }
    if let Some(occupation) = &party.occupation {
        items.push(render_item(language.occupation(), occupation.clone()));
    }
    if let Some(email) = &party.email {
        items.push(render_wide_item(language.email(), email.as_str().to_owned()));
    }
    if let Some(address) = &party.address {
        items.push(render_wide_item(language.address(), address.clone()));
    }
    view! { <dl>{items}</dl> }.into_any()
}
