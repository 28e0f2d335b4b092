//! Reassignment of requests and tasks.

use serde_json::{Value, json};
use sqlx::Executor;

use super::{add_task, get_json, list_item_ids, receive_request, send_request, start_app};
use crate::{
    support::{Client, Response},
    test_app::{SentRequest, TestApp, get_validation_errors},
};

/// Returns the id and the current stamp of each of `ids`.
async fn read_stamps(app: &TestApp, ids: &[&str]) -> Value {
    let backlog = get_json(&app.supervisor, "/backlog").await;
    let items = backlog["items"].as_array().unwrap();
    let find_stamp = |id: &str| &items.iter().find(|item| item["id"] == id).unwrap()["stamp"];
    ids.iter()
        .map(|id| json!({ "id": id, "stamp": find_stamp(id) }))
        .collect()
}

async fn post_reassignment(client: &Client, assignee: &str, items: &Value) -> Response {
    client
        .post("/reassignments", &json!({ "assignee": assignee, "items": items }))
        .await
}

/// Reassigns `items` as the supervisor, and returns each outcome.
async fn reassign_items(app: &TestApp, assignee: &str, items: &Value) -> Vec<String> {
    let report = post_reassignment(&app.supervisor, assignee, items)
        .await
        .expect_status(200)
        .to_json();
    let results = report["results"].as_array().unwrap();
    results
        .iter()
        .map(|result| result["outcome"].as_str().unwrap().to_owned())
        .collect()
}

