//! Who may approve, return, reject and withdraw a request, and what an approval commits.

use serde_json::json;
use uuid::Uuid;

use super::{
    EMAIL, NEW_PHONE, ORIGINAL_PHONE, PHONE, get_basic_field, get_state, list_steps, list_tasks, start_with_rules,
    submit_change,
};
use crate::{
    support::Socket,
    test_app::{POLICY_NUMBER, POLICY_PATH, SentRequest, TestApp, get_validation_errors},
};

#[tokio::test]
async fn approval_merges_later_changes_and_names_author_and_approver() {
    let app = start_with_rules().await;
    let second_server = app.start_second_server();
    let phone_request = submit_change(&app.sam, PHONE, NEW_PHONE).await;
    let email_request = submit_change(&app.lina, EMAIL, "nora@example.org").await;
    assert_eq!(get_basic_field(&app, PHONE).await, ORIGINAL_PHONE);
    assert_eq!(phone_request.read_as(&app.supervisor).await["can_decide"], true);
    assert_eq!(phone_request.read_as(&app.lina).await["can_decide"], false);

    let mut socket = Socket::watch_policy(&app.sam.with_server(&second_server), POLICY_NUMBER).await;
    assert_eq!(get_state(email_request.approve_as(&app.admin).await), "committed");
    let approved = phone_request.approve_as(&app.supervisor).await;
    let approved = approved.expect_status(200).to_json();
    assert_eq!(approved["state"], "committed");
    assert_eq!(approved["endorsement"], 2);
    socket
        .wait_for_message("policy", |state| state["endorsements"] == 2)
        .await;

    assert_eq!(get_basic_field(&app, PHONE).await, NEW_PHONE);
    assert_eq!(get_basic_field(&app, EMAIL).await, "nora@example.org");
    let endorsement = &app.list_endorsements().await[0];
    assert_eq!(endorsement["by"], "sam");
    assert_eq!(endorsement["approved_by"], "ada");
    assert_eq!(
        list_steps(&app, &phone_request).await,
        ["submitted", "approved", "committed"]
    );
}

#[tokio::test]
async fn accepts_only_one_of_concurrent_decisions() {
    let app = start_with_rules().await;
    let second_server = app.start_second_server();
    let other_approver = app.admin.with_server(&second_server);
    let request = submit_change(&app.sam, PHONE, NEW_PHONE).await;

    // The first decision stops with the policy's row locked, so both have started before either commits.
    let blocker = app.block_trigger_event("after insert on change_request_events").await;
    let (approval, rejection, ()) = tokio::join!(
        request.approve_as(&app.supervisor),
        async {
            app.wait_for_blocked_queries(1).await;
            request.decline_as(&other_approver, "rejection", "Not the owner").await
        },
        async {
            app.wait_for_blocked_queries(2).await;
            drop(blocker);
        }
    );
    assert_eq!(get_state(approval), "committed");
    rejection.expect_problem(409, "request_conflict");
    request
        .approve_as(&other_approver)
        .await
        .expect_problem(409, "request_conflict");
    assert_eq!(list_steps(&app, &request).await, ["submitted", "approved", "committed"]);
    assert_eq!(app.list_endorsements().await.len(), 1);
}

#[tokio::test]
async fn refuses_decision_by_author_of_any_revision() {
    let app = start_with_rules().await;
    let request = submit_change(&app.supervisor, PHONE, NEW_PHONE).await;
    assert_eq!(request.read_as(&app.supervisor).await["can_decide"], false);
    request
        .approve_as(&app.supervisor)
        .await
        .expect_problem(403, "forbidden");
    request.approve_as(&app.sam).await.expect_problem(403, "forbidden");
    let own_return = request.decline_as(&app.supervisor, "return", "No form").await;
    own_return.expect_problem(403, "forbidden");

    assert_eq!(
        get_state(request.decline_as(&app.admin, "return", "No form").await),
        "returned"
    );
    app.run_sql("update change_requests set assignee_id = (select id from users where name = 'sam')")
        .await;
    let edit = app.sam.read_section("basic").await.set_field(PHONE, NEW_PHONE);
    let revised = SentRequest::from_response(app.sam.save_with_fields(&edit, json!({ "request": request.id })).await);
    revised
        .approve_as(&app.supervisor)
        .await
        .expect_problem(403, "forbidden");
    assert_eq!(get_state(revised.approve_as(&app.admin).await), "committed");
}

