//! Saves: the version check, idempotency keys, and the endorsement that each save writes.

use futures_util::future::join_all;
use serde_json::json;

use crate::test_app::{Edit, POLICY_PATH, TestApp, get_validation_errors};

#[tokio::test]
async fn writes_one_endorsement_with_before_and_after_values() {
    let app = TestApp::new().await;
    let mut request = app
        .sam
        .acquire_lock("coverage")
        .await
        .set_field("/items/0/premium", "1,060.5")
        .to_request();
    request["reason"] = "Smoker rate".into();

    let saved = app
        .sam
        .post(&format!("{POLICY_PATH}/endorsements"), &request)
        .await
        .expect_status(201)
        .to_json();
    assert_eq!(saved, json!({ "number": 1, "versions": { "coverage": 2 } }));

    let [endorsement] = &app.list_endorsements().await[..] else {
        panic!("expected exactly one endorsement")
    };
    let expected = json!({
        "by": "sam",
        "reason": "Smoker rate",
        "premium_difference": "420.50",
        "protection": "lock",
        "sections": ["coverage"],
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&endorsement[field], value);
    }
    assert_eq!(endorsement["differences"][0]["before"], "640.00");
    let premiums_query = "select data #> '{items,0,premium}' from revisions order by number";
    assert_eq!(app.run_sql(premiums_query).await, ["640.00", "1060.50"]);
}

#[tokio::test]
async fn treats_unchanged_data_as_no_op_and_releases_lock() {
    let app = TestApp::new().await;
    for section in ["basic", "beneficiaries", "coverage"] {
        let saved = app
            .sam
            .save_edit(&app.sam.acquire_lock(section).await)
            .await
            .expect_status(200)
            .to_json();
        assert_eq!(saved, json!({ "number": null, "versions": { section: 1 } }));
    }
    assert!(app.list_endorsements().await.is_empty() && app.list_holders().await.is_empty());
}

#[tokio::test]
async fn returns_current_data_and_keeps_lock_on_version_conflict() {
    let app = TestApp::new().await;
    let stale = app.sam.read_section("basic").await;
    app.lina
        .save_edit(&app.lina.acquire_lock("basic").await.set_name("Theirs"))
        .await
        .expect_status(201);
    let fresh = app.sam.acquire_lock("basic").await;

    let problem = app
        .sam
        .save_edit(
            &Edit {
                lock: fresh.lock.clone(),
                ..stale
            }
            .set_name("Mine"),
        )
        .await
        .expect_problem(409, "version_conflict");
    assert_eq!(problem["current"]["basic"], app.get_section("basic").await);
    app.sam.save_edit(&fresh.set_name("Mine")).await.expect_status(201);
}

#[tokio::test]
async fn rejects_unlocked_save_of_locked_section() {
    let app = TestApp::new().await;
    let sam_lock = app.sam.acquire_lock("basic").await;
    let lina_lock = app.lina.read_section("basic").await;
    app.lina
        .save_edit(&lina_lock.set_name("Barging in"))
        .await
        .expect_problem(423, "locked");

    // A rejected save does not supersede an expired lock, which can still resume.
    app.flush_redis();
    app.lina
        .save_edit(&lina_lock.set_name(""))
        .await
        .expect_problem(422, "invalid");
    assert!(app.list_holders().await.is_empty());
    app.sam.send_heartbeat(sam_lock.id()).await.expect_status(200);

    app.flush_redis();
    app.lina
        .save_edit(&lina_lock.set_name("In turn"))
        .await
        .expect_status(201);
    app.sam
        .save_edit(&sam_lock.set_name("Late"))
        .await
        .expect_problem(409, "lock_lost");
}

#[tokio::test]
async fn commits_retried_save_once() {
    let app = TestApp::new().await;
    let second_server = app.start_second_server();
    for (key, edit) in [
        ("locked", app.sam.acquire_lock("basic").await),
        ("unlocked", app.sam.read_section("coverage").await),
    ] {
        let sam = app.sam.with_header("idempotency-key", key);
        let edit = edit.set_name("Once");
        let clients = [sam.clone(), sam.with_server(&second_server)];

        let responses = join_all((0..10).map(|index| clients[index % 2].save_edit(&edit))).await;
        let expected = sam.save_edit(&edit).await.expect_status(201).to_json();
        for response in responses {
            assert_eq!(response.expect_status(201).to_json(), expected);
        }
        assert_eq!(
            get_validation_errors(sam.save_edit(&edit.set_name("Twice")).await),
            ["Idempotency-Key key_reused"]
        );
    }
    assert_eq!(app.list_endorsements().await.len(), 2);
    assert!(app.list_holders().await.is_empty());
}

