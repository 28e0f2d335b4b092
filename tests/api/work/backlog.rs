//! The backlog's filters, pages and totals.

use chrono::Days;
use serde_json::{Value, json};

use super::{get_json, list_item_ids, receive_request, start_app};
use crate::test_app::{POLICY_PATH, SentRequest, TestApp, get_date_in_days, get_validation_errors};

/// Adds 60 requests, of which 45 wait for a person, and 20 tasks. Many have equal due dates and creation times.
const INSERT_ITEMS: &str = "
    with generated as (
        select gen_random_uuid() as id, key, number,
            (array['received', 'pending_approval', 'returned', 'withdrawn'])[1 + number % 4] as state,
            (select id from users where name = (array['sam', 'lina', null])[1 + number % 3]) as assignee_id,
            get_office_date() + (array[-3, -1, 0, 1, 9])[1 + number % 5] as due_on,
            now() - interval '1 hour' * (array[1, 47, 49, 167, 169, 719, 721])[1 + number % 7] as created_at
        from (select key from policies) policy, generate_series(1, 80) number),
    requests as (
        insert into change_requests (id, policy, state, intake, created_by, assignee_id, due_on, created_at)
        select id, key, state, '{}', 1, assignee_id, due_on, created_at from generated where number <= 60)
    insert into notes (id, policy, author_id, text, assignee_id, due_on, created_at)
    select id, key, 1, 'Call back', assignee_id, due_on, created_at from generated where number > 60";

/// Returns the items of every page for `query`, and the first page's `match_count`.
async fn list_all_items(app: &TestApp, query: &str) -> (Vec<Value>, Value) {
    let mut page = get_json(&app.supervisor, &format!("/backlog?limit=7&{query}")).await;
    let match_count = page["match_count"].take();
    let mut items = Vec::new();
    loop {
        items.append(page["items"].as_array_mut().unwrap());
        let Some(cursor) = page["next"].as_str() else {
            return (items, match_count);
        };
        page = get_json(&app.supervisor, &format!("/backlog?limit=7&{query}&after={cursor}")).await;
    }
}

fn get_text<'a>(item: &'a Value, name: &str) -> &'a str {
    item[name].as_str().unwrap()
}

#[tokio::test]
async fn pages_filters_and_totals_agree() {
    let app = start_app().await;
    app.run_sql(INSERT_ITEMS).await;
    let backlog = get_json(&app.supervisor, "/backlog?limit=200").await;
    let all_items = backlog["items"].as_array().unwrap();
    let today = get_text(&backlog, "today");
    assert_eq!(all_items.len(), 65);
    assert!(all_items.is_sorted_by_key(|item| (get_text(item, "due_on"), get_text(item, "created_at"))));

    let mut creation_times: Vec<&str> = all_items.iter().map(|item| get_text(item, "created_at")).collect();
    creation_times.sort_unstable_by(|left, right| right.cmp(left));
    creation_times.dedup();
    let has_age =
        |item: &Value, indexes: &[usize]| indexes.iter().any(|index| item["created_at"] == creation_times[*index]);
    type ItemPredicate<'a> = &'a dyn Fn(&Value) -> bool;
    let cases: [(&str, ItemPredicate<'_>); 12] = [
        ("kind=", &|_| true),
        ("assignee=LINA", &|item| item["assignee"]["name"] == "lina"),
        ("assignee=-", &|item| item["assignee"].is_null()),
        ("kind=task", &|item| item["kind"] == "task"),
        ("due=overdue", &|item| get_text(item, "due_on") < today),
        ("due=today", &|item| item["due_on"] == today),
        ("due=later", &|item| get_text(item, "due_on") > today),
        ("age=under_2_days", &|item| has_age(item, &[0, 1])),
        ("age=2_to_7_days", &|item| has_age(item, &[2, 3])),
        ("age=7_to_30_days", &|item| has_age(item, &[4, 5])),
        ("age=over_30_days", &|item| has_age(item, &[6])),
        ("assignee=sam&kind=returned&due=overdue", &|item| {
            item["assignee"]["name"] == "sam" && item["kind"] == "returned" && get_text(item, "due_on") < today
        }),
    ];
    for (query, predicate) in cases {
        let expected: Vec<Value> = all_items.iter().filter(|item| predicate(item)).cloned().collect();
        let expected_count = json!(expected.len());
        assert!(!expected.is_empty(), "{query}");
        assert_eq!(list_all_items(&app, query).await, (expected, expected_count), "{query}");
    }
    let mut expected = all_items.clone();
    expected.sort_by_key(|item| [get_text(item, "created_at"), get_text(item, "id")].join(" "));
    assert_eq!(list_all_items(&app, "sort=age").await.0, expected);

    let totals = &backlog["totals"];
    assert_eq!(
        [&totals["open"], &totals["overdue"], &totals["due_today"]],
        [65, 26, 13]
    );
    assert!(totals["by_assignee"][0]["assignee"].is_null());
    for grouping in ["by_assignee", "by_age"] {
        let groups = totals[grouping].as_array().unwrap();
        let overdue_count: i64 = groups.iter().map(|group| group["overdue"].as_i64().unwrap()).sum();
        assert_eq!(overdue_count, 26, "{grouping}");
    }
}

#[tokio::test]
async fn counts_age_from_an_earlier_received_on() {
    let app = start_app().await;
    let recent = receive_request(&app.sam).await;
    let received_on = get_date_in_days(0) - Days::new(40);
    let body = json!({ "description": "New phone", "intake": { "received_on": received_on } });
    let response = app.sam.post(&format!("{POLICY_PATH}/change-requests"), &body).await;
    let backdated = SentRequest::from_json(&response.expect_status(201).to_json());

    let backlog = get_json(&app.supervisor, "/backlog?age=over_30_days").await;
    assert_eq!(list_item_ids(&backlog), [&backdated.id]);
    assert_eq!(backlog["match_count"], 1);
    assert_eq!(backlog["items"][0]["received_at"], format!("{received_on}T00:00:00Z"));
    let backlog = get_json(&app.supervisor, "/backlog?sort=age").await;
    assert_eq!(list_item_ids(&backlog), [&backdated.id, &recent.id]);
}

#[tokio::test]
async fn rejects_agents_and_invalid_filters() {
    let app = TestApp::new().await;
    app.sam.get("/backlog").await.expect_problem(403, "forbidden");
    app.sam.get_page("/backlog").await.expect_status(403);
    let id = uuid::Uuid::nil();
    for (query, expected) in [
        ("assignee=nobody".to_owned(), "assignee no_such_assignee"),
        ("assignee=%00".to_owned(), "assignee control_character"),
        ("kind=late".to_owned(), "kind unknown_choice"),
        ("sort=name".to_owned(), "sort unknown_choice"),
        ("after=7".to_owned(), "after bad_cursor"),
        (format!("after=-99999-01-01_1_{id}"), "after bad_cursor"),
        (format!("after=2027-01-01_{}_{id}", i64::MAX), "after bad_cursor"),
    ] {
        let response = app.supervisor.get(&format!("/backlog?{query}")).await;
        assert_eq!(get_validation_errors(response), [expected], "{query}");
    }
}
