//! The island that lists policies, and updates their lock holders and open requests over the socket.

use domain::{
    api::{
        ClientMessage, HeldLock, PolicyListState, PolicyPage, PolicySummary, SearchFilter, SearchScope, ServerMessage,
    },
    i18n::Language,
    policy::Status,
    values::{ParseInput, Phone},
};
use leptos::prelude::*;

use super::{
    search_box::SearchBox,
    stored_state::{ListState, load_initial_state, store_list_state},
};
use crate::{
    browser::{
        dom::focus_first_match,
        island_context::{IslandContext, IslandProps},
        socket,
    },
    widgets::{
        Banners, Tone, prepend_blank_option, render_badge, render_empty_message, render_pagination, render_policy_link,
        render_reactive_text, render_reactive_view, render_select, render_status_badge, render_table, render_table_row,
    },
};

/// The signals that select which policies are listed.
#[derive(Clone, Copy, Default)]
struct FilterState {
    filter: RwSignal<SearchFilter>,
    cursor_stack: RwSignal<Vec<String>>,
}

impl FilterState {
    /// Applies `update` to the filter, and returns to the first page.
    fn update_filter(self, update: &dyn Fn(&mut SearchFilter)) {
        self.filter.update(update);
        self.cursor_stack.write().clear();
    }
}

/// The search box, the filters and the table of policies. `initial_page` is the result of the default filter.
#[island]
pub fn PolicyList(island_props: IslandProps, initial_page: PolicyPage) -> impl IntoView {
    let context = island_props.provide_island_context();
    let language = context.language;
    let search_box = SearchBox::new(language, initial_page);
    let state = FilterState::default();
    search_on_change(search_box, state);
    let policies = Memo::new(move |_| search_box.result.read().page.policies.clone());
    let list_state = subscribe_to_list_state(context, policies);

    let table = render_reactive_view(move || {
        if policies.read().is_empty() {
            Some(render_empty_message(describe_empty_result(search_box, state, language)))
        } else {
            Some(render_policy_table(policies.get(), list_state, language))
        }
    });
    let next_cursor = Memo::new(move |_| search_box.result.read().page.next.clone());
    let contents = view! {
        {render_scope_select(state, language)}
        {render_status_select(state, language)}
        <span class="visually-hidden" role="status">{render_reactive_text(move || search_box.describe_result())}</span>
        <section class="card">{table}{render_pagination(next_cursor, state.cursor_stack)}</section>
    };
    let on_input = Callback::new(move |()| state.update_filter(&|filter| filter.q = search_box.get_query_text()));
    let focus_first_row = Callback::new(move |()| {
        if let Some(form) = search_box.form_ref.get_untracked() {
            focus_first_match(&form, "tbody a");
        }
    });
    view! {
        <Banners locks_available=Memo::new(move |_| list_state.read().locks.iter().all(|lock| lock.confirmed)) />
        {search_box.render_form("policy-list", on_input, focus_first_row, contents.into_any())}
    }
}

/// Restores `state` on hydration, and then stores it and searches whenever it changes.
fn search_on_change(search_box: SearchBox, state: FilterState) {
    Effect::new(move |previous_run: Option<()>| {
        let is_first_run = previous_run.is_none();
        if is_first_run {
            let (filter, cursors) = load_initial_state(search_box.get_query_text());
            if let Some(input) = search_box.input_ref.get_untracked() {
                input.set_value(&filter.q);
            }
            state.filter.set(filter);
            state.cursor_stack.set(cursors);
        }
        let list_state: ListState = (state.filter.get(), state.cursor_stack.get());
        store_list_state(&list_state);
        // The server has already rendered the result of the default state.
        if is_first_run && list_state == ListState::default() {
            return;
        }
        let (filter, cursors) = list_state;
        search_box.run_search(SearchFilter {
            after: cursors.last().cloned(),
            ..filter
        });
    });
}

