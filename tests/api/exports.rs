//! Exports, and importing them again.

use std::io::Cursor;

use calamine::{Data, Reader, Xlsx};
use policydesk::sample::SampleGenerator;
use serde_json::json;

use crate::test_app::{
    POLICY_NUMBER, TestApp, get_validation_errors,
    imports::{HEADERS, build_row},
    load_example_policy,
};

const SELECT_ALL_POLICIES: &str = "select json_build_array(
        number, jurisdiction, currency, status, issued_on, basic, beneficiaries, coverage)
    from policies order by key";

async fn create_app_with_special_characters() -> TestApp {
    let app = TestApp::new().await;
    let mut policy = load_example_policy();
    policy["number"] = "000123".into();
    policy["basic"]["owner"]["name"] = "=1+1".into();
    policy["basic"]["owner"]["occupation"] = "NULL".into();
    policy["basic"]["owner"]["address"] = "=\"a\", b; \"c\"".into();
    policy["beneficiaries"]["entries"][0]["irrevocable"] = true.into();
    policy["beneficiaries"]["entries"][0]["share"] = "1/3".into();
    policy["beneficiaries"]["entries"][1]["share"] = "2/3".into();
    app.sam.post("/policies", &policy).await.expect_status(201);
    app
}

#[tokio::test]
async fn round_trips_export_through_import() {
    let app = create_app_with_special_characters().await;
    let directory = tempfile::tempdir().unwrap();
    let mut samples = SampleGenerator::new(3);
    for _ in 0..40 {
        app.sam
            .post("/policies", &samples.generate_policy())
            .await
            .expect_status(201);
    }
    for (name, language) in [("a.csv", "en"), ("b.XLSX", "zh")] {
        let path = directory.path().join(name).display().to_string();
        let other_app = TestApp::with_policy(app.get_example_with_row_ids().await).await;
        assert!(
            app.cli
                .run_command(&["export", &path, "--reveal-identities", "--language", language], "")
                .status
                .success()
        );
        let output = other_app.cli.run_command(&["import", &path], "");
        assert!(
            output.status.success() && !String::from_utf8_lossy(&output.stdout).contains("left out"),
            "{output:?}"
        );
        assert_eq!(
            other_app.run_sql(SELECT_ALL_POLICIES).await,
            app.run_sql(SELECT_ALL_POLICIES).await
        );
    }

    // An export with masked identity numbers is an unchanged update here, and is rejected in another database.
    let masked = app.supervisor.download_export(json!({})).await;
    assert_eq!(
        app.import_file(masked.clone(), json!({ "update": true })).await.0,
        json!({ "unchanged": 42 })
    );
    assert!(TestApp::new().await.import_file(masked, json!({})).await.1[0].ends_with("masked_identity"));
}

#[tokio::test]
async fn imports_format_1_export_as_new_and_as_unchanged() {
    let app = TestApp::new().await;
    let csv = &include_bytes!("files/inputs/format-1-export.csv")[..];
    let xlsx = &include_bytes!("files/inputs/format-1-export.xlsx")[..];
    assert_eq!(app.import_file(xlsx, json!({})).await.0, json!({ "added": 3 }));
    for file in [csv, xlsx] {
        assert_eq!(
            app.import_file(file, json!({ "update": true })).await,
            (json!({ "unchanged": 3 }), vec![])
        );
    }
    for (number, phone) in [("000417", "+4402079460001"), ("CN-2", "010655501008001")] {
        assert_eq!(app.get_stored_policy(number).await["basic"]["owner"]["phone"], phone);
    }
}

#[tokio::test]
async fn filters_endorsement_and_audit_exports_by_query_and_status() {
    let app = TestApp::new().await;
    let numbers = ["OTHER-1", "SELECTED-1", "SELECTED-2", "SELECTED-3"];
    for (number, status) in numbers.into_iter().zip(["grace", "grace", "grace", "lapsed"]) {
        let path = app.add_policy(number).await;
        app.supervisor
            .post(
                &format!("{path}/status"),
                &json!({ "status": status, "reason": "Unpaid" }),
            )
            .await
            .expect_status(201);
    }
    let find_numbers = |csv: &str| -> Vec<&str> { numbers.into_iter().filter(|number| csv.contains(number)).collect() };
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("records.csv").display().to_string();
    for subject in ["endorsements", "audit"] {
        for (query, status, expected) in [
            ("selected", json!("grace"), &numbers[1..3]),
            ("", json!("lapsed"), &numbers[3..]),
            ("nobody", json!(null), &[]),
            ("", json!(null), &numbers),
        ] {
            let request = json!({ "format": "csv", "subject": subject, "q": query, "status": status });
            let csv = app.supervisor.download_export(request).await;
            assert_eq!(
                find_numbers(&String::from_utf8_lossy(&csv)),
                expected,
                "{subject} {query} {status}"
            );
        }
        let arguments = [
            "export",
            &path,
            "--subject",
            subject,
            "--search",
            "selected",
            "--status",
            "grace",
        ];
        assert!(app.cli.run_command(&arguments, "").status.success());
        assert_eq!(find_numbers(&std::fs::read_to_string(&path).unwrap()), numbers[1..3]);
    }
    let inapplicable_filter = json!({ "subject": "endorsements", "audit": { "policy": POLICY_NUMBER } });
    assert_eq!(
        get_validation_errors(app.supervisor.post("/exports", &inapplicable_filter).await),
        ["audit not_applicable"]
    );
}

