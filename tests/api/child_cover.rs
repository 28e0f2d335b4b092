//! China's limit on a child's death cover applies over all of the child's policies.

use serde_json::{Value, json};

use crate::{
    support::{Response, build_child_policy, get_date_years_ago},
    test_app::{Edit, TestApp, get_validation_errors},
};

const OVER_LIMIT: [&str; 1] = ["coverage.items child_cover_limit"];

/// Returns a policy on a child of six, whose limit is CNY 200,000.
fn build_policy(number: &str, sum_insured: &str, passport: Option<&str>) -> Value {
    let mut policy = build_child_policy();
    policy["number"] = number.into();
    policy["basic"]["insured"]["born_on"] = json!(get_date_years_ago(6));
    policy["basic"]["insured"]["identity"] =
        json!(passport.map(|number| json!({ "kind": "passport", "number": number })));
    policy["coverage"]["items"][0]["sum_insured"] = sum_insured.into();
    policy
}

async fn create_policy(app: &TestApp, number: &str, sum_insured: &str) -> Response {
    app.sam
        .post("/policies", &build_policy(number, sum_insured, Some("E12345678")))
        .await
}

async fn save_field(app: &TestApp, number: &str, section: &'static str, pointer: &str, value: Value) -> Response {
    let path = format!("/policies/{number}");
    let edit =
        Edit::from_section(section, &app.sam.get(&path).await.to_json()["sections"][section]).set_field(pointer, value);
    app.sam.post(&format!("{path}/endorsements"), &edit.to_request()).await
}

async fn save_sum_insured(app: &TestApp, number: &str, sum_insured: &str) -> Response {
    save_field(app, number, "coverage", "/items/0/sum_insured", sum_insured.into()).await
}

async fn set_status(app: &TestApp, number: &str, status: &str) -> Response {
    app.supervisor
        .post(
            &format!("/policies/{number}/status"),
            &json!({ "status": status, "reason": "Asked" }),
        )
        .await
}

fn list_warning_codes(policy: &Value) -> Vec<&str> {
    policy["warnings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|warning| warning["code"].as_str().unwrap())
        .collect()
}

#[tokio::test]
async fn sums_cover_across_policies_on_every_write_path() {
    let app = TestApp::new().await;
    create_policy(&app, "A", "15万").await.expect_status(201);
    assert_eq!(
        get_validation_errors(create_policy(&app, "B", "20万").await),
        OVER_LIMIT
    );
    create_policy(&app, "B", "5万").await.expect_status(201);
    assert_eq!(
        get_validation_errors(save_sum_insured(&app, "B", "6万").await),
        OVER_LIMIT
    );

    app.sam
        .post("/policies", &build_policy("C", "5万", Some("E87654321")))
        .await
        .expect_status(201);
    let moved = save_field(&app, "C", "basic", "/insured/identity/number", "E12345678".into()).await;
    assert_eq!(
        get_validation_errors(moved),
        ["basic.insured.born_on child_cover_limit"]
    );

    let mut without_birth_date = build_policy("D", "90万", Some("E12345678"));
    without_birth_date["basic"]["insured"]["born_on"] = Value::Null;
    assert_eq!(
        get_validation_errors(app.sam.post("/policies", &without_birth_date).await),
        OVER_LIMIT
    );

    set_status(&app, "A", "surrendered").await.expect_status(201);
    save_sum_insured(&app, "B", "20万").await.expect_status(201);
    assert_eq!(
        get_validation_errors(set_status(&app, "A", "in_force").await),
        OVER_LIMIT
    );
}

#[tokio::test]
async fn enforces_limit_across_concurrent_saves() {
    let app = TestApp::new().await;
    for number in ["A", "B"] {
        create_policy(&app, number, "5万").await.expect_status(201);
    }
    // Both saves are validated before either commits.
    let blocker = app.block_trigger_event("after insert on endorsements").await;
    let unblock = async {
        app.wait_for_blocked_queries(2).await;
        drop(blocker);
    };
    let (first, second, ()) = tokio::join!(
        save_sum_insured(&app, "A", "15万"),
        save_sum_insured(&app, "B", "15万"),
        unblock
    );

    let mut statuses = [first.status, second.status];
    statuses.sort();
    assert_eq!(statuses, [201, 422]);
}

#[tokio::test]
async fn enforces_limit_across_concurrent_creations() {
    let app = TestApp::new().await;
    let blocker = app.block_trigger_event("after insert on policies").await;
    let unblock = async {
        app.wait_for_blocked_queries(2).await;
        drop(blocker);
    };
    let (first, second, ()) = tokio::join!(
        create_policy(&app, "A", "20万"),
        create_policy(&app, "B", "20万"),
        unblock
    );

    let mut statuses = [first.status, second.status];
    statuses.sort();
    assert_eq!(statuses, [201, 422]);
}

#[tokio::test]
async fn warns_about_same_name_or_foreign_currency() {
    let app = TestApp::new().await;
    let first = create_policy(&app, "A", "20万").await.expect_status(201).to_json();
    assert_eq!(list_warning_codes(&first), [""; 0]);

    let same_name = app
        .sam
        .post("/policies", &build_policy("B", "20万", None))
        .await
        .expect_status(201)
        .to_json();
    assert_eq!(list_warning_codes(&same_name), ["child_cover_of_namesake"]);
    set_status(&app, "B", "terminated").await.expect_status(201);

    let mut in_dollars = build_policy("C", "200000", Some("E12345678"));
    in_dollars["currency"] = "USD".into();
    let in_dollars = app
        .sam
        .post("/policies", &in_dollars)
        .await
        .expect_status(201)
        .to_json();
    assert_eq!(list_warning_codes(&in_dollars), ["child_cover_in_foreign_currency"]);
    assert_eq!(
        list_warning_codes(&app.sam.get("/policies/A").await.to_json()),
        ["child_cover_in_foreign_currency"]
    );
}
