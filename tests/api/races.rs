//! Concurrent saves with valid locks and current versions, which are each valid alone but not together.

use serde_json::{Value, json};

use crate::{
    support::{Response, build_child_policy, get_date_years_ago},
    test_app::{Edit, POLICY_PATH, TestApp, get_validation_errors, load_example_policy},
};

async fn create_child_policy_app(change: impl FnOnce(&mut Value)) -> TestApp {
    let mut policy = build_child_policy();
    change(&mut policy);
    TestApp::with_policy(policy).await
}

/// Sends `request` as Lina, and runs `concurrent_change` after its validation but before its write. Returns the
/// response to `request`.
async fn save_with_concurrent_change(
    app: &TestApp,
    mut request: Value,
    concurrent_change: impl Future<Output = Response>,
) -> Response {
    let proxied = app.start_proxied_server();
    let path = format!("{POLICY_PATH}/endorsements");
    request["reason"] = "the slower one".into();
    let mut write = proxied.postgres.set_breakpoint(b"the slower one");
    let lina = app.lina.with_server(&proxied.server);
    let (late_response, ()) = tokio::join!(lina.post(&path, &request), async {
        write.wait_until_reached().await;
        concurrent_change.await.expect_status(201);
        drop(write);
    });
    assert_eq!(app.list_endorsements().await.len(), 1);
    late_response
}

