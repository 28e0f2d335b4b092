//! An identity number belongs to one person, and replacing a party has its own rules.

use serde_json::{Value, json};

use crate::{
    support::{Response, build_child_policy},
    test_app::{Edit, POLICY_PATH, TestApp, get_validation_errors, load_example_policy},
};

async fn save_with_details(app: &TestApp, edit: &Edit, details: Value) -> Response {
    let mut request = edit.to_request();
    request
        .as_object_mut()
        .unwrap()
        .extend(details.as_object().unwrap().clone());
    app.sam.post(&format!("{POLICY_PATH}/endorsements"), &request).await
}

async fn reveal_number(app: &TestApp, field: &str, row: &Value) -> Value {
    let request = json!({ "field": field, "row": row });
    app.sam
        .post(&format!("{POLICY_PATH}/reveals"), &request)
        .await
        .expect_status(200)
        .to_json()["number"]
        .take()
}

#[tokio::test]
async fn assigns_distinct_revisions_to_numbers_with_same_mask() {
    let app = TestApp::new().await;
    let before = app.sam.read_section("basic").await;
    app.lina
        .save_edit(&before.set_field("/owner/identity/number", "K78920481"))
        .await
        .expect_status(201);
    let after = app.sam.acquire_lock("basic").await;

    let [old, new] = [&before, &after].map(|edit| &edit.data["owner"]["identity"]);
    assert_eq!([&old["number"], &new["number"]], ["•••••0481"; 2]);
    assert_ne!(old["revision"], new["revision"]);
    let history = app.sam.get_page(&format!("{POLICY_PATH}/endorsements")).await;
    assert!(history.as_text().contains("•••••0481 (a different number)"));

    let forged = after.set_field("/owner/identity/revision", "0123456789abcdef");
    assert_eq!(
        get_validation_errors(app.sam.save_edit(&forged).await),
        ["basic.owner.identity.number masked_identity"]
    );
    app.sam
        .save_edit(&after.set_field("/owner/identity", old.clone()))
        .await
        .expect_status(201);
    assert_eq!(
        reveal_number(&app, "owner.identity.number", &Value::Null).await,
        "K73920481"
    );
}

#[tokio::test]
async fn preserves_number_of_restored_beneficiary() {
    let app = TestApp::new().await;
    let named = app.sam.read_section("beneficiaries").await;
    app.lina
        .save_edit(&Edit {
            data: json!({ "designation": "legal_heirs" }),
            ..named.clone()
        })
        .await
        .expect_status(201);

    app.sam
        .save_edit(&Edit {
            version: 2,
            ..named.clone()
        })
        .await
        .expect_status(201);
    assert_eq!(
        reveal_number(&app, "identity.number", &named.data["entries"][1]["id"]).await,
        "M58817206"
    );
}

#[tokio::test]
async fn masks_resident_id_to_one_character_and_accepts_old_mask() {
    let mut policy = load_example_policy();
    policy["basic"]["owner"]["born_on"] = "1990-05-07".into();
    policy["basic"]["owner"]["identity"] = json!({ "kind": "resident_id", "number": "990100199005070020" });
    let app = TestApp::with_policy(policy).await;
    let edit = app.sam.read_section("basic").await;
    assert_eq!(edit.data["owner"]["identity"]["number"], "•••••0");

    let identity = json!({ "kind": "resident_id", "number": "•••••0020" });
    app.sam
        .save_edit(&edit.set_field("/owner/identity", identity))
        .await
        .expect_status(200);
}

#[tokio::test]
async fn keeps_number_with_insured_and_requires_consent_on_ownership_transfer() {
    let mut policy = load_example_policy();
    policy["basic"] = json!({ "owner": policy["basic"]["owner"], "owner_relation": "self" });
    policy["beneficiaries"]["entries"][0]["name"] = "Ingrid Lindqvist".into();
    policy["beneficiaries"]["entries"][1]["irrevocable"] = true.into();
    let app = TestApp::with_policy(policy).await;
    let edit = app.sam.read_section("basic").await;
    let transfer = edit
        .set_field("/insured", edit.data["owner"].clone())
        .set_field("/owner_relation", "spouse")
        .set_name("Ada Kim");
    let consent =
        json!({ "beneficiary_consents": [app.get_section("beneficiaries").await["data"]["entries"][1]["id"]] });

    let inherited = save_with_details(&app, &transfer, consent.clone()).await;
    assert_eq!(
        get_validation_errors(inherited),
        ["basic.owner.identity.number masked_identity"]
    );
    let transfer = transfer.set_field("/owner", json!({ "kind": "person", "name": "Ada Kim" }));
    assert_eq!(
        get_validation_errors(app.sam.save_edit(&transfer).await),
        ["beneficiary_consents beneficiary_consent_needed"]
    );
    save_with_details(&app, &transfer, consent).await.expect_status(201);

    assert_eq!(
        reveal_number(&app, "insured.identity.number", &Value::Null).await,
        "K73920481"
    );
    assert_eq!(
        app.list_endorsements().await[0]["consenting_names"],
        json!(["Theo Lin"])
    );
}