async fn disable_account(app: &TestApp, name: &str) {
    let path = format!("/accounts/{name}");
    app.admin
        .call_api("PATCH", &path, r#"{"disabled":true}"#)
        .await
        .expect_status(200);
}

#[tokio::test]
async fn reassigns_a_disabled_users_work_and_records_it_once() {
    let app = start_app().await;
    let returned = send_request(&app.sam, "phone").await;
    returned
        .decline_as(&app.supervisor, "return", "No signature")
        .await
        .expect_status(200);
    let received = receive_request(&app.sam).await;
    let task = add_task(&app, &app.sam, 0).await;
    disable_account(&app, "sam").await;
    let page = app.admin.get_page("/accounts/sam").await.expect_status(200);
    assert!(page.as_text().contains("is disabled, and still has open work (3)"));
    let backlog = get_json(&app.supervisor, "/backlog?assignee=sam").await;
    assert_eq!(backlog["totals"]["by_assignee"][0]["disabled"], true);

    let items = read_stamps(&app, &[&returned.id, &received.id, &task]).await;
    post_reassignment(&app.lina, "lina", &items)
        .await
        .expect_problem(403, "forbidden");
    assert_eq!(reassign_items(&app, "Li Na", &items).await, ["reassigned"; 3]);
    assert_eq!(reassign_items(&app, "lina", &items).await, ["unchanged"; 3]);

    assert_eq!(get_json(&app.lina, "/work/count").await["count"], 3);
    let request = returned.read_as(&app.lina).await;
    let last_step = request["events"].as_array().unwrap().last().unwrap();
    assert_eq!(
        [
            &last_step["kind"],
            &last_step["user"]["name"],
            &last_step["assignee"]["name"]
        ],
        ["reassigned", "ada", "lina"]
    );
    assert_eq!(request["can_revise"], true);
    let trail = app
        .supervisor
        .get_page("/audit?kind=reassignment")
        .await
        .expect_status(200);
    assert_eq!(trail.as_text().matches("sam → lina").count(), 3);
    assert!(
        !app.admin
            .get_page("/accounts/sam")
            .await
            .as_text()
            .contains("Open work")
    );
}

#[tokio::test]
async fn returns_a_disabled_authors_requests_to_the_new_assignee() {
    let app = start_app().await;
    let pending = send_request(&app.sam, "phone").await;
    let edit = app.sam.read_section("basic").await;
    let edit = edit.set_field("/owner/email", "nora.l@example.com");
    let scheduled = SentRequest::from_response(app.sam.schedule_edit(&edit).await);
    scheduled.approve_as(&app.supervisor).await.expect_status(200);
    assert_eq!(
        get_json(&app.supervisor, "/backlog?assignee=sam").await["match_count"],
        0
    );

    disable_account(&app, "sam").await;
    for path in ["/backlog", "/backlog?assignee=sam"] {
        let backlog = get_json(&app.supervisor, path).await;
        assert_eq!(list_item_ids(&backlog), [&pending.id, &scheduled.id], "{path}");
        assert_eq!(backlog["match_count"], 2, "{path}");
    }
    let page = app.admin.get_page("/accounts/sam").await.expect_status(200);
    assert!(page.as_text().contains("still has open work (2)"));

    let items = read_stamps(&app, &[&pending.id, &scheduled.id]).await;
    assert_eq!(reassign_items(&app, "-", &items).await, ["assignee_required"; 2]);
    assert_eq!(reassign_items(&app, "lina", &items).await, ["reassigned"; 2]);
    assert_eq!(reassign_items(&app, "lina", &items).await, ["unchanged"; 2]);
    assert_eq!(get_json(&app.lina, "/work").await["returned"]["count"], 2);
    assert_eq!(scheduled.read_as(&app.lina).await["can_revise"], true);
    app.lina.get_page(&scheduled.path).await.expect_status(200);
}

#[tokio::test]
async fn gives_work_only_to_a_user_who_can_do_it() {
    let app = start_app().await;
    let pending = send_request(&app.supervisor, "phone").await;
    let received = receive_request(&app.sam).await;
    let approval = json!([{ "id": pending.id }]);
    assert_eq!(reassign_items(&app, "ada", &approval).await, ["own_request"]);
    assert_eq!(reassign_items(&app, "sam", &approval).await, ["role_required"]);
    assert_eq!(reassign_items(&app, "chen", &approval).await, ["reassigned"]);
    assert_eq!(
        list_item_ids(&get_json(&app.admin, "/work").await["approvals"]),
        [&pending.id]
    );
    let items = json!([{ "id": pending.id }, { "id": received.id }, { "id": uuid::Uuid::nil() }]);
    assert_eq!(
        reassign_items(&app, "-", &items).await,
        ["reassigned", "assignee_required", "not_found"]
    );

    let other_pending = send_request(&app.sam, "email").await;
    assert_eq!(
        reassign_items(&app, "", &json!([{ "id": other_pending.id }])).await,
        ["reassigned"]
    );
    assert_eq!(
        list_item_ids(&get_json(&app.admin, "/work").await["approvals"]),
        [&pending.id]
    );

    app.admin
        .call_api("PATCH", "/accounts/ada", r#"{"role":"agent"}"#)
        .await
        .expect_status(200);
    assert!(
        app.admin
            .get_page("/accounts/ada")
            .await
            .as_text()
            .contains("can no longer approve")
    );

    disable_account(&app, "lina").await;
    let item = json!({ "id": received.id });
    for (assignee, items, expected) in [
        ("lina", json!([item]), "assignee no_such_assignee"),
        ("nobody", json!([item]), "assignee no_such_assignee"),
        ("command line", json!([item]), "assignee no_such_assignee"),
        ("chen", json!([]), "items required"),
        ("chen", json!(vec![&item; 201]), "items too_many"),
        (
            "chen",
            json!([{ "id": received.id, "stamp": "\u{0}" }]),
            "items[0].stamp control_character",
        ),
    ] {
        let response = post_reassignment(&app.admin, assignee, &items).await;
        assert_eq!(get_validation_errors(response), [expected], "{assignee}");
    }
    assert_eq!(received.read_as(&app.sam).await["assignee"]["name"], "sam");
}

#[tokio::test]
async fn reports_items_that_changed_in_between() {
    let app = start_app().await;
    let returned = send_request(&app.sam, "phone").await;
    let approved = send_request(&app.sam, "email").await;
    let moved = receive_request(&app.sam).await;
    let untouched_task = add_task(&app, &app.sam, 0).await;
    let items = read_stamps(&app, &[&returned.id, &approved.id, &moved.id, &untouched_task]).await;
    returned
        .decline_as(&app.admin, "return", "No signature")
        .await
        .expect_status(200);
    approved.approve_as(&app.admin).await.expect_status(200);

    // Another supervisor's reassignment is still uncommitted when this one starts.
    let mut other_session = app.open_connection().await;
    let statement = format!(
        "begin; select reassign_work('{{{}}}', '{{null}}', 'lina', 0, '{{}}', '{{}}')",
        moved.id
    );
    other_session.execute(sqlx::AssertSqlSafe(statement)).await.unwrap();
    let (outcomes, ()) = tokio::join!(reassign_items(&app, "chen", &items), async {
        app.wait_for_blocked_queries(1).await;
        other_session.execute("commit").await.unwrap();
    });

    assert_eq!(outcomes, ["changed", "closed", "changed", "reassigned"]);
    assert_eq!(returned.read_as(&app.sam).await["assignee"]["name"], "sam");
    assert_eq!(moved.read_as(&app.sam).await["assignee"]["name"], "lina");
}
