//! The timeline of a policy, and the fragments that keep it current.

use serde_json::json;

use super::{add_note, get_id, receive_request};
use crate::{
    support::Client,
    test_app::{POLICY_PATH, TestApp},
};

/// Returns the `id` of each entry in `html`, in document order.
fn list_entry_ids(html: &str) -> Vec<String> {
    let mut ids = Vec::new();
    for item in html.split("<li ").skip(1) {
        if let Some((_, rest)) = item.split('>').next().unwrap().split_once("id=\"") {
            ids.push(rest.split('"').next().unwrap().to_owned());
        }
    }
    ids
}

/// Returns the URL of the link to earlier entries, if `html` has one.
fn find_earlier_url(html: &str) -> Option<String> {
    let prefix = format!("{POLICY_PATH}/timeline?after=");
    let (_, rest) = html.split_once(&format!("href=\"{prefix}"))?;
    Some(prefix + rest.split('"').next().unwrap())
}

#[tokio::test]
async fn lists_every_entry_once_and_newest_first_across_pages() {
    let app = TestApp::new().await;
    let mut expected_ids = Vec::new();
    for index in 1..=14 {
        let note = add_note(&app.sam, &json!({ "text": "Rang" })).await;
        expected_ids.push(format!("note-{}", get_id(&note)));

        let edit = app
            .sam
            .read_section("basic")
            .await
            .set_field("/owner/address", format!("{index} Mill Court"));
        app.sam.save_edit(&edit).await.expect_status(201);
        expected_ids.push(format!("endorsement-{index}"));

        receive_request(&app.lina, POLICY_PATH).await;
        let step_ids = app.run_sql("select to_json(max(id)) from change_request_events").await;
        expected_ids.push(format!("step-{}", step_ids[0]));

        let upload_path = format!("{POLICY_PATH}/attachments?name=form-{index}.pdf&kind=other");
        let upload = app
            .sam
            .call_api("POST", &upload_path, format!("%PDF-1.4\n% {index}\n%%EOF\n"))
            .await;
        expected_ids.push(format!("upload-{}", get_id(&upload.expect_status(201).to_json())));
    }
    // These have one time, and a page ends among them.
    let insert = "insert into notes (id, policy, author_id, text)
        select gen_random_uuid(), key, 0, 'Same instant' from policies, generate_series(1, 60)
        returning to_json('note-' || id)";
    for id in app.run_sql(insert).await {
        expected_ids.push(id.as_str().unwrap().to_owned());
    }
    expected_ids.reverse();

    let panel = app
        .sam
        .get_page(&format!("{POLICY_PATH}/history/fragment"))
        .await
        .expect_status(200);
    assert_eq!(list_entry_ids(panel.as_text()), expected_ids[..5]);

    let mut pages = Vec::new();
    let mut next_url = Some(format!("{POLICY_PATH}/timeline"));
    while let Some(url) = next_url {
        let page = app.sam.get_page(&url).await.expect_status(200);
        pages.push(list_entry_ids(page.as_text()));
        next_url = find_earlier_url(page.as_text());
        add_note(&app.sam, &json!({ "text": "Added between two pages" })).await;
    }
    assert_eq!(pages, expected_ids.chunks(50).collect::<Vec<_>>());
    app.sam
        .get_page(&format!("{POLICY_PATH}/timeline?after=1_x"))
        .await
        .expect_status(422);
}

#[tokio::test]
async fn escapes_markup_and_does_not_count_a_fragment_as_input() {
    let app = TestApp::new().await;
    let request = receive_request(&app.sam, POLICY_PATH).await;
    let request_id = get_id(&request);
    add_note(
        &app.sam,
        &json!({ "text": "</textarea></p><b>bold</b> & more", "request": request_id }),
    )
    .await;
    let fragment_paths = [
        format!("{POLICY_PATH}/history/fragment"),
        format!("{POLICY_PATH}/timeline/fragment"),
        format!("{POLICY_PATH}/request-notes/{request_id}/fragment"),
    ];
    let page_paths = [
        POLICY_PATH.to_owned(),
        format!("{POLICY_PATH}/timeline"),
        format!("/change-requests/{request_id}"),
    ];
    for path in fragment_paths.iter().chain(&page_paths) {
        let page = app.sam.get_page(path).await.expect_status(200);
        assert!(page.as_text().contains("&lt;b&gt;bold&lt;/b&gt; &amp; more"), "{path}");
        assert!(!page.as_text().contains("<b>bold"), "{path}");
        Client::new(&app.server).get_page(path).await.expect_status(303);
    }

    let session = Client::create_session(&app.server, "sam").await;
    app.run_sql("update sessions set active_at = now() - interval '30 minutes'")
        .await;
    let is_idle = "select to_json(active_at < now() - interval '20 minutes') from sessions";
    for path in &fragment_paths {
        session.get_page(path).await.expect_status(200);
    }
    assert_eq!(app.run_sql(is_idle).await, [true]);
    session.get_page(&page_paths[1]).await.expect_status(200);
    assert_eq!(app.run_sql(is_idle).await, [false]);
}