#[tokio::test]
async fn refuses_stale_revision_and_keeps_every_revision() {
    let app = start_with_rules().await;
    let request = submit_change(&app.sam, PHONE, NEW_PHONE).await;
    for route in ["return", "rejection"] {
        let response = request.decline_as(&app.supervisor, route, " \n").await;
        assert_eq!(get_validation_errors(response), ["reason required"]);
    }
    let reason = "No signature\nNo <b>ID</b>";
    let returned = request.decline_as(&app.supervisor, "return", reason).await;
    let returned = returned.expect_status(200).to_json();
    assert_eq!(returned["decision_reason"], reason);
    assert_eq!(returned["assignee"]["name"], "sam");

    let edit = app.sam.read_section("basic").await.set_field(PHONE, "+15035550199");
    let revised = SentRequest::from_response(app.sam.save_with_fields(&edit, json!({ "request": request.id })).await);
    assert_eq!(revised.revision, 2);
    request
        .approve_as(&app.supervisor)
        .await
        .expect_problem(409, "request_conflict");

    let rejection = revised.decline_as(&app.supervisor, "rejection", "Not the owner").await;
    assert_eq!(get_state(rejection), "rejected");
    assert_eq!(list_tasks(&app).await, [json!(["request_rejected", "sam"])]);
    let work = app.sam.get("/work").await.expect_status(200).to_json();
    let description = work["tasks_due"]["items"][0]["description"].as_str().unwrap();
    assert!(description.contains("Tell the applicant"), "{work}");
    revised
        .approve_as(&app.admin)
        .await
        .expect_problem(409, "request_conflict");
    assert_eq!(get_basic_field(&app, PHONE).await, ORIGINAL_PHONE);

    assert_eq!(
        list_steps(&app, &request).await,
        ["submitted", "returned", "submitted", "rejected"]
    );
    let events = request.read_as(&app.sam).await["events"].take();
    assert!(events[0]["differences"].to_string().contains("0177"), "{events}");
    assert_eq!(events[1]["reason"], reason);
    assert!(events[2]["differences"].to_string().contains("0199"), "{events}");
}

#[tokio::test]
async fn refuses_approver_whose_role_changes_during_the_call() {
    let app = start_with_rules().await;
    let request = submit_change(&app.sam, PHONE, NEW_PHONE).await;
    let mut blocker = app.open_connection().await;
    let demotion = "begin; select from policies for update; update users set role = 'agent' where name = 'ada'";
    sqlx::raw_sql(demotion).execute(&mut blocker).await.unwrap();

    let (approval, ()) = tokio::join!(request.approve_as(&app.supervisor), async {
        app.wait_for_blocked_queries(1).await;
        sqlx::raw_sql("commit").execute(&mut blocker).await.unwrap();
    });
    approval.expect_problem(403, "forbidden");
    assert_eq!(list_steps(&app, &request).await, ["submitted"]);
}

#[tokio::test]
async fn returns_request_of_disabled_or_demoted_author() {
    let app = start_with_rules().await;
    app.set_rules(json!({ "change_types": ["contact_change", "status_change"] }))
        .await;
    let phone_request = submit_change(&app.lina, PHONE, NEW_PHONE).await;
    let status_request = SentRequest::from_response(app.supervisor.set_status("lapsed").await);
    for (path, change) in [
        ("/accounts/lina", json!({ "disabled": true })),
        ("/accounts/ada", json!({ "role": "agent" })),
    ] {
        app.admin
            .call_api("PATCH", path, change.to_string())
            .await
            .expect_status(200);
    }

    for request in [&phone_request, &status_request] {
        request
            .approve_as(&app.admin)
            .await
            .expect_problem(409, "request_conflict");
        assert_eq!(request.read_as(&app.sam).await["state"], "returned");
    }
    assert!(phone_request.read_as(&app.sam).await["assignee"].is_null());
    assert_eq!(app.list_endorsements().await.len(), 0);
}

