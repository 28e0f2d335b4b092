//! Requests that are batched into one SQL statement each get their own outcome.

use futures_util::future::join_all;
use serde_json::{Value, json};
use uuid::Uuid;

use crate::{
    support::{Client, Response, SECTIONS, get_name_pointer},
    test_app::{Edit, POLICY_PATH, TestApp, wait_until},
};

/// Creates `count` policies numbered `R{round}-{index}`, and returns their paths.
async fn create_policies(app: &TestApp, round: usize, count: usize) -> Vec<String> {
    join_all((0..count).map(async |index| app.add_policy(&format!("R{round}-{index}")).await)).await
}

/// Locks `section` of the policy at `path`, and returns an edit with a name that is unique to both.
async fn acquire_and_rename(client: &Client, path: &str, section: &'static str) -> Edit {
    // On a loaded machine, a burst of requests can exceed the Redis timeout. The editor id makes a retry idempotent.
    let request = json!({ "sections": [section], "editor": Uuid::new_v4() });
    let mut grant = Value::Null;
    wait_until(async || {
        let response = client.post(&format!("{path}/locks"), &request).await;
        if response.status == 503 {
            return false;
        }
        grant = response.expect_status(201).to_json();
        true
    })
    .await;
    Edit::from_section(section, &grant["locks"][0]).set_name(&format!("{section} of {path}"))
}

async fn post_endorsement(client: &Client, path: &str, edit: &Edit) -> Response {
    client
        .post(&format!("{path}/endorsements"), &edit.to_request_with_consent())
        .await
}

async fn is_committed(app: &TestApp, path: &str, edit: &Edit) -> bool {
    let get_name = |data: &Value| data.pointer(get_name_pointer(edit.section)).cloned();
    get_name(&app.sam.get(path).await.to_json()["sections"][edit.section]["data"]) == get_name(&edit.data)
}

/// Batching depends on timing, so this calls `run_round` until `query` counts at least `minimum_count` batched
/// requests. Panics after 20 rounds.
async fn repeat_until_batched(app: &TestApp, query: &str, minimum_count: i64, run_round: impl AsyncFn(usize)) {
    for round in 0..20 {
        run_round(round).await;
        if app.run_sql(query).await[0].as_i64().unwrap() >= minimum_count {
            return;
        }
    }
    panic!("fewer than {minimum_count} requests were batched in 20 rounds");
}

#[tokio::test]
async fn rejects_only_revoked_locks_in_save_batch() {
    let app = TestApp::new().await;
    // The rows of one transaction have the same timestamp.
    repeat_until_batched(
        &app,
        "select to_json(count(*) - count(distinct created_at)) from endorsements",
        30,
        async |round| {
            let paths = create_policies(&app, round, 12).await;
            let targets: Vec<_> = paths
                .iter()
                .flat_map(|path| SECTIONS.map(|section| (path, section)))
                .collect();
            let edits = join_all(
                targets
                    .iter()
                    .map(async |(path, section)| (*path, acquire_and_rename(&app.sam, path, section).await)),
            )
            .await;
            let is_revoked = |index: usize| index.is_multiple_of(5);
            for (index, (path, edit)) in edits.iter().enumerate() {
                let draft = json!({ "base_version": 1, "data": edit.data }).to_string();
                app.sam
                    .call_api("PUT", &format!("{path}/drafts/{}", edit.section), draft)
                    .await
                    .expect_status(204);
                if is_revoked(index) {
                    let release = format!("{path}/locks/{}/forced-release", edit.id());
                    app.admin
                        .post(&release, &json!({ "reason": "Test" }))
                        .await
                        .expect_status(204);
                }
            }

            let responses = join_all(edits.iter().map(|(path, edit)| post_endorsement(&app.sam, path, edit))).await;
            for (index, ((path, edit), response)) in edits.iter().zip(responses).enumerate() {
                response.expect_status(if is_revoked(index) { 409 } else { 201 });
                assert_eq!(is_committed(&app, path, edit).await, !is_revoked(index));
                let draft = app.sam.get(&format!("{path}/drafts/{}", edit.section)).await;
                draft.expect_status(if is_revoked(index) { 200 } else { 404 });
            }
        },
    )
    .await;
}

