//! The prompt that asks whether an edited name belongs to the same person as the saved name.

use domain::{editor::Input, form::FieldPath};
use leptos::{
    prelude::*,
    task::{spawn_local, tick},
};

use super::{change_signal::create_change_signal, section_form::SectionForm};
use crate::{
    browser::{
        dom::{find_element, focus_first_match},
        island_context::use_language,
        random::generate_uuid,
    },
    widgets::{render_button, render_reactive_text, render_reactive_view},
};

/// Renders the question about the name at `path`, while `form` has one.
pub(super) fn render_name_question(form: SectionForm, path: FieldPath) -> AnyView {
    let language = use_language();
    let on_input = form.binding.on_input;
    let questions = form.name_questions;
    let path = StoredValue::new(path);
    let text = create_change_signal(move || {
        let questions = questions.read();
        let question = questions.iter().find(|question| question.path == *path.read_value())?;
        Some(language.same_person_question(question.typed_name.trim(), &question.saved_name))
    });
    let is_open = Memo::new(move |_| text.read().is_some());

    let keep_person = move || {
        let path = path.get_value();
        on_input.run(Input::SamePerson(path.clone()));
        focus_field(path);
    };
    let replace_person = move || {
        let path = path.get_value();
        let new_row_id = generate_uuid();
        on_input.run(Input::DifferentPerson {
            path: path.clone(),
            new_row_id,
        });
        focus_field(FieldPath {
            row: path.row.map(|_| new_row_id),
            ..path
        });
    };
    render_reactive_view(move || {
        if !is_open.get() {
            return None;
        }
        let prompt = view! {
            <div
                class="alert tone-warning name-question"
                role="group"
                tabindex="-1"
                aria-label=language.same_person_title()
            >
                <span>{render_reactive_text(move || text.get().unwrap_or_default())}</span>
                <div class="row">
                    {render_button("", language.answer_same_person(), keep_person)}
                    {render_button("", language.answer_different_person(), replace_person)}
                </div>
            </div>
        };
        Some(prompt.into_any())
    })
}

/// Focuses the input at `path` after the next render, which removes the button that has the focus.
fn focus_field(path: FieldPath) {
    spawn_local(async move {
        tick().await;
        let container_selector = match path.row {
            Some(row_id) => format!("[id='{row_id}']"),
            None => "main".to_owned(),
        };
        if let Some(container) = find_element(&container_selector) {
            focus_first_match(&container, &format!("[name='{}']", path.field));
        }
    });
}
