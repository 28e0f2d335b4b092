//! Verification of callers: its results, its audit records and its limits.

use serde_json::{Value, json};

use crate::{
    support::{Client, Response},
    test_app::{POLICY_PATH, TestApp, get_validation_errors},
};

async fn verify_caller(client: &Client, policy_path: &str, [party, method, value]: [&str; 3]) -> Response {
    let request = json!({ "party": party, "method": method, "value": value });
    client.post(&format!("{policy_path}/verifications"), &request).await
}

async fn list_outcomes(app: &TestApp) -> Vec<Value> {
    let query = "select detail->'outcome' from audit where kind = 'verification' order by id";
    app.run_sql(query).await
}

#[tokio::test]
async fn tells_only_whether_an_answer_matches_and_audits_no_answer() {
    let app = TestApp::new().await;
    for (answer, expected) in [
        (["owner", "identity_digits", "０４８１"], true),
        (["owner", "identity_digits", "7206"], false),
        (["owner", "birth_date", "Nov 2, 1984"], true),
        (["insured", "birth_date", "1984-11-02"], false),
        (["insured", "birth_date", "1982年2月17日"], true),
    ] {
        let result = verify_caller(&app.sam, POLICY_PATH, answer).await.expect_status(200);
        assert_eq!(result.to_json()["matches"], expected, "{answer:?}");
        assert!(!result.as_text().contains(|character: char| character.is_ascii_digit()));
    }
    for (answer, expected) in [
        (["owner", "identity_digits", "1"], "value bad_identity_digits"),
        (["owner", "identity_digits", "K73920481"], "value bad_identity_digits"),
        (["owner", "birth_date", "1984-02-30"], "value bad_date"),
        (["owner", "birth_date", ""], "value required"),
        (["insured", "identity_digits", "0481"], "method detail_not_on_file"),
    ] {
        let response = verify_caller(&app.sam, POLICY_PATH, answer).await;
        assert_eq!(get_validation_errors(response), [expected]);
    }
    let answer = ["owner", "identity_digits", "0481"];
    let response = verify_caller(&app.sam, "/policies/NONE", answer).await;
    response.expect_problem(404, "not_found");
    let response = verify_caller(&Client::new(&app.server), POLICY_PATH, answer).await;
    response.expect_problem(401, "unauthenticated");

    assert_eq!(
        list_outcomes(&app).await,
        ["match", "mismatch", "match", "mismatch", "match"]
    );
    let audit = app.supervisor.get("/audit?kind=verification").await.to_json();
    assert_eq!(audit["records"][0]["by"], "sam");
    assert_eq!(
        audit["records"][0]["detail"],
        json!({ "party": "insured", "method": "birth_date", "outcome": "match" })
    );
    let chinese = app.supervisor.with_header("accept-language", "zh-CN");
    let page = chinese.get_page("/audit?kind=verification").await;
    assert!(page.as_text().contains("投保人 · 证件号后四位 · 不一致"));
}

#[tokio::test]
async fn limits_mismatches_per_policy_and_per_user_across_servers() {
    let app = TestApp::new().await;
    let second_server = app.start_second_server();
    let wrong_answer = ["owner", "identity_digits", "0000"];
    let right_answer = ["owner", "identity_digits", "0481"];

    for _ in 0..4 {
        let response = verify_caller(&app.lina, POLICY_PATH, wrong_answer).await;
        response.expect_status(200);
    }
    // Of two users' concurrent attempts on two servers, only one gets the policy's last answer.
    let blocker = app.block_trigger_event("after insert on audit").await;
    let unblock = async {
        app.wait_for_blocked_queries(2).await;
        drop(blocker);
    };
    let admin_elsewhere = app.admin.with_server(&second_server);
    let (first, second, ()) = tokio::join!(
        verify_caller(&app.lina, POLICY_PATH, wrong_answer),
        verify_caller(&admin_elsewhere, POLICY_PATH, wrong_answer),
        unblock,
    );
    let mut statuses = [first.status, second.status];
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 429]);

    let response = verify_caller(&app.sam, POLICY_PATH, right_answer).await;
    let retry_seconds: u64 = response.get_header("retry-after").parse().unwrap();
    assert!((600..=901).contains(&retry_seconds));
    let problem = response.expect_problem(429, "too_many_requests");
    assert!(problem["detail"].as_str().unwrap().contains("on this policy"));
    assert_eq!(list_outcomes(&app).await.last().unwrap(), "blocked");

    let sam_elsewhere = app.sam.with_server(&second_server);
    for index in 0..4 {
        let policy_path = app.add_policy(&format!("OTHER-{index}")).await;
        for client in [&app.sam, &sam_elsewhere].into_iter().cycle().take(5) {
            verify_caller(client, &policy_path, wrong_answer)
                .await
                .expect_status(200);
        }
    }
    let policy_path = app.add_policy("UNTRIED").await;
    let response = verify_caller(&app.sam, &policy_path, right_answer).await;
    let problem = response.expect_problem(429, "too_many_requests");
    assert!(problem["detail"].as_str().unwrap().contains("of your checks"));
    verify_caller(&app.lina, &policy_path, right_answer)
        .await
        .expect_status(200);

    app.run_sql("alter table audit disable trigger all").await;
    app.run_sql("update audit set created_at = created_at - interval '15 minutes'")
        .await;
    verify_caller(&app.sam, POLICY_PATH, right_answer)
        .await
        .expect_status(200);
}
