//! Identity numbers are masked in every response except a reveal.

use serde_json::json;

use crate::{
    support::{Client, Socket},
    test_app::{Edit, POLICY_NUMBER, POLICY_PATH, TestApp, get_validation_errors},
};

const SELECT_IDENTITY_NUMBERS: &str = "select json_build_array(
    basic #>> '{owner,identity,number}', beneficiaries #>> '{entries,0,identity,number}') from policies";

#[tokio::test]
async fn never_exposes_unmasked_identity_number() {
    let app = TestApp::new().await;
    let mut socket = Socket::watch_policy(&app.sam, POLICY_NUMBER).await;
    let granted = app.sam.acquire_lock("basic").await;
    app.sam
        .save_edit(&granted.set_field("/owner/identity/number", "x 6640 2957"))
        .await
        .expect_status(201);
    assert_eq!(app.list_endorsements().await[0]["differences"][0]["after"], "•••••2957");
    let conflict = app
        .sam
        .save_edit(&Edit {
            lock: None,
            ..granted.clone()
        })
        .await
        .expect_problem(409, "version_conflict");
    let entries = app.sam.acquire_lock("beneficiaries").await;
    let mut added = entries.data["entries"][1].clone();
    added["id"] = json!(null);
    added["identity"]["number"] = json!("P90817263");
    app.sam
        .save_edit(&entries.set_field("/entries", json!([entries.data["entries"][0], added])))
        .await
        .expect_status(201);
    let draft = json!({ "base_version": 1, "data": {} }).to_string();
    app.admin
        .call_api("PUT", &format!("{POLICY_PATH}/drafts/basic"), draft)
        .await
        .expect_status(204);

    let state = socket
        .wait_for_message("policy", |state| state["endorsements"] == 2)
        .await;
    let mut outputs = [&granted.data, &entries.data, &conflict, &state]
        .map(ToString::to_string)
        .to_vec();
    let page_and_api_paths = [
        "/policies",
        "/policies?q=X66402957",
        "/audit",
        "/drafts",
        "@",
        "@/endorsements",
        "@/endorsements/1",
        "@/endorsements/2",
    ];
    let page_paths = [
        "/board",
        "@/summary",
        "@/summary?endorsement=0",
        "@/summary?on=2023-01-01",
    ];
    let api_paths = [
        "@?endorsement=0",
        "@/drafts",
        "@/endorsements/1/reversal",
        "@/endorsements/2/reversal",
        "/endorsements",
        "/policies?customer_of=US-2022-000042",
    ];
    let api_paths = api_paths
        .iter()
        .chain(&page_and_api_paths)
        .map(|path| format!("/api/v1{path}"));
    for path in page_and_api_paths
        .iter()
        .chain(&page_paths)
        .map(ToString::to_string)
        .chain(api_paths)
    {
        outputs.push(
            app.admin
                .get_page(&path.replace('@', POLICY_PATH))
                .await
                .expect_status(200)
                .as_text()
                .to_owned(),
        );
    }
    outputs.push(
        app.admin
            .post("/searches", &json!({ "q": "X66402957" }))
            .await
            .expect_status(200)
            .as_text()
            .to_owned(),
    );
    outputs.push(
        Client::new(&app.server)
            .get_page("/policies?q=X66402957")
            .await
            .get_header("location")
            .to_owned(),
    );
    outputs.push(app.server.read_log());
    for identity_number in ["K73920481", "M58817206", "X66402957", "P90817263"] {
        assert!(!outputs.concat().contains(identity_number), "{identity_number}");
    }
}

#[tokio::test]
async fn binds_masked_number_to_its_row() {
    let app = TestApp::new().await;
    let edit = app.sam.acquire_lock("beneficiaries").await;
    let nora = &edit.data["entries"][0];
    let theo = &edit.data["entries"][1];

    let moved = edit
        .set_field("/entries/0/identity", theo["identity"].clone())
        .set_field("/entries/1/identity", json!(null));
    assert_eq!(
        get_validation_errors(app.sam.save_edit(&moved).await),
        ["beneficiaries.entries[0].identity.number masked_identity"]
    );

    app.sam
        .save_edit(&edit.set_field("/entries", json!([theo, nora])))
        .await
        .expect_status(201);
    app.sam
        .save_edit(&app.sam.read_section("basic").await.set_name("Nora Lin"))
        .await
        .expect_status(201);
    assert_eq!(
        app.run_sql(SELECT_IDENTITY_NUMBERS).await,
        [json!(["K73920481", "M58817206"])]
    );
}

#[tokio::test]
async fn audits_reveal_without_identity_number() {
    let app = TestApp::new().await;
    let path = format!("{POLICY_PATH}/reveals");
    app.sam
        .post(&path, &json!({ "field": "insured.identity.number" }))
        .await
        .expect_problem(404, "not_found");

    let revealed = app
        .sam
        .post(&path, &json!({ "field": "owner.identity.number" }))
        .await
        .expect_status(200)
        .to_json();
    assert_eq!(revealed["number"], "K73920481");
    assert_eq!(
        app.run_sql("select detail from audit where kind = 'reveal'").await,
        [json!({ "field": "owner.identity.number", "row": null, "whose": "Nora Lindqvist" })]
    );
}