/// A section, and the function that edits it.
type Change = (&'static str, fn(Edit) -> Edit);

/// Runs both `changes` in each order. The later one must fail with its expected error, which is at a field of its own
/// section.
async fn assert_only_first_commits(setup: fn(&mut Value), changes: [(Change, &str); 2]) {
    for (slower, faster) in [(changes[0], changes[1]), (changes[1], changes[0])] {
        let app = create_child_policy_app(setup).await;
        let ((slower_section, apply_slower), expected_error) = slower;
        let ((faster_section, apply_faster), _) = faster;
        let lina_lock = apply_slower(app.lina.acquire_lock(slower_section).await);
        let sam_lock = apply_faster(app.sam.acquire_lock(faster_section).await);
        let path = format!("{POLICY_PATH}/endorsements");
        let request = sam_lock.to_request_with_consent();
        assert_eq!(
            get_validation_errors(
                save_with_concurrent_change(&app, lina_lock.to_request_with_consent(), app.sam.post(&path, &request))
                    .await
            ),
            [expected_error]
        );
        assert_eq!(app.list_holders().await, ["lina"]);
    }
}

#[tokio::test]
async fn rejects_concurrent_younger_age_and_higher_cover() {
    let lower_age: Change = ("basic", |edit| {
        edit.set_field("/insured/born_on", json!(get_date_years_ago(9)))
    });
    let raise_cover: Change = ("coverage", |edit| edit.set_field("/items/0/sum_insured", "500,000"));
    let changes = [
        (lower_age, "basic.insured.born_on child_cover_limit"),
        (raise_cover, "coverage.items child_cover_limit"),
    ];
    assert_only_first_commits(|_| {}, changes).await;
}

#[tokio::test]
async fn accepts_change_that_becomes_valid_after_lock() {
    let app = create_child_policy_app(|_| {}).await;
    let second_server = app.start_second_server();
    let raise_cover = app
        .lina
        .acquire_lock("coverage")
        .await
        .set_field("/items/0/sum_insured", "5,000,000");
    let sam = app.sam.with_server(&second_server);
    sam.save_edit(
        &sam.acquire_lock("basic")
            .await
            .set_field("/insured/born_on", json!(get_date_years_ago(20))),
    )
    .await
    .expect_status(201);

    app.lina.save_edit(&raise_cover).await.expect_status(201);
}

#[tokio::test]
async fn validates_save_against_current_row() {
    let app = TestApp::new().await;
    let lina_lock = app.lina.acquire_lock("beneficiaries").await.set_name("A stranger");
    app.sam.acquire_lock("coverage").await;
    // Simulates a database rollback to between the two grants, followed by a different change with the same endorsement
    // number.
    app.run_sql("update policies set status = 'claim_pending'").await;

    assert_eq!(
        get_validation_errors(app.lina.save_edit(&lina_lock).await),
        ["beneficiaries status_allows_contact_only"]
    );
}

#[tokio::test]
async fn enforces_child_limit_on_backdating_and_reversal() {
    let app = create_child_policy_app(|policy| policy["coverage"]["items"][0]["sum_insured"] = "50万".into()).await;
    let path = format!("{POLICY_PATH}/endorsements");
    let lower_age = app
        .sam
        .read_section("basic")
        .await
        .set_field("/insured/born_on", json!(get_date_years_ago(9)));
    let mut backdated = lower_age.to_request();
    backdated["effective_on"] = json!(get_date_years_ago(2));
    assert_eq!(
        get_validation_errors(app.sam.post(&path, &backdated).await),
        ["basic.insured.born_on child_cover_limit"]
    );

    let reduced = app
        .sam
        .read_section("coverage")
        .await
        .set_field("/items/0/sum_insured", "20万");
    let rider = reduced
        .set_field("/items/0/id", Value::Null)
        .set_field("/items/0/role", "rider")
        .set_field("/items/0/kind", "medical");
    app.sam
        .save_edit(&reduced.set_field("/items", json!([reduced.data["items"][0], rider.data["items"][0]])))
        .await
        .expect_status(201);
    app.sam.save_edit(&lower_age).await.expect_status(201);
    let reversal = app
        .sam
        .post(&format!("{path}/1/reversal"), &json!({ "reason": "Undo" }))
        .await;
    assert_eq!(get_validation_errors(reversal), ["coverage.items child_cover_limit"]);
}

#[tokio::test]
async fn rejects_concurrent_matching_insured_and_beneficiary_ids() {
    let correct_id: Change = ("basic", |edit| {
        edit.set_field("/insured/identity", json!({ "kind": "passport", "number": "E1234567" }))
    });
    let add_id: Change = ("beneficiaries", |edit| {
        edit.set_field(
            "/entries/0/identity",
            json!({ "kind": "passport", "number": "e 123 4567" }),
        )
    });
    let changes = [
        (correct_id, "basic.insured.identity.number beneficiary_is_insured"),
        (add_id, "beneficiaries.entries[0].name beneficiary_is_insured"),
    ];
    assert_only_first_commits(|_| {}, changes).await;
}

#[tokio::test]
async fn rejects_concurrent_employer_owner_and_friend_beneficiary() {
    let employer: Change = ("basic", |edit| edit.set_field("/owner_relation", "employer"));
    let friend: Change = ("beneficiaries", |edit| edit.set_field("/entries/1/relation", "friend"));
    let changes = [
        (employer, "basic.owner_relation not_close_relative"),
        (friend, "beneficiaries.entries[1].relation not_close_relative"),
    ];
    assert_only_first_commits(|_| {}, changes).await;
}

#[tokio::test]
async fn rejects_concurrent_later_birth_and_earlier_start() {
    let birth: Change = ("basic", |edit| {
        edit.set_field("/insured/born_on", json!(get_date_years_ago(6)))
    });
    let start: Change = ("coverage", |edit| {
        edit.set_field("/items/0/starts_on", json!(get_date_years_ago(8)))
    });
    let changes = [
        (birth, "basic.insured.born_on cover_before_birth"),
        (start, "coverage.items[0].starts_on cover_before_birth"),
    ];
    assert_only_first_commits(|_| {}, changes).await;
}

#[tokio::test]
async fn requires_consent_after_concurrent_owner_change() {
    let app = create_child_policy_app(|policy| {
        policy["basic"] = json!({ "owner": { "kind": "person", "name": "林海涛" }, "owner_relation": "self" });
    })
    .await;
    let lina_lock = app.lina.acquire_lock("beneficiaries").await.set_name("林小雨");
    let sam_lock = app.sam.acquire_lock("basic").await;
    let sam_lock = sam_lock
        .set_field("/insured", sam_lock.data["owner"].clone())
        .set_name("王芳")
        .set_field("/owner_relation", "spouse");

    let late_response = save_with_concurrent_change(&app, lina_lock.to_request(), app.sam.save_edit(&sam_lock)).await;
    assert_eq!(
        get_validation_errors(late_response),
        ["insured_consent insured_consent_needed"]
    );
    app.lina
        .post(
            &format!("{POLICY_PATH}/endorsements"),
            &lina_lock.to_request_with_consent(),
        )
        .await
        .expect_status(201);
    assert_eq!(app.list_endorsements().await[0]["insured_consent"], true);
}

#[tokio::test]
async fn rejects_save_after_concurrent_death_claim() {
    let app = TestApp::new().await;
    let lina_lock = app.lina.acquire_lock("beneficiaries").await.set_name("A stranger");
    let late_response =
        save_with_concurrent_change(&app, lina_lock.to_request(), app.supervisor.set_status("claim_pending")).await;
    assert_eq!(
        get_validation_errors(late_response),
        ["beneficiaries status_allows_contact_only"]
    );
}

#[tokio::test]
async fn requires_confirmation_only_when_rating_factors_change() {
    let app = TestApp::new().await;
    let path = format!("{POLICY_PATH}/endorsements");
    let build_premium_request = async |amount: &str, read_version: i64| {
        let mut request = app
            .lina
            .acquire_lock("coverage")
            .await
            .set_field("/items/0/premium", amount)
            .to_request();
        request["seen"] = json!({ "basic": read_version });
        request
    };

    let request = build_premium_request("700", 1).await;
    app.sam
        .save_edit(
            &app.sam
                .acquire_lock("basic")
                .await
                .set_field("/insured/phone", "13800138000"),
        )
        .await
        .expect_status(201);
    app.lina.post(&path, &request).await.expect_status(201);

    for (read_version, (field, value)) in
        (2..).zip([("born_on", "1972-02-17"), ("sex", "female"), ("occupation", "Diver")])
    {
        let mut request = build_premium_request(&format!("80{read_version}"), read_version).await;
        app.sam
            .save_edit(
                &app.sam
                    .acquire_lock("basic")
                    .await
                    .set_field(&format!("/insured/{field}"), value),
            )
            .await
            .expect_status(201);
        let problem = app
            .lina
            .post(&path, &request)
            .await
            .expect_problem(409, "facts_changed");
        assert_eq!(problem["facts"].as_array().unwrap().len(), 1);
        assert_eq!(
            (&problem["facts"][0]["field"], &problem["facts"][0]["after"]),
            (&json!(format!("insured.{field}")), &json!(value))
        );
        request["seen"] = problem["seen"].clone();
        app.lina.post(&path, &request).await.expect_status(201);
    }
    assert_eq!(
        get_validation_errors(app.lina.post(&path, &build_premium_request("900", 99).await).await),
        ["seen.basic no_such_version"]
    );
}

#[tokio::test]
async fn applies_cross_section_rules_to_new_policy() {
    let app = TestApp::new().await;
    let mut policy = load_example_policy();
    policy["number"] = "another".into();
    policy["beneficiaries"]["entries"][0]["name"] = policy["basic"]["insured"]["name"].clone();
    assert_eq!(
        get_validation_errors(app.sam.post("/policies", &policy).await),
        ["beneficiaries.entries[0].name beneficiary_is_insured"]
    );
}

#[tokio::test]
async fn warns_about_existing_violation_without_blocking_saves() {
    let app = create_child_policy_app(|_| {}).await;
    app.run_sql(r#"update policies set coverage = replace(coverage::text, '"200000.00"', '"900000.00"')::json"#)
        .await;
    let get_warnings = async || app.sam.get(POLICY_PATH).await.to_json()["warnings"].take();
    assert_eq!(get_warnings().await[0]["code"], "child_cover_limit");
    assert!(
        app.sam
            .get_page(POLICY_PATH)
            .await
            .as_text()
            .contains("This policy’s total is ¥900,000.00.")
    );

    app.sam
        .save_edit(&app.sam.read_section("basic").await.set_name("Nora Lin"))
        .await
        .expect_status(201);
    let save_sum_insured = async |amount: &str| {
        app.sam
            .save_edit(
                &app.sam
                    .read_section("coverage")
                    .await
                    .set_field("/items/0/sum_insured", amount),
            )
            .await
    };
    save_sum_insured("60万").await.expect_status(201);
    assert_eq!(
        get_validation_errors(save_sum_insured("61万").await),
        ["coverage.items child_cover_limit"]
    );
    save_sum_insured("50万").await.expect_status(201);
    assert_eq!(get_warnings().await, json!([]));
}
