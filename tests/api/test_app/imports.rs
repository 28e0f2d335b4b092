//! Builds CSV rows, and imports files through the API.

use axum::body::Bytes;
use serde_json::Value;

use super::TestApp;

/// The header row of a minimal valid import.
pub const HEADERS: &str = "Policy No,Country,Currency,Status,Issue date,Owner,Frequency,Plan,Cover,Sum insured,Premium";

/// Returns a valid row for [`HEADERS`].
pub fn build_row(number: &str, owner: &str) -> String {
    format!("{number},US,USD,Active,2020-01-31,{owner},Annual,Term 20,Term life,100000,250")
}

impl TestApp {
    /// Imports `file` with `options`. Returns the policy count of each import status, and each finding as
    /// `"{row} {column} {code}"`. Panics unless the import finishes.
    pub async fn import_file(&self, file: impl Into<Bytes>, options: Value) -> (Value, Vec<String>) {
        let upload = self.admin.upload_file(file).await.expect_status(201).to_json();
        let start_response = self.admin.start_import(&upload, &options).await;
        let mut transfer = self.admin.wait_for_transfer(start_response).await;
        let outcome = &mut transfer["import"]["outcome"];
        let mut findings = Vec::new();
        for finding in outcome["findings"].as_array().unwrap() {
            let column = finding["column"].as_str().unwrap();
            let code = finding["code"].as_str().unwrap();
            findings.push(format!("{} {column} {code}", finding["row"]));
        }
        (outcome["policies"].take(), findings)
    }

    /// Returns the stored policy `number` without its number and row ids, or null if it does not exist.
    pub async fn get_stored_policy(&self, number: &str) -> Value {
        let query = format!(
            r#"select regexp_replace(
                   json_build_object(
                       'header', array[jurisdiction, currency, status, issued_on::text],
                       'basic', basic, 'beneficiaries', beneficiaries, 'coverage', coverage)::text,
                   '"id":"[^"]*",', '', 'g')::json
               from policies where number = '{number}'"#
        );
        self.run_sql(&query).await.pop().unwrap_or(Value::Null)
    }
}
