//! A search input with its requests and its keyboard navigation.

use domain::{
    api::{PolicyPage, SearchFilter},
    i18n::Language,
};
use leptos::{
    ev::{KeyboardEvent, SubmitEvent},
    html,
    prelude::*,
    task::spawn_local,
};
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use crate::browser::{
    api,
    dom::{add_shortcut_listener, is_input_focused, navigate_to},
};

/// A response, with the filter of its request.
#[derive(Clone, Default)]
pub(super) struct SearchResult {
    pub filter: SearchFilter,
    /// Empty if the request failed.
    pub page: PolicyPage,
    pub error_message: Option<String>,
}

/// The state of a search input and its latest result.
#[derive(Clone, Copy)]
pub(super) struct SearchBox {
    pub result: RwSignal<SearchResult>,
    pub input_ref: NodeRef<html::Input>,
    /// The form that contains the input and the results.
    pub form_ref: NodeRef<html::Form>,
    language: Language,
    /// The filter of the latest `run_search`, which `result` may not have caught up with.
    requested_filter: RwSignal<SearchFilter>,
    is_request_in_flight: StoredValue<bool>,
    /// Whether the user has pressed Enter, and the result of `requested_filter` is still to be opened.
    is_submit_pending: RwSignal<bool>,
}

impl SearchBox {
    /// Returns a search box with `initial_page` as the result of the default filter.
    pub(super) fn new(language: Language, initial_page: PolicyPage) -> Self {
        Self {
            result: RwSignal::new(SearchResult {
                page: initial_page,
                ..SearchResult::default()
            }),
            input_ref: NodeRef::new(),
            form_ref: NodeRef::new(),
            language,
            requested_filter: RwSignal::default(),
            is_request_in_flight: StoredValue::new(false),
            is_submit_pending: RwSignal::new(false),
        }
    }

    /// Searches with `filter`, and sets `result`. One request is in flight at a time, so responses arrive in order,
    /// and a filter that is replaced while it waits is never sent.
    pub(super) fn run_search(self, filter: SearchFilter) {
        self.requested_filter.set(filter);
        self.is_submit_pending.set(false);
        if !self.is_request_in_flight.get_value() {
            self.is_request_in_flight.set_value(true);
            spawn_local(self.fetch_until_current());
        }
    }

    /// Repeats the request until `result` is for `requested_filter`.
    async fn fetch_until_current(self) {
        while self.is_request_in_flight.get_value() {
            let filter = self.requested_filter.get_untracked();
            let request = api::build_post("/searches".to_owned(), &filter);
            let response = request.fetch_json::<PolicyPage>(self.language).await;
            let is_outdated = filter != *self.requested_filter.read_untracked();
            self.is_request_in_flight.set_value(is_outdated);
            let error_message = response.as_ref().err().map(|problem| problem.get_message());
            self.result.set(SearchResult {
                filter,
                page: response.unwrap_or_default(),
                error_message,
            });
        }
    }

    /// Returns the input's text, or an empty string before it is mounted.
    pub(super) fn get_query_text(self) -> String {
        self.input_ref.get_untracked().map_or_default(|input| input.value())
    }

    /// Returns the number of results or the error as a sentence, which screen readers also announce.
    pub(super) fn describe_result(self) -> String {
        let result = self.result.read();
        if let Some(message) = &result.error_message {
            return message.clone();
        }
        match result.page.policies.len() {
            0 => self.language.no_matches().to_owned(),
            count if result.page.next.is_some() => self.language.found_more(count),
            count => self.language.found(count),
        }
    }

    /// Renders the form, with `contents` after the input. Enter opens the result if there is exactly one, and
    /// otherwise calls `on_ambiguous_submit`.
    pub(super) fn render_form(
        self,
        class: &'static str,
        on_input: Callback<()>,
        on_ambiguous_submit: Callback<()>,
        contents: AnyView,
    ) -> AnyView {
        let is_hydrated = RwSignal::new(false);
        Effect::new(move || {
            is_hydrated.set(true);
            add_shortcut_listener(move |event| self.handle_key(event));
        });
        Effect::new(move || {
            let result = self.result.read();
            if self.is_submit_pending.get() && result.filter == *self.requested_filter.read() {
                self.is_submit_pending.set(false);
                match result.page.policies.as_slice() {
                    [policy] => navigate_to(&policy.number.to_url_path()),
                    _ => untrack(|| on_ambiguous_submit.run(())),
                }
            }
        });
        let handle_submit = move |event: SubmitEvent| {
            event.prevent_default();
            self.is_submit_pending.set(true);
        };
        view! {
            <form role="search" class=class action="/policies" node_ref=self.form_ref on:submit=handle_submit>
                <input
                    type="search"
                    name="q"
                    node_ref=self.input_ref
                    maxlength="200"
                    autocomplete="off"
                    spellcheck="false"
                    aria-keyshortcuts="/"
                    aria-label=self.language.search()
                    placeholder=self.language.search_hint()
                    on:input=move |_| on_input.run(())
                />
                // A disabled default button blocks implicit submission, which would put the query in the URL.
                <button hidden disabled=move || !is_hydrated.get()>{self.language.search()}</button>
                <kbd aria-hidden="true">"/"</kbd>
                {contents}
            </form>
        }
        .into_any()
    }

    /// Focuses the input on `/`, and moves the focus on the up and down arrows.
    fn handle_key(self, event: &KeyboardEvent) {
        if event.ctrl_key() || event.meta_key() || event.alt_key() {
            return;
        }
        match event.key().as_str() {
            "/" if !is_input_focused() => {
                event.prevent_default();
                if let Some(input) = self.input_ref.get_untracked() {
                    _ = input.focus();
                    input.select();
                }
            }
            "ArrowDown" => self.move_focus(event, 1),
            "ArrowUp" => self.move_focus(event, -1),
            _ => {}
        }
    }

    /// Moves the focus by `offset` among the input and the form's links, if one of them has it.
    fn move_focus(self, event: &KeyboardEvent, offset: i32) {
        let Some(form) = self.form_ref.get_untracked() else {
            return;
        };
        let Ok(targets) = form.query_selector_all("[name=q], a") else {
            return;
        };
        let focused_element = document().active_element();
        let is_focused = |index: &u32| targets.item(*index).as_ref() == focused_element.as_deref();
        let Some(focused_index) = (0..targets.length()).find(is_focused) else {
            return;
        };
        event.prevent_default();
        if let Some(index) = focused_index.checked_add_signed(offset)
            && let Some(target) = targets.item(index)
        {
            _ = target.unchecked_into::<HtmlElement>().focus();
        }
    }
}
