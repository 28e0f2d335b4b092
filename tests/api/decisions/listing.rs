//! Listing change requests.

use serde_json::json;

use super::{NEW_PHONE, PHONE, list_strings, start_with_rules, submit_change};
use crate::test_app::{POLICY_NUMBER, POLICY_PATH, SentRequest, get_validation_errors};

#[tokio::test]
async fn pages_through_each_combination_of_filters() {
    let app = start_with_rules().await;
    let other_path = app.add_policy("US-2022-000043").await;
    let mut ids = Vec::new();
    for (path, assignee) in [(POLICY_PATH, "sam"), (&other_path, "lina"), (&other_path, "sam")] {
        let body = json!({ "description": "New address", "assignee": assignee });
        let response = app.sam.post(&format!("{path}/change-requests"), &body).await;
        ids.push(SentRequest::from_json(&response.expect_status(201).to_json()).id);
    }
    ids.push(submit_change(&app.sam, PHONE, NEW_PHONE).await.id);

    for (filter, expected_indexes) in [
        (String::new(), vec![3, 2, 1, 0]),
        ("state=received".to_owned(), vec![2, 1, 0]),
        ("state=pending_approval".to_owned(), vec![3]),
        ("state=returned".to_owned(), vec![]),
        ("assignee=sam".to_owned(), vec![2, 0]),
        ("assignee=LINA&state=received".to_owned(), vec![1]),
        ("assignee=nobody".to_owned(), vec![]),
        (format!("policy={POLICY_NUMBER}"), vec![3, 0]),
        (format!("policy={POLICY_NUMBER}&state=received&assignee=sam"), vec![0]),
        ("policy=US-2022-000044".to_owned(), vec![]),
        ("state=&policy=&assignee=".to_owned(), vec![3, 2, 1, 0]),
    ] {
        let mut actual_ids = Vec::new();
        let mut cursor = Some(String::new());
        while let Some(after) = cursor {
            let path = format!("/change-requests?limit=2&after={after}&{filter}");
            let page = app.lina.get(&path).await.expect_status(200).to_json();
            actual_ids.extend(list_strings(&page["requests"], "id"));
            cursor = page["next"].as_str().map(str::to_owned);
        }
        let expected_ids: Vec<&str> = expected_indexes
            .iter()
            .map(|index: &usize| ids[*index].as_str())
            .collect();
        assert_eq!(actual_ids, expected_ids, "{filter}");
    }

    let bad_cursor = app.lina.get("/change-requests?after=x").await;
    assert_eq!(get_validation_errors(bad_cursor), ["after bad_cursor"]);
    app.lina
        .get("/change-requests?state=open")
        .await
        .expect_problem(422, "invalid");
}
