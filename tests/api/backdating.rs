//! Changes and statuses that take effect before endorsements that are already recorded.

use chrono::{Days, NaiveDate};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::{
    support::Response,
    test_app::{Edit, POLICY_PATH, TestApp, get_date_in_days, get_validation_errors, load_example_policy},
};

const ORDERED_PATH: &str = "/policies/IN-ORDER";

/// An effective date, a section, a JSON pointer in its data, and the new value.
type DatedEdit = (&'static str, &'static str, &'static str, Value);

/// Returns the example policy with `number`, a rider, and fixed row ids.
fn build_policy(number: &str) -> Value {
    let mut policy = load_example_policy();
    policy["number"] = number.into();
    let rider = json!({
        "role": "rider", "kind": "accident", "plan": "Accident", "sum_insured": "10000", "premium": "60",
        "starts_on": "2022-05-09", "ends_on": "2040-01-01",
    });
    policy["coverage"]["items"].as_array_mut().unwrap().push(rider);
    for pointer in ["/beneficiaries/entries", "/coverage/items"] {
        let rows = policy.pointer_mut(pointer).unwrap().as_array_mut().unwrap();
        for (row_number, row) in (1..).zip(rows) {
            row["id"] = json!(Uuid::from_u128(row_number));
        }
    }
    policy
}

async fn create_app() -> TestApp {
    TestApp::with_policy(build_policy("US-2022-000042")).await
}

async fn send_edit(
    app: &TestApp,
    path: &str,
    (date, section, pointer, value): &DatedEdit,
    mut extra: Value,
) -> Response {
    let policy = app.sam.get(path).await.expect_status(200).to_json();
    let edit = Edit::from_section(section, &policy["sections"][section]).set_field(pointer, value.clone());
    extra["changes"] = edit.to_request()["changes"].take();
    extra["effective_on"] = (*date).into();
    app.sam.post(&format!("{path}/endorsements"), &extra).await
}

async fn save_edits(app: &TestApp, path: &str, edits: &[DatedEdit]) {
    for edit in edits {
        send_edit(app, path, edit, json!({})).await.expect_status(201);
    }
}

async fn set_dated_status(app: &TestApp, status: &str, effective_on: &str) -> Response {
    let request = json!({ "status": status, "reason": "Notice from billing", "effective_on": effective_on });
    app.supervisor.post(&format!("{POLICY_PATH}/status"), &request).await
}

/// Returns the status, the sections and their dates at `query`. A mask's revision depends on the policy number.
async fn read_state(app: &TestApp, path: &str, query: &str) -> Value {
    let mut policy = app
        .sam
        .get(&format!("{path}?{query}"))
        .await
        .expect_status(200)
        .to_json();
    for pointer in ["/basic/data/owner/identity", "/beneficiaries/data/entries/1/identity"] {
        policy["sections"].pointer_mut(pointer).unwrap()["revision"].take();
    }
    let sections = ["basic", "beneficiaries", "coverage"].map(|section| policy["sections"][section]["data"].take());
    json!({ "status": policy["status"], "effective_on": policy["effective_on"], "sections": sections })
}

/// Returns the date and the premium of each endorsement that has one, in date order.
async fn list_premiums(app: &TestApp, path: &str) -> Vec<Value> {
    let page = app.sam.get(&format!("{path}/endorsements")).await.to_json();
    let mut premiums = Vec::new();
    for endorsement in page["endorsements"].as_array().unwrap() {
        if !endorsement["premium"].is_null() {
            premiums.push(json!({
                "date": endorsement["effective_on"],
                "premium": endorsement["premium"],
                "difference": endorsement["premium_difference"],
            }));
        }
    }
    premiums.sort_by_key(|premium| premium["date"].to_string());
    premiums
}

/// Panics unless `response` rejects the effective date with a message that has each of `expected_parts`.
#[track_caller]
fn assert_too_early(response: Response, expected_parts: &[&str]) {
    let message = response.to_json()["errors"][0].to_string();
    assert_eq!(get_validation_errors(response), ["effective_on effective_too_early"]);
    for part in expected_parts {
        assert!(message.contains(part), "{part}: {message}");
    }
}

#[tokio::test]
async fn reads_each_date_as_entry_in_date_order_gives_it() {
    let app = create_app().await;
    app.sam
        .post("/policies", &build_policy("IN-ORDER"))
        .await
        .expect_status(201);
    let mut edits: Vec<DatedEdit> = vec![
        ("2025-03-01", "basic", "/owner/phone", json!("+15035550101")),
        ("2025-09-01", "basic", "/owner/email", json!("nora@example.org")),
        ("2024-12-28", "basic", "/owner/address", json!("3 Alder Court")),
        ("2025-05-01", "basic", "/insured/occupation", json!("Pilot")),
        ("2025-05-01", "basic", "/owner/address", json!("9 Birch Road")),
        ("2024-06-01", "basic", "/owner/identity/number", json!("K00000999")),
        ("2025-08-01", "beneficiaries", "/entries/1/guardian", json!("Nora")),
        ("2025-02-01", "beneficiaries", "/entries/0/per_stirpes", json!(true)),
        ("2025-07-01", "coverage", "/items/1/premium", json!("75")),
        ("2025-01-01", "coverage", "/items/0/premium", json!("700")),
        ("2025-04-01", "coverage", "/items/0/sum_insured", json!("300000")),
    ];
    let mut states_by_number = vec![read_state(&app, POLICY_PATH, "").await];
    for edit in &edits {
        send_edit(&app, POLICY_PATH, edit, json!({})).await.expect_status(201);
        states_by_number.push(read_state(&app, POLICY_PATH, "").await);
    }
    // The reversal of the new phone number is itself backdated.
    let reversal = json!({ "reason": "Wrong number", "effective_on": "2025-04-01" });
    app.lina
        .post(&format!("{POLICY_PATH}/endorsements/1/reversal"), &reversal)
        .await
        .expect_status(201);
    edits.push(("2025-04-01", "basic", "/owner/phone", json!("+15035550142")));
    edits.sort_by_key(|(date, ..)| *date);
    save_edits(&app, ORDERED_PATH, &edits).await;

    for (date, ..) in &edits {
        let date: NaiveDate = date.parse().unwrap();
        for query in [format!("on={}", date - Days::new(1)), format!("on={date}")] {
            let expected = read_state(&app, ORDERED_PATH, &query).await;
            assert_eq!(read_state(&app, POLICY_PATH, &query).await, expected, "{query}");
        }
    }
    assert_eq!(
        read_state(&app, POLICY_PATH, "").await,
        read_state(&app, ORDERED_PATH, "").await
    );
    // The last was recorded before the other two, and keeps the totals that it had then.
    let premiums = list_premiums(&app, POLICY_PATH).await;
    let expected_premiums = list_premiums(&app, ORDERED_PATH).await;
    assert_eq!(premiums[..2], expected_premiums[..2]);
    assert_eq!(premiums[2]["difference"], expected_premiums[2]["difference"]);
    for (number, expected) in states_by_number.iter().enumerate() {
        let query = format!("endorsement={number}");
        assert_eq!(read_state(&app, POLICY_PATH, &query).await, *expected, "{query}");
    }

    // A past state lacks later changes, so a save that is based on it must not commit.
    let past = app.sam.get(&format!("{POLICY_PATH}?on=2025-06-01")).await.to_json();
    let stale_edit = Edit::from_section("basic", &past["sections"]["basic"]).set_name("Nora Lin");
    app.sam
        .save_edit(&stale_edit)
        .await
        .expect_problem(409, "version_conflict");
    let error = app.try_run_sql("delete from dated_revisions").await.unwrap_err();
    assert!(error.to_string().contains("dated_revisions"), "{error}");
}

#[tokio::test]
async fn names_the_endorsement_that_prevents_a_backdated_change() {
    let app = create_app().await;
    let original_address = json!("12 Juniper Lane, Portland OR");
    let edits = [
        ("2025-03-01", "basic", "/owner/address", json!("3 Alder Court")),
        ("2025-04-01", "basic", "/owner/address", original_address),
        ("2025-05-01", "coverage", "/items/0/ends_on", json!("2045-01-01")),
        ("2025-06-01", "coverage", "/items/0/ends_on", json!("2092-05-08")),
    ];
    save_edits(&app, POLICY_PATH, &edits).await;

    let address = ("2025-01-01", "basic", "/owner/address", json!("9 Birch Road"));
    assert_too_early(
        send_edit(&app, POLICY_PATH, &address, json!({})).await,
        &["no. 2", "1 Apr 2025"],
    );
    for (date, expected_part) in [("2025-01-01", "no. 3"), ("2025-05-15", "as it was on 15 May 2025")] {
        let rider = (date, "coverage", "/items/1/ends_on", json!("2050-01-01"));
        assert_too_early(
            send_edit(&app, POLICY_PATH, &rider, json!({})).await,
            &[expected_part, "A rider lies within"],
        );
    }
    assert_eq!(app.list_endorsements().await.len(), edits.len());
}

#[tokio::test]
async fn applies_the_consents_and_the_status_of_the_effective_date() {
    let app = create_app().await;
    let consent = json!({ "beneficiary_consents": [Uuid::from_u128(1)] });
    for (date, is_irrevocable) in [("2025-01-01", true), ("2025-03-01", false)] {
        let edit = (date, "beneficiaries", "/entries/0/irrevocable", json!(is_irrevocable));
        send_edit(&app, POLICY_PATH, &edit, consent.clone())
            .await
            .expect_status(201);
    }
    let renaming = ("2025-02-01", "beneficiaries", "/entries/0/name", json!("Nora Lin"));
    assert_too_early(
        send_edit(&app, POLICY_PATH, &renaming, json!({})).await,
        &["must consent"],
    );
    send_edit(&app, POLICY_PATH, &renaming, consent)
        .await
        .expect_status(201);
    assert_eq!(
        app.list_endorsements().await[0]["consenting_names"],
        json!(["Nora Lindqvist"])
    );

    set_dated_status(&app, "lapsed", "2025-06-01").await.expect_status(201);
    set_dated_status(&app, "in_force", "2025-08-01")
        .await
        .expect_status(201);
    let increase = ("2025-07-01", "coverage", "/items/0/sum_insured", json!("300000"));
    assert_too_early(
        send_edit(&app, POLICY_PATH, &increase, json!({})).await,
        &["only contact details"],
    );
    save_edits(
        &app,
        POLICY_PATH,
        &[("2025-07-01", "basic", "/owner/phone", json!("+15035550101"))],
    )
    .await;
}

#[tokio::test]
async fn dates_a_change_of_status() {
    let app = create_app().await;
    let edits = [
        ("2025-03-01", "coverage", "/items/0/sum_insured", json!("300000")),
        ("2025-06-01", "basic", "/owner/phone", json!("+15035550101")),
    ];
    save_edits(&app, POLICY_PATH, &edits).await;

    assert_too_early(set_dated_status(&app, "lapsed", "2022-05-08").await, &["9 May 2022"]);
    assert_too_early(
        set_dated_status(&app, "lapsed", "2025-02-01").await,
        &["no. 1", "1 Mar 2025"],
    );
    assert_too_early(set_dated_status(&app, "surrendered", "2025-04-01").await, &["no. 2"]);
    let endorsement = set_dated_status(&app, "lapsed", "2025年4月1日")
        .await
        .expect_status(201)
        .to_json();
    assert_eq!(endorsement["effective_on"], "2025-04-01");
    for (date, expected) in [("2025-03-31", "in_force"), ("2025-04-01", "lapsed")] {
        assert_eq!(
            read_state(&app, POLICY_PATH, &format!("on={date}")).await["status"],
            expected
        );
    }
    assert_too_early(
        set_dated_status(&app, "in_force", "2025-03-31").await,
        &["no. 3", "1 Apr 2025"],
    );

    let next_month = get_date_in_days(30).to_string();
    assert_eq!(
        get_validation_errors(set_dated_status(&app, "in_force", &next_month).await),
        ["effective_on future_date"]
    );
    let schedule_status = async |effective_on: &str| {
        let request = json!({ "status": "in_force", "reason": "Paid", "effective_on": effective_on, "schedule": true });
        app.supervisor.post(&format!("{POLICY_PATH}/status"), &request).await
    };
    let problem = schedule_status("2072-01-01").await.expect_problem(422, "invalid");
    assert!(problem["errors"][0].to_string().contains("one year ahead"), "{problem}");
    let request = schedule_status(&next_month).await.expect_status(202).to_json()["request"].take();
    assert_eq!(
        (&request["state"], &request["effective_on"]),
        (&json!("scheduled"), &json!(next_month))
    );
    assert_eq!(read_state(&app, POLICY_PATH, "").await["status"], "lapsed");
}
