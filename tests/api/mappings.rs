//! The review of a mapping, its questions, findings by cause, saved mappings and the template.

mod command_line;
mod identity_numbers;
mod masking;
mod page_notices;
mod questions;
mod saved;
mod template;

use serde_json::{Value, json};

use crate::{
    support::Response,
    test_app::{
        TestApp,
        imports::{HEADERS, build_row},
    },
};

/// It lacks a currency, a kind of cover and a premium, has its own codes for a status, and has an ambiguous date.
const INCOMPLETE_FILE: &str = "Policy No,Country,Status,Issue date,Owner name,Frequency,Plan,Sum insured
Q-1,US,ZA,03/04/2021,Ann Lee,Annual,Term 20,100000
Q-2,US,ZA,05/06/2021,Bo Kim,Annual,Term 20,200000
Q-3,US,ZC,07/08/2021,Cy Ito,Annual,Term 20,300000";

/// An uploaded file of the test's admin.
struct Upload<'a> {
    app: &'a TestApp,
    transfer: Value,
    id: String,
}

impl<'a> Upload<'a> {
    async fn new(app: &'a TestApp, file: impl Into<Vec<u8>>) -> Self {
        let transfer = app.admin.upload_file(file.into()).await.expect_status(201).to_json();
        let id = transfer["id"].as_str().unwrap().to_owned();
        Self { app, transfer, id }
    }

    async fn get_review(&self) -> Value {
        let path = format!("/imports/{}/review", self.id);
        self.app.admin.get(&path).await.expect_status(200).to_json()
    }

    async fn get_page(&self) -> String {
        let response = self.app.admin.get_page(&format!("/transfers/{}", self.id)).await;
        response.expect_status(200).as_text().to_owned()
    }

    async fn change_import(&self, change: Value) -> Response {
        let path = format!("/imports/{}", self.id);
        self.app.admin.call_api("PATCH", &path, change.to_string()).await
    }

    /// Stores `mapping`, and returns its review.
    async fn set_mapping(&self, mapping: &Value) -> Value {
        let response = self.change_import(json!({ "mapping": mapping })).await;
        response.expect_status(200);
        self.get_review().await
    }

    /// Runs the import with `options`, and returns the finished transfer.
    async fn run_import(&self, options: Value) -> Value {
        let response = self.app.admin.start_import(&self.transfer, &options).await;
        self.app.admin.wait_for_transfer(response).await
    }
}

#[tokio::test]
async fn rejects_a_run_or_a_change_from_a_page_that_shows_another_sheet() {
    let app = TestApp::new().await;
    let mut workbook = rust_xlsxwriter::Workbook::new();
    for (name, number) in [("Current", "S-1"), ("Archive", "S-2")] {
        let sheet = workbook.add_worksheet().set_name(name).unwrap();
        sheet.write_row(0, 0, HEADERS.split(',')).unwrap();
        sheet.write_row(1, 0, build_row(number, "Ann").split(',')).unwrap();
    }
    let upload = Upload::new(&app, workbook.save_to_buffer().unwrap()).await;
    assert!(
        upload
            .get_page()
            .await
            .contains(r#"name="expected_sheet" value="Current""#)
    );
    upload
        .change_import(json!({ "sheet": "Archive" }))
        .await
        .expect_status(200);

    let stale = json!({ "expected_sheet": "Current" });
    let run = app.admin.start_import(&upload.transfer, &stale).await;
    assert!(run.expect_status(422).as_text().contains("import_changed"));
    upload.change_import(stale).await.expect_status(422);
    assert!(app.get_stored_policy("S-2").await.is_null());

    upload.run_import(json!({ "expected_sheet": "Archive" })).await;
    assert!(!app.get_stored_policy("S-2").await.is_null());
}

/// Returns the field, the date or the value that each question of `review` is about.
fn list_question_subjects(review: &Value) -> Vec<&str> {
    let mut subjects = Vec::new();
    for question in review["questions"].as_array().unwrap() {
        subjects.extend(["field", "date", "value"].iter().find_map(|key| question[key].as_str()));
    }
    subjects
}

/// Answers every question about [`INCOMPLETE_FILE`] in `mapping`.
fn answer_questions(mapping: &mut Value) {
    mapping["constants"] = json!({
        "currency": "USD", "coverage.items[0].kind": "term_life", "coverage.items[0].premium": "0",
    });
    mapping["columns"][2]["codes"] = json!({ "ZA": "in_force", "ZC": "terminated" });
    mapping["columns"][3]["date_order"] = "day_first".into();
}