#[tokio::test]
async fn isolates_constraint_violation_in_save_batch() {
    let app = TestApp::new().await;
    app.run_sql("create sequence violations").await;
    app.run_sql(
        "alter table policies add check (basic::text !~ 'of /policies/R[0-9]+-7\"' or nextval('violations') < 0)",
    )
    .await;
    // A batched save violates the constraint twice: in its batch, and when it is retried alone.
    let batched_count_query =
        "select to_json(last_value - (select count(*) from policies where key like 'R%-7')) from violations";
    repeat_until_batched(&app, batched_count_query, 3, async |round| {
        let paths = create_policies(&app, round, 30).await;
        let edits = join_all(paths.iter().map(|path| acquire_and_rename(&app.sam, path, "basic"))).await;
        let responses = join_all(
            paths
                .iter()
                .zip(&edits)
                .map(|(path, edit)| post_endorsement(&app.sam, path, edit)),
        )
        .await;
        for (index, response) in responses.into_iter().enumerate() {
            response.expect_status(if index == 7 { 500 } else { 201 });
            assert_eq!(is_committed(&app, &paths[index], &edits[index]).await, index != 7);
        }
    })
    .await;
}

#[tokio::test]
async fn returns_own_response_to_each_batched_lock_and_read() {
    let app = TestApp::new().await;
    let batched_count_query = "select to_json(count(*) - count(distinct started_at)) from locks";
    repeat_until_batched(&app, batched_count_query, 30, async |round| {
        let paths = create_policies(&app, round, 30).await;
        // About a third of the policies get a stored fencing token that is greater than the one Redis will issue.
        app.run_sql("update policies set fencing_tokens = '{9000000000000,0,0}' where key ~ '[369]$'")
            .await;
        let store_path_as_address = "update policies
            set basic = jsonb_set(basic::jsonb, '{owner,address}', to_jsonb('/policies/' || key))::json";
        app.run_sql(store_path_as_address).await;
        let lock_and_read = async |(index, path): (usize, &String)| {
            // Every fourth request names a policy that does not exist.
            let exists = index % 4 != 0;
            let path = if exists { path.clone() } else { format!("{path}X") };
            let locks_path = format!("{path}/locks");
            let request = json!({ "sections": ["coverage", "basic"] });
            let (grant, policy) = tokio::join!(app.sam.post(&locks_path, &request), app.lina.get(&path));
            if exists {
                assert_eq!(
                    grant.expect_status(201).to_json()["locks"][1]["data"]["owner"]["address"],
                    path
                );
                assert_eq!(
                    policy.expect_status(200).to_json()["sections"]["basic"]["data"]["owner"]["address"],
                    path
                );
            } else {
                assert_eq!((grant.status, policy.status), (404, 404));
            }
        };
        join_all(paths.iter().enumerate().map(lock_and_read)).await;
        let open_locks_query =
            format!("select to_json(count(*)) from locks where end_reason is null and policy like 'R{round}-%'");
        assert_eq!(app.run_sql(&open_locks_query).await, [44]);
    })
    .await;
}

#[tokio::test]
async fn does_not_block_later_saves_behind_row_lock() {
    let app = TestApp::new().await;
    let other_path = &create_policies(&app, 0, 1).await[0];
    let sam_lock = acquire_and_rename(&app.sam, POLICY_PATH, "basic").await;
    let lina_lock = acquire_and_rename(&app.lina, other_path, "basic").await;
    let mut blocker = app.open_connection().await;
    sqlx::raw_sql("begin; select from policies where key like 'US%' for update")
        .execute(&mut blocker)
        .await
        .unwrap();

    let (blocked_response, ()) = tokio::join!(post_endorsement(&app.sam, POLICY_PATH, &sam_lock), async {
        app.wait_for_blocked_queries(1).await;
        post_endorsement(&app.lina, other_path, &lina_lock)
            .await
            .expect_status(201);
        drop(blocker);
    });
    blocked_response.expect_status(201);
}