/// Opens the socket, and returns a signal with the state of `policies`. It subscribes again after each connection and
/// each change of `policies`.
fn subscribe_to_list_state(context: IslandContext, policies: Memo<Vec<PolicySummary>>) -> RwSignal<PolicyListState> {
    let build_initial_state = move || PolicyListState {
        locks: policies.read().iter().flat_map(|policy| policy.locks.clone()).collect(),
        open_request_counts: Vec::new(),
    };
    let send_subscription = move || {
        let numbers = policies.read().iter().map(|policy| policy.number.clone()).collect();
        socket::send_message(&ClientMessage::WatchListState(numbers));
    };
    let list_state = RwSignal::new(untrack(build_initial_state));
    Effect::new(move || {
        list_state.set(build_initial_state());
        send_subscription();
    });
    Effect::new(move || {
        socket::open_socket(context, move |message| match message {
            ServerMessage::Welcome { .. } => untrack(send_subscription),
            ServerMessage::ListState(latest_state) => list_state.set(latest_state),
            _ => {}
        });
    });
    list_state
}

fn render_scope_select(state: FilterState, language: Language) -> AnyView {
    let options = SearchScope::list_options(language);
    let selected_code = Memo::new(move |_| state.filter.read().scope.code());
    let on_change = Callback::new(move |code: String| {
        state.update_filter(&|filter| filter.scope = SearchScope::parse(&code).unwrap_or_default());
    });
    render_select(language.show(), options, selected_code, on_change)
}

fn render_status_select(state: FilterState, language: Language) -> AnyView {
    let options = prepend_blank_option(language.any_status(), Status::list_options(language));
    let selected_code = Memo::new(move |_| state.filter.read().status.map_or("", Status::code));
    let on_change = Callback::new(move |code: String| {
        state.update_filter(&|filter| filter.status = Status::parse(&code).ok());
    });
    render_select(language.status(), options, selected_code, on_change)
}

/// Returns why no policy is listed: none exists, none matches, or the request failed.
fn describe_empty_result(search_box: SearchBox, state: FilterState, language: Language) -> String {
    let is_unfiltered_result = search_box
        .result
        .with(|result| result.filter == SearchFilter::default() && result.error_message.is_none());
    if is_unfiltered_result && *state.filter.read() == SearchFilter::default() {
        language.no_policies().to_owned()
    } else {
        search_box.describe_result()
    }
}

fn render_policy_table(
    policies: Vec<PolicySummary>,
    list_state: RwSignal<PolicyListState>,
    language: Language,
) -> AnyView {
    let columns = [
        (language.policy_number(), ""),
        (language.owner(), ""),
        (language.phone(), ""),
        (language.insured(), ""),
        (language.plan(), ""),
        (language.status(), ""),
        (language.issued_on(), ""),
        (language.list_in_progress(), "holders"),
    ];
    let rows: Vec<AnyView> = policies
        .into_iter()
        .map(|policy| render_policy_row(policy, list_state, language))
        .collect();
    render_table(&columns, rows.into_any())
}

fn render_policy_row(policy: PolicySummary, list_state: RwSignal<PolicyListState>, language: Language) -> AnyView {
    let link = render_policy_link(&policy.number);
    let phone = policy.phone.as_ref().map_or_default(Phone::format_grouped);
    let number = policy.number;
    let initial_request_count = policy.open_request_count;
    let holders = render_reactive_view(move || {
        let mut badges = Vec::new();
        let list_state = list_state.read();
        for lock in &list_state.locks {
            if lock.policy == number {
                badges.push(render_holder_badge(lock, language));
            }
        }
        let live_count = list_state
            .open_request_counts
            .iter()
            .find(|(listed, _)| *listed == number);
        match live_count.map_or(initial_request_count, |(_, count)| *count) {
            0 => {}
            1 => badges.push(render_badge(Tone::Info, language.one_open_request())),
            count => badges.push(render_badge(Tone::Info, language.open_request_badge(count))),
        }
        Some(badges.into_any())
    });
    render_table_row(vec![
        ("", link),
        ("", policy.owner.into_any()),
        ("nowrap", phone.into_any()),
        ("", policy.insured.into_any()),
        ("", policy.plan.into_any()),
        ("", render_status_badge(policy.status, language)),
        ("nowrap", language.format_date(policy.issued_on).into_any()),
        ("", holders),
    ])
}

fn render_holder_badge(lock: &HeldLock, language: Language) -> AnyView {
    let text = [&lock.holder_name, lock.section.label(language)].join(" · ");
    if lock.confirmed {
        render_badge(Tone::Warning, text)
    } else {
        render_badge(Tone::Neutral, language.with_remark(text, language.unconfirmed()))
    }
}