#[tokio::test]
async fn returns_request_after_conflict_or_end_of_policy() {
    let app = start_with_rules().await;
    let phone_request = submit_change(&app.sam, PHONE, NEW_PHONE).await;
    let email_request = submit_change(&app.sam, EMAIL, "nora@example.org").await;
    app.set_rules(json!({ "change_types": [] })).await;
    let edit = app.lina.read_section("basic").await.set_field(PHONE, "+15035550199");
    app.lina.save_edit(&edit).await.expect_status(201);

    let obstacle = phone_request.read_as(&app.supervisor).await["obstacles"][0].take();
    let obstacle = obstacle.as_str().unwrap();
    let refusal = phone_request.approve_as(&app.supervisor).await;
    let problem = refusal.expect_problem(409, "request_conflict");
    assert!(problem["detail"].as_str().unwrap().contains(obstacle), "{problem}");
    let returned = phone_request.read_as(&app.sam).await;
    assert_eq!(returned["state"], "returned");
    assert_eq!(returned["decision_reason"], obstacle);
    assert_eq!(returned["can_revise"], true);
    let in_chinese = phone_request
        .read_as(&app.sam.with_header("accept-language", "zh"))
        .await;
    assert!(!in_chinese["decision_reason"].as_str().unwrap().is_ascii());
    assert_eq!(get_basic_field(&app, PHONE).await, "+15035550199");

    app.supervisor.set_status("terminated").await.expect_status(201);
    let refusal = email_request.approve_as(&app.supervisor).await;
    refusal.expect_problem(409, "request_conflict");
    assert_eq!(
        list_steps(&app, &email_request).await,
        ["submitted", "approved", "failed"]
    );
    assert_eq!(get_basic_field(&app, EMAIL).await, "nora@example.com");
    assert_eq!(list_tasks(&app).await.len(), 0);
}

#[tokio::test]
async fn refuses_approval_until_required_attachment_is_added() {
    let app = TestApp::new().await;
    app.set_rules(json!({ "change_types": [], "attachment_required": ["contact_change"] }))
        .await;
    let request = submit_change(&app.sam, PHONE, NEW_PHONE).await;
    assert_eq!(request.read_as(&app.supervisor).await["needs_attachment"], true);
    request.approve_as(&app.supervisor).await.expect_problem(422, "invalid");
    assert_eq!(list_steps(&app, &request).await, ["submitted"]);

    let path = format!("{POLICY_PATH}/attachments?name=form.pdf&request={}", request.id);
    let upload = app.sam.call_api("POST", &path, "%PDF-1.7\n%%EOF\n");
    upload.await.expect_status(201);
    assert_eq!(request.read_as(&app.supervisor).await["needs_attachment"], false);
    assert_eq!(get_state(request.approve_as(&app.supervisor).await), "committed");
}

#[tokio::test]
async fn lets_only_author_or_supervisor_withdraw_open_request() {
    let app = start_with_rules().await;
    let request = submit_change(&app.sam, PHONE, NEW_PHONE).await;
    assert_eq!(request.read_as(&app.lina).await["can_withdraw"], false);
    assert_eq!(request.read_as(&app.sam).await["can_withdraw"], true);
    request.withdraw_as(&app.lina).await.expect_problem(403, "forbidden");
    assert_eq!(get_state(request.withdraw_as(&app.sam).await), "withdrawn");
    request
        .withdraw_as(&app.sam)
        .await
        .expect_problem(409, "request_conflict");
    request
        .approve_as(&app.supervisor)
        .await
        .expect_problem(409, "request_conflict");

    let second_request = submit_change(&app.sam, PHONE, NEW_PHONE).await;
    assert_eq!(
        get_state(second_request.withdraw_as(&app.supervisor).await),
        "withdrawn"
    );
    assert_eq!(get_basic_field(&app, PHONE).await, ORIGINAL_PHONE);

    let unknown = SentRequest::from_json(&json!({ "id": Uuid::new_v4(), "revision": 1 }));
    app.sam.get(&unknown.path).await.expect_problem(404, "not_found");
    unknown
        .approve_as(&app.supervisor)
        .await
        .expect_problem(404, "not_found");
    unknown
        .withdraw_as(&app.supervisor)
        .await
        .expect_problem(404, "not_found");
}