#[tokio::test]
async fn requires_reason_and_person_to_replace_insured() {
    let mut policy = load_example_policy();
    policy["beneficiaries"] = json!({ "designation": "estate" });
    let app = TestApp::with_policy(policy).await;
    let edit = app.sam.read_section("basic").await;
    let replaced = edit
        .set_field("/insured/name", "Ada Kim")
        .set_field("/insured/born_on", "1970-01-01");
    let merged_with_owner = edit
        .set_field("/insured", Value::Null)
        .set_field("/owner_relation", "self");
    for edit in [&replaced, &merged_with_owner] {
        assert_eq!(
            get_validation_errors(app.sam.save_edit(edit).await),
            ["reason required"]
        );
    }

    let reason = json!({ "reason": "Keyed in error" });
    let organization = edit.set_field("/insured", json!({ "kind": "organisation", "name": "Acme" }));
    assert_eq!(
        get_validation_errors(save_with_details(&app, &organization, reason.clone()).await),
        ["basic.insured.kind insured_not_person"]
    );
    save_with_details(&app, &replaced, reason).await.expect_status(201);
    app.sam
        .save_edit(
            &app.sam
                .read_section("basic")
                .await
                .set_field("/insured/name", "Ada Kim-Lee"),
        )
        .await
        .expect_status(201);
}

#[tokio::test]
async fn requires_consent_of_previous_insured() {
    let app = TestApp::with_policy(build_child_policy()).await;
    let basic = app
        .sam
        .read_section("basic")
        .await
        .set_field("/insured", Value::Null)
        .set_field("/owner_relation", "self");
    let mut request = basic.to_request();
    request["changes"]["beneficiaries"] = json!({ "base_version": 1, "data": { "designation": "estate" } });
    request["reason"] = "Keyed in error".into();
    let path = format!("{POLICY_PATH}/endorsements");

    assert_eq!(
        get_validation_errors(app.sam.post(&path, &request).await),
        ["insured_consent insured_consent_needed"]
    );
    request["insured_consent"] = true.into();
    app.sam.post(&path, &request).await.expect_status(201);
    assert!(
        app.sam
            .get_page(&format!("{path}/1"))
            .await
            .as_text()
            .contains("林海涛 (Insured)")
    );
}

#[tokio::test]
async fn scopes_consent_to_insured_and_change() {
    let app = TestApp::with_policy(build_child_policy()).await;
    let consent = json!({ "insured_consent": true, "consenting_insured": "林海涛" });
    let replaced = app
        .sam
        .read_section("basic")
        .await
        .set_field("/insured/name", "赵强")
        .set_field("/insured/born_on", "1970-01-01");
    save_with_details(
        &app,
        &replaced,
        json!({ "reason": "Keyed in error", "insured_consent": true }),
    )
    .await
    .expect_status(201);
    assert_eq!(app.list_endorsements().await[0]["insured_consent"], false);

    let edit = Edit {
        data: json!({ "designation": "estate" }),
        ..app.sam.read_section("beneficiaries").await
    };
    assert_eq!(
        get_validation_errors(save_with_details(&app, &edit, consent).await),
        ["insured_consent insured_consent_needed"]
    );
}

#[tokio::test]
async fn rejects_masked_number_for_different_person() {
    let app = TestApp::new().await;
    let edit = app
        .sam
        .read_section("basic")
        .await
        .set_name("Bob Stone")
        .set_field("/owner/born_on", "1970-01-01");
    assert_eq!(
        get_validation_errors(app.sam.save_edit(&edit).await),
        ["basic.owner.identity.number masked_identity"]
    );
}
