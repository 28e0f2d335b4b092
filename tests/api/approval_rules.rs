//! The approval rules: who sets them, what they hold, and that every server applies the current ones.

use serde_json::{Value, json};

use crate::{
    support::Client,
    test_app::{SentRequest, TestApp, get_validation_errors},
};

const FACE_AMOUNT: &str = "/items/0/sum_insured";

async fn read_rules(client: &Client) -> Value {
    let response = client.get("/settings/approval-rules").await;
    response.expect_status(200).to_json()
}

#[tokio::test]
async fn admin_sets_valid_rules_and_each_change_is_audited() {
    let app = TestApp::new().await;
    let initial = json!({ "change_types": [], "thresholds": [], "attachment_required": [], "version": 0 });
    assert_eq!(read_rules(&app.sam).await, initial);

    let mut rules = json!({
        "change_types": ["reversal", "coverage_change", "reversal"],
        "thresholds": [{ "currency": "CNY", "face_amount": "50万" }, { "currency": "USD" }],
        "version": 0,
    });
    app.supervisor.put_rules(&rules).await.expect_problem(403, "forbidden");
    let expected = json!({
        "change_types": ["coverage_change", "reversal"],
        "thresholds": [{ "currency": "CNY", "face_amount": "500000.00" }],
        "attachment_required": [],
        "version": 1,
    });
    // The second call is a retry, whose version is stale.
    for _ in 0..2 {
        assert_eq!(app.admin.put_rules(&rules).await.expect_status(200).to_json(), expected);
    }

    rules["change_types"] = json!([]);
    let stale = app.admin.put_rules(&rules).await;
    stale.expect_problem(409, "version_conflict");
    for (currency, face_amount, expected_error) in [
        ("USD", "-1", "thresholds[1].face_amount bad_amount"),
        ("CNY", "1", "thresholds[1].currency repeated_currency"),
    ] {
        rules["thresholds"][1] = json!({ "currency": currency, "face_amount": face_amount });
        assert_eq!(
            get_validation_errors(app.admin.put_rules(&rules).await),
            [expected_error]
        );
    }
    for invalid in [json!({}), json!({ "change_types": ["coverage"] })] {
        app.admin.put_rules(&invalid).await.expect_problem(422, "invalid");
    }
    assert_eq!(read_rules(&app.sam).await, expected);

    let audit = app.supervisor.get("/audit?kind=approval_rules").await.to_json();
    let [record] = audit["records"].as_array().unwrap().as_slice() else {
        panic!("expected one audit record: {audit}");
    };
    assert_eq!(record["by"], "chen");
    assert_eq!(record["detail"], json!({ "before": initial, "after": expected }));
}

#[tokio::test]
async fn threshold_exempts_coverage_change_only_within_it() {
    let app = TestApp::new().await;
    let set_threshold = async |currency: &str, face_amount: &str| {
        let thresholds = json!([{ "currency": currency, "face_amount": face_amount }]);
        app.set_rules(json!({ "change_types": ["coverage_change"], "thresholds": thresholds }))
            .await;
    };
    let assert_held = async |face_amount: &str| {
        let request = SentRequest::from_response(app.sam.save_field("coverage", FACE_AMOUNT, face_amount).await);
        request.withdraw_as(&app.sam).await.expect_status(200);
    };

    set_threshold("CNY", "300000").await;
    assert_held("250001").await;

    set_threshold("USD", "300000").await;
    let response = app.sam.save_field("coverage", FACE_AMOUNT, "300000").await;
    response.expect_status(201);
    assert_held("300000.01").await;

    // The amount before the change counts too.
    set_threshold("USD", "200000").await;
    assert_held("100000").await;
    assert_eq!(app.list_endorsements().await.len(), 1);
}

#[tokio::test]
async fn second_server_applies_rules_that_it_has_not_cached() {
    let app = TestApp::new().await;
    let second_server = app.start_second_server();
    let sam = app.sam.with_server(&second_server);
    sam.save_field("coverage", FACE_AMOUNT, "1000").await.expect_status(201);

    let edit = sam.acquire_lock("coverage").await.set_field(FACE_AMOUNT, "50000000");
    app.set_rules(json!({ "change_types": ["coverage_change"] })).await;
    sam.save_edit(&edit).await.expect_status(202);

    app.set_rules(json!({ "change_types": ["status_change"] })).await;
    sam.save_field("coverage", "/items/0/plan", "Term 25")
        .await
        .expect_status(201);
    let coverage = app.get_section("coverage").await;
    assert_eq!(coverage["data"].pointer(FACE_AMOUNT).unwrap(), "1000.00");
}
