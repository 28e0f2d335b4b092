//! Premiums, effective dates and shares, as they are computed, stored and printed.

use chrono::{Days, FixedOffset, Utc};
use serde_json::{Value, json};

use crate::test_app::{Edit, POLICY_PATH, TestApp, get_validation_errors, load_example_policy};

async fn add_rider(app: &TestApp, starts_on: &str, ends_on: &str) -> Edit {
    let edit = app.sam.read_section("coverage").await;
    let mut items = edit.data["items"].as_array().unwrap().clone();
    items.push(json!({
        "role": "rider", "kind": "medical", "plan": "Care", "sum_insured": "1000", "premium": "420",
        "starts_on": starts_on, "ends_on": ends_on,
    }));
    edit.set_field("/items", items)
}

async fn get_latest_endorsement(app: &TestApp) -> Value {
    app.list_endorsements().await.remove(0)
}

#[tokio::test]
async fn records_both_premiums_and_annualized_difference() {
    let app = TestApp::new().await;
    let edit = app
        .sam
        .read_section("coverage")
        .await
        .set_field("/frequency", "monthly")
        .set_field("/items/0/premium", "110");
    app.sam.save_on_date(&edit, "2024-01-01").await.expect_status(201);

    let endorsement = get_latest_endorsement(&app).await;
    assert_eq!(endorsement["premium_difference"], "680.00");
    let expected = json!({
        "on": "2024-01-01",
        "before": { "amount": "640.00", "frequency": "annual" },
        "after": { "amount": "110.00", "frequency": "monthly" },
        "annualized_difference": "680.00",
    });
    assert_eq!(endorsement["premium"], expected);
    let print_page = app
        .sam
        .get_page(&format!("{POLICY_PATH}/endorsements/1"))
        .await
        .expect_status(200);
    for amount in ["$640.00 a year", "$110.00 a month", "+$680.00"] {
        assert!(print_page.as_text().contains(amount), "{amount}");
    }
}

#[tokio::test]
async fn computes_premium_on_effective_date() {
    let app = TestApp::new().await;
    app.sam
        .save_on_date(&add_rider(&app, "2023-01-01", "2023-12-31").await, "2023-01-01")
        .await
        .expect_status(201);
    assert_eq!(get_latest_endorsement(&app).await["premium_difference"], "420.00");

    let ended = app
        .sam
        .read_section("coverage")
        .await
        .set_field("/items/1/ends_on", "2023-06-30");
    app.sam.save_on_date(&ended, "2023-06-30").await.expect_status(201);
    let endorsement = get_latest_endorsement(&app).await;
    assert_eq!(
        [&endorsement["premium_difference"], &endorsement["premium"]["on"]],
        ["-420.00", "2023-07-01"]
    );

    app.sam
        .save_on_date(&add_rider(&app, "2080-01-01", "2080-12-31").await, "")
        .await
        .expect_status(201);
    let endorsement = get_latest_endorsement(&app).await;
    assert_eq!(
        [&endorsement["premium_difference"], &endorsement["premium"]["on"]],
        ["420.00", "2080-01-01"]
    );
    assert!(
        app.sam
            .get_page(POLICY_PATH)
            .await
            .as_text()
            .contains("2022 · $640.00 a year")
    );
}

#[tokio::test]
async fn keeps_cover_in_force_on_end_date() {
    let app = TestApp::new().await;
    let read_summary = async |date: &str| {
        app.sam
            .get_page(&format!("{POLICY_PATH}/summary?on={date}"))
            .await
            .as_text()
            .to_owned()
    };
    let last_day = read_summary("2092-05-08").await;
    assert!(!last_day.contains("Ended") && last_day.contains("$640.00 a year"));
    assert!(read_summary("2092-05-09").await.contains("Ended"));
}

#[tokio::test]
async fn rejects_endorsement_before_future_issue_date() {
    let mut policy = load_example_policy();
    policy["issued_on"] = "2072-05-09".into();
    let app = TestApp::with_policy(policy).await;
    let edit = app.sam.read_section("basic").await.set_name("Nora Lin");

    assert_eq!(
        get_validation_errors(app.sam.save_edit(&edit).await),
        ["effective_on effective_too_early"]
    );
    app.sam.save_on_date(&edit, "2072-05-09").await.expect_status(201);
    assert_eq!(
        app.supervisor
            .set_status("terminated")
            .await
            .expect_status(201)
            .to_json()["effective_on"],
        "2072-05-09"
    );
}

#[tokio::test]
async fn uses_client_date_for_policy_without_time_zone() {
    let mut policy = load_example_policy();
    policy["jurisdiction"] = "other".into();
    let app = TestApp::with_policy(policy).await;
    // UTC-12 and UTC+14 never have the same date.
    let create_client = |offset_minutes: i32| {
        app.sam
            .with_header("cookie", &format!("policydesk-utc-offset={offset_minutes}"))
    };
    let get_today = |offset_minutes: i32| {
        let offset = FixedOffset::east_opt(offset_minutes * 60).unwrap();
        Utc::now().with_timezone(&offset).date_naive()
    };
    let offsets_minutes = [-12 * 60, 14 * 60];
    let [west_client, east_client] = offsets_minutes.map(create_client);
    let [west_today, east_today] = offsets_minutes.map(get_today);

    // An endorsement is never dated before the previous one of its section.
    for (index, (client, expected)) in [
        (&west_client, west_today),
        (&east_client, east_today),
        (&west_client, east_today),
    ]
    .iter()
    .enumerate()
    {
        client
            .save_edit(
                &client
                    .read_section("basic")
                    .await
                    .set_field("/owner/address", index.to_string()),
            )
            .await
            .expect_status(201);
        assert_eq!(get_latest_endorsement(&app).await["effective_on"], json!(expected));
    }
    let edit = app.sam.read_section("coverage").await.set_name("Term 25");
    let tomorrow = east_today + Days::new(1);
    assert_eq!(
        get_validation_errors(app.sam.save_on_date(&edit, &tomorrow.to_string()).await),
        ["effective_on future_date"]
    );
    app.sam
        .save_on_date(&edit, &east_today.to_string())
        .await
        .expect_status(201);
}

#[tokio::test]
async fn sums_shares_independently_of_order() {
    let app = TestApp::new().await;
    // Each of 50 pairs totals 1/50. The first halves have no common denominator below 64 bits.
    let denominators = (1001..1051).map(|factor| (factor, factor * 50));
    let first_halves = denominators.clone().map(|(_, denominator)| format!("1/{denominator}"));
    let second_halves = denominators.map(|(factor, denominator)| format!("{}/{denominator}", factor - 1));
    let build_entry = |(index, share): (usize, String)| {
        let name = format!("Heir {index}");
        json!({ "rank": 1, "kind": "person", "name": name, "relation": "child", "share": share })
    };
    let entries: Vec<Value> = first_halves.chain(second_halves).enumerate().map(build_entry).collect();

    app.sam
        .save_edit(
            &app.sam
                .read_section("beneficiaries")
                .await
                .set_field("/entries", entries),
        )
        .await
        .expect_status(201);
}
