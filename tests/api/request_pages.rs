//! The server-rendered pages of change requests and of the approval rules.

use serde_json::json;
use uuid::Uuid;

use crate::{
    open_requests::{BASIC_CHANGE_TYPES, submit_basic_change},
    support::Client,
    test_app::{POLICY_PATH, SentRequest, TestApp},
};

async fn get_html(client: &Client, path: &str) -> String {
    client.get_page(path).await.expect_status(200).as_text().to_owned()
}

/// Returns the URL to which `/change-requests/next` redirects, with `query`.
async fn get_next_url(client: &Client, query: &str) -> String {
    let response = client.get_page(&format!("/change-requests/next{query}")).await;
    response.expect_status(303).get_header("location").to_owned()
}

#[tokio::test]
async fn redirects_to_each_request_that_the_caller_may_decide() {
    let app = TestApp::with_approval_of(BASIC_CHANGE_TYPES).await;
    let approver = &app.supervisor;
    assert_eq!(get_next_url(approver, "").await, "/work");
    submit_basic_change(approver, "/owner/occupation", "Nurse").await;
    let first = submit_basic_change(&app.sam, "/owner/phone", "+15035550177").await;
    let second = submit_basic_change(&app.sam, "/owner/email", "nora@example.org").await;
    let third = submit_basic_change(&app.sam, "/owner/address", "4 Mill Court").await;
    assert_eq!(get_next_url(approver, "").await, first.path);
    assert_eq!(get_next_url(&app.lina, "").await, "/work");

    let expect_next = async |previous: &SentRequest, expected: &SentRequest| {
        let url = get_next_url(approver, &format!("?after={}", previous.id)).await;
        assert_eq!(url, format!("{}?previous={}", expected.path, previous.id));
    };
    // Skipping visits each in turn, and a decision leads to the oldest.
    expect_next(&second, &third).await;
    expect_next(&third, &first).await;
    for (request, expected) in [(&second, &first), (&first, &third), (&third, &third)] {
        request.approve_as(approver).await.expect_status(200);
        expect_next(request, expected).await;
    }
}

#[tokio::test]
async fn offers_each_user_their_actions_and_masks_identity_numbers() {
    let app = TestApp::with_approval_of(BASIC_CHANGE_TYPES).await;
    let request = submit_basic_change(&app.sam, "/owner/identity/number", "Z99887766").await;
    let path = &request.path;
    for (client, expected_actions) in [
        (&app.supervisor, &["approval", "return", "rejection", "withdrawal"][..]),
        (&app.sam, &["withdrawal"]),
        (&app.lina, &[]),
    ] {
        let html = get_html(client, path).await;
        let mut actions = vec!["approval", "return", "rejection", "withdrawal", "drafts"];
        actions.retain(|action| html.contains(&format!("POST {path}/{action}")));
        assert_eq!(actions, expected_actions);
        assert!(html.contains("7766") && !html.contains("Z99887766") && !html.contains("K73920481"));
    }
    assert!(!get_html(&app.lina, POLICY_PATH).await.contains("Z99887766"));

    let response = request.decline_as(&app.supervisor, "return", "<script>alert(1)</script>");
    response.await.expect_status(200);
    let html = get_html(&app.sam, path).await;
    assert!(html.contains(&format!("POST {path}/drafts")));
    assert!(html.contains("&lt;script&gt;alert(1)") && !html.contains("<script>alert"));

    let unknown_path = format!("/change-requests/{}", Uuid::new_v4());
    app.sam.get_page(&unknown_path).await.expect_status(404);
    Client::new(&app.server).get_page(path).await.expect_status(303);
    app.supervisor
        .get_page("/settings/approval-rules")
        .await
        .expect_status(403);
}

#[tokio::test]
async fn prints_the_approver_and_never_a_note() {
    let app = TestApp::with_approval_of(BASIC_CHANGE_TYPES).await;
    let request = submit_basic_change(&app.sam, "/owner/phone", "+15035550177").await;
    let note = json!({ "text": "Caller was evasive" });
    app.sam
        .post(&format!("{POLICY_PATH}/notes"), &note)
        .await
        .expect_status(201);
    request.approve_as(&app.supervisor).await.expect_status(200);

    assert!(get_html(&app.lina, POLICY_PATH).await.contains("Caller was evasive"));
    for suffix in ["/endorsements/1", "/endorsements", "/summary"] {
        let html = get_html(&app.lina, &format!("{POLICY_PATH}{suffix}")).await;
        assert!(!html.contains("evasive"), "{suffix} shows a note");
        assert_eq!(html.contains("Approved by"), suffix != "/summary", "{suffix}");
    }
}