#[tokio::test]
async fn paginates_filtered_endorsement_export() {
    let app = TestApp::new().await;
    let rows: Vec<String> = (0..600)
        .map(|index| build_row(&format!("BULK-{index:03}"), "Ann"))
        .collect();
    app.import_file(format!("{HEADERS}\n{}", rows.join("\n")), json!({}))
        .await;
    let changed = ["BULK-000", "BULK-499", "BULK-500", "BULK-599"];
    let updates = changed.map(|number| format!("{number},5035550100")).join("\n");
    app.import_file(
        format!("Policy No,Phone\n{updates}\n{POLICY_NUMBER},5035550100"),
        json!({ "update": true }),
    )
    .await;

    let csv = app
        .supervisor
        .download_export(json!({ "format": "csv", "subject": "endorsements", "q": "bulk" }))
        .await;
    let csv = String::from_utf8(csv.into()).unwrap();
    assert_eq!(
        csv.lines()
            .skip(1)
            .map(|line| line.split('"').nth(1).unwrap())
            .collect::<Vec<&str>>(),
        changed
    );
}

impl TestApp {
    /// Returns the example policy with the row ids that it has in this database.
    async fn get_example_with_row_ids(&self) -> serde_json::Value {
        let mut policy = load_example_policy();
        for section in ["beneficiaries", "coverage"] {
            policy[section] = self
                .run_sql(&format!(
                    "select {section} from policies where number = '{POLICY_NUMBER}'"
                ))
                .await
                .remove(0);
        }
        policy
    }
}

#[tokio::test]
async fn escapes_text_cells_for_excel() {
    let app = create_app_with_special_characters().await;
    let csv = String::from_utf8(
        app.supervisor
            .download_export(json!({ "format": "csv", "q": "000123" }))
            .await
            .into(),
    )
    .unwrap();
    assert!(csv.starts_with('\u{FEFF}') && csv.lines().count() == 2);
    for cell in [
        "\t000123",
        "\t=1+1",
        "\t+15035550142",
        "\t1/3",
        "250000.00",
        "2022-05-09",
        "•••••0481",
    ] {
        assert!(csv.contains(&format!("\"{cell}\"")), "{cell}");
    }

    let mut workbook = Xlsx::new(Cursor::new(
        app.supervisor.download_export(json!({ "q": "000123" })).await,
    ))
    .unwrap();
    assert!(workbook.worksheet_formula("Sheet1").unwrap().is_empty());
    let sheet = workbook.worksheet_range("Sheet1").unwrap();
    let row = sheet.rows().nth(1).unwrap();
    assert!(
        [Data::from("000123"), Data::from("=1+1"), Data::from(250_000.0)]
            .iter()
            .all(|cell| row.contains(cell)),
        "{row:?}"
    );
    assert!(matches!(row[4], Data::DateTime(_)));
}

#[tokio::test]
async fn restricts_unmasked_exports_to_admins_and_audits_exports() {
    let app = TestApp::new().await;
    app.sam
        .save_edit(
            &app.sam
                .read_section("basic")
                .await
                .set_name("@Nora")
                .set_field("/owner/identity/number", "X66402957"),
        )
        .await
        .expect_status(201);
    let export_csv = async |client: &crate::support::Client, subject: &str, reveal: bool| {
        String::from_utf8(
            client
                .download_export(json!({ "format": "csv", "subject": subject, "reveal_identities": reveal }))
                .await
                .into(),
        )
        .unwrap()
    };
    app.sam
        .post("/exports", &json!({}))
        .await
        .expect_problem(403, "forbidden");
    app.supervisor
        .post("/exports", &json!({ "reveal_identities": true }))
        .await
        .expect_problem(403, "forbidden");
    assert!(!export_csv(&app.admin, "policies", false).await.contains("X66402957"));
    assert!(export_csv(&app.admin, "policies", true).await.contains("X66402957"));
    let revealed_id = app.admin.get("/transfers").await.to_json()["transfers"][0]["id"]
        .as_str()
        .unwrap()
        .to_owned();
    app.supervisor
        .get(&format!("/transfers/{revealed_id}/result"))
        .await
        .expect_problem(404, "not_found");

    let endorsements = export_csv(&app.supervisor, "endorsements", false).await;
    assert!(
        endorsements.contains("\"Owner · Name\",\"Nora Lindqvist\",\"\t@Nora\",\"0.00\"")
            && endorsements.contains("•••••2957"),
        "{endorsements}"
    );
    let audit = export_csv(&app.supervisor, "audit", false).await;
    let exports: Vec<&str> = audit
        .lines()
        .filter(|line| line.contains("\"Export\""))
        .map(|line| line.rsplit(',').next().unwrap())
        .collect();
    assert_eq!(
        exports,
        [
            "\"Audit trail\"",
            "\"Endorsements\"",
            "\"Policies (with whole identity numbers)\"",
            "\"Policies\""
        ]
    );
}
