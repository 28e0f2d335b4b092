//! The columns of the import template, which are mapped whatever their values are.

use serde_json::{Value, json};

use super::{Upload, list_question_subjects};
use crate::test_app::TestApp;

/// Returns the field of each column in the mapping of `review`.
fn list_mapped_fields(review: &Value) -> Vec<Value> {
    let columns = review["mapping"]["columns"].as_array().unwrap();
    columns.iter().map(|column| column["field"].clone()).collect()
}

#[tokio::test]
async fn maps_every_template_column_and_asks_about_unknown_codes() {
    let app = TestApp::new().await;
    let mut expected_fields = None;
    for language in ["en", "zh-CN"] {
        let client = app.admin.with_header("accept-language", language);
        let template = client.get("/import-template?format=csv").await.expect_status(200);
        let headers = template.as_text();
        let column_count = headers.split(',').count();
        for values in [
            ["Estate", "Heirs at law", "To estate"],
            ["Y", "N", "Y"],
            ["1", "2", "3"],
        ] {
            let rows = values.map(|value| vec![value; column_count].join(","));
            let upload = Upload::new(&app, format!("{headers}{}", rows.join("\r\n"))).await;
            let review = upload.get_review().await;
            let fields = list_mapped_fields(&review);
            assert!(fields.iter().all(Value::is_string), "{language} {values:?}: {fields:?}");
            assert_eq!(&fields, expected_fields.get_or_insert_with(|| fields.clone()));

            let designation_index = fields.iter().position(|field| field == "beneficiaries.designation");
            let expected_question = json!({
                "kind": "unknown_code", "entry": designation_index.unwrap(), "value": values[1], "rows": 1,
            });
            let questions = review["questions"].as_array().unwrap();
            let subjects = list_question_subjects(&review);
            assert!(questions.contains(&expected_question), "{subjects:?}");
        }
    }
}