#[tokio::test]
async fn scopes_idempotency_key_to_user_and_successful_save() {
    let app = TestApp::new().await;
    let sam = app.sam.with_header("idempotency-key", "1");
    let lina = app.lina.with_header("idempotency-key", "1");
    let edit = sam.read_section("basic").await;

    sam.save_edit(&edit.set_name("")).await.expect_problem(422, "invalid");
    sam.save_edit(&edit.set_name("Sam's")).await.expect_status(201);
    lina.save_edit(&edit.set_name("Sam's"))
        .await
        .expect_problem(409, "version_conflict");
}

#[tokio::test]
async fn saves_multiple_sections_atomically() {
    let app = TestApp::new().await;
    let basic = app.sam.acquire_lock("basic").await.set_name("Nora Lin");
    let coverage = app.sam.acquire_lock("coverage").await;
    let save_both_sections = async |coverage: Edit| {
        let mut request = basic.to_request();
        request["changes"]["coverage"] = coverage.to_request()["changes"]["coverage"].take();
        app.sam.post(&format!("{POLICY_PATH}/endorsements"), &request).await
    };

    assert_eq!(
        get_validation_errors(save_both_sections(coverage.set_name("")).await),
        ["coverage.items[0].plan required"]
    );
    assert_eq!(app.get_section("basic").await["version"], 1);
    let saved = save_both_sections(coverage.set_name("Term 25"))
        .await
        .expect_status(201)
        .to_json();
    assert_eq!(saved, json!({ "number": 1, "versions": { "basic": 2, "coverage": 2 } }));
}

#[tokio::test]
async fn numbers_concurrent_endorsements_without_gaps() {
    let app = TestApp::new().await;
    let second_server = app.start_second_server();
    let editors = [
        (app.sam.clone(), "basic"),
        (app.lina.with_server(&second_server), "beneficiaries"),
        (app.admin.clone(), "coverage"),
    ];

    join_all(editors.iter().map(async |(client, section)| {
        for round in 1..=20 {
            client
                .save_edit(&client.acquire_lock(section).await.set_name(&format!("Round {round}")))
                .await
                .expect_status(201);
        }
    }))
    .await;

    for (_, section) in editors {
        assert_eq!(app.get_section(section).await["version"], 21);
    }
    let first_page = app.sam.get(&format!("{POLICY_PATH}/endorsements")).await.to_json();
    let second_page = app
        .sam
        .get(&format!(
            "{POLICY_PATH}/endorsements?after={}",
            first_page["next"].as_str().unwrap()
        ))
        .await
        .to_json();
    let numbers = [&first_page, &second_page]
        .into_iter()
        .flat_map(|page| page["endorsements"].as_array().unwrap());
    assert!(
        numbers
            .map(|endorsement| endorsement["number"].as_i64().unwrap())
            .eq((1..=60).rev())
    );
    assert!(second_page["next"].is_null());
}

#[tokio::test]
async fn validates_beneficiary_rules_and_records_consent() {
    let app = TestApp::new().await;
    let edit = app.sam.acquire_lock("beneficiaries").await;
    assert_eq!(
        get_validation_errors(app.sam.save_edit(&edit.set_field("/entries/0/share", "59.99")).await),
        ["beneficiaries.entries shares_unallocated"]
    );
    app.sam
        .save_edit(&edit.set_field("/entries/0/irrevocable", true))
        .await
        .expect_status(201);

    let reduced = app
        .sam
        .acquire_lock("beneficiaries")
        .await
        .set_field("/entries/0/share", "1/2")
        .set_field("/entries/1/share", "50%");
    assert_eq!(
        get_validation_errors(app.sam.save_edit(&reduced).await),
        ["beneficiaries.entries beneficiary_consent_needed"]
    );
    let mut request = reduced.to_request();
    request["beneficiary_consents"] = json!([reduced.data["entries"][0]["id"]]);
    app.sam
        .post(&format!("{POLICY_PATH}/endorsements"), &request)
        .await
        .expect_status(201);
    assert_eq!(
        app.list_endorsements().await[0]["beneficiary_consents"],
        request["beneficiary_consents"]
    );
}
