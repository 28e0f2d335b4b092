//! Identity numbers in the columns of fields that are not masked.

use serde_json::json;

use super::Upload;
use crate::test_app::{
    TestApp,
    imports::{HEADERS, build_row},
};

const SSN: &str = "788-02-7234";
const RESIDENT_ID: &str = "11010519491231002X";

/// Returns a file with a policy for each of `rows`: its number, and the cells of the four columns after [`HEADERS`].
fn build_file(rows: &[(&str, [&str; 4])]) -> String {
    // Only the template's header maps a column of names whose values are all numbers.
    let mut file = format!("{HEADERS},Owner phone,Owner address,Beneficiary 1 · Name,Beneficiary relation,Share");
    for (number, cells) in rows {
        file.push_str(&format!("\n{},{},100%", build_row(number, "Ann Lee"), cells.join(",")));
    }
    file
}

#[tokio::test]
async fn rejects_an_identity_number_in_an_unmasked_field() {
    let app = TestApp::new().await;
    let file = build_file(&[
        ("I-1", [SSN, "1 Elm St", "Bo Lee", "Son"]),
        ("I-2", ["503-555-0142", RESIDENT_ID, "Bo Lee", "Son"]),
        ("I-3", ["503-555-0142", "1 Elm St", SSN, "Son"]),
        ("123-45-6789", ["503-555-0142", "1 Elm St", "Bo Lee", "Son"]),
    ]);
    let (counts, findings) = app.import_file(file.clone(), json!({})).await;
    assert_eq!(counts, json!({ "added": 1, "refused": 3 }));
    let expected_findings = [
        "2 Owner phone misplaced_identity_number",
        "3 Owner address misplaced_identity_number",
        "4 Beneficiary 1 · Name misplaced_identity_number",
    ];
    assert_eq!(findings, expected_findings);

    let upload = Upload::new(&app, file).await;
    let transfer = upload.run_import(json!({ "dry_run": true })).await;
    let report = app.admin.get(&format!("/transfers/{}/result", upload.id)).await;
    for text in [&transfer.to_string(), report.as_text(), &upload.get_page().await] {
        assert!(text.contains("Social Security number"));
        assert!(!text.contains(SSN) && !text.contains(RESIDENT_ID));
    }
}

#[tokio::test]
async fn rejects_an_update_only_if_it_adds_an_identity_number_to_an_unmasked_field() {
    let app = TestApp::new().await;
    // The phone has the digits of `SSN`, and the beneficiary is renamed as an earlier release could have stored it.
    let file = build_file(&[("I-1", ["788027234", "1 Elm St", "Bo Lee", "Son"])]);
    assert_eq!(app.import_file(file, json!({})).await.0, json!({ "added": 1 }));
    app.run_sql(&format!(
        "update policies set beneficiaries = replace(beneficiaries::text, 'Bo Lee', '{SSN}')::json
         where number = 'I-1' returning to_json(number)"
    ))
    .await;

    let file = build_file(&[("I-1", [SSN, RESIDENT_ID, SSN, "Son"])]);
    let (counts, findings) = app.import_file(file, json!({ "update": true })).await;
    assert_eq!(counts, json!({ "refused": 1 }));
    assert_eq!(findings, ["2 Owner address misplaced_identity_number"]);

    let file = build_file(&[("I-1", [SSN, "2 Oak St", SSN, "Son"])]);
    let (counts, findings) = app.import_file(file, json!({ "update": true })).await;
    assert_eq!(counts, json!({ "updated": 1 }), "{findings:?}");
}
