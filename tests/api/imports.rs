//! Import mappings, findings, and repeated imports.

use serde_json::{Value, json};

use crate::{
    support::{TRANSFER_TIMEOUT, wait_until_with_timeout},
    test_app::imports::{HEADERS, build_row},
    test_app::{TestApp, get_validation_errors},
};

#[tokio::test]
async fn applies_mapping_in_api_and_cli() {
    let app = TestApp::new().await;
    let directory = tempfile::tempdir().unwrap();
    let file = "ref,LASTNAME,firstname,taxno,st,effective date,prodcode,yearlypremium,sumassured,notes
007,Okoro,Ada,123-45-6789,A,2020/1/31,T20,250,100000,
008,Null,Bo,000-45-6789,D,2021/2/28,T20,300,150000,call back";
    let mut upload = app.admin.upload_file(file).await.expect_status(201).to_json();
    assert!(
        !upload.to_string().contains("123-45")
            && !app
                .admin
                .get_page(&format!("/transfers/{}", upload["id"].as_str().unwrap()))
                .await
                .expect_status(200)
                .as_text()
                .contains("123-45")
    );
    assert_eq!(
        get_validation_errors(app.admin.start_import(&upload, &json!({})).await),
        ["mapping no_number_column"]
    );

    let mut mapping = upload["import"]["mapping"].take();
    for (index, field) in [(0, "number"), (3, "basic.owner.identity.number"), (4, "status")] {
        mapping["columns"][index]["field"] = field.into();
    }
    let (counts, findings) = app.import_file(file, json!({ "mapping": mapping })).await;
    assert_eq!(counts, json!({ "refused": 2 }));
    assert_eq!(
        findings[..4],
        [
            "2 Jurisdiction unmapped",
            "2 Currency unmapped",
            "2 st unknown_choice",
            "2 Cover 1 · Cover unmapped"
        ]
    );

    mapping["columns"][4]["codes"] = json!({ "a": "in_force", "D": "claim_pending" });
    for (field, value) in [
        ("jurisdiction", "US"),
        ("currency", "usd"),
        ("coverage.items[0].kind", "Term life"),
    ] {
        mapping["constants"][field] = value.into();
    }
    let dry_run = app
        .admin
        .wait_for_transfer(
            app.admin
                .start_import(&upload, &json!({ "mapping": mapping, "dry_run": true }))
                .await,
        )
        .await;
    assert_eq!(dry_run["import"]["outcome"]["preview"][0]["parties"], "Ada Okoro");
    let report = String::from_utf8(app.admin.download_result(&dry_run).await.into()).unwrap();
    assert!(
        report.contains("\"3\",\"taxno\",\"•••••6789\",\"No such SSN can be issued."),
        "{report}"
    );
    assert_eq!(app.get_stored_policy("007").await, Value::Null);

    let saved = app
        .admin
        .get(&format!("/imports/{}/mapping", upload["id"].as_str().unwrap()))
        .await
        .body;
    let [csv_path, mapping] =
        ["book.csv", "mapping.json"].map(|name| directory.path().join(name).display().to_string());
    std::fs::write(&csv_path, file).unwrap();
    std::fs::write(&mapping, saved).unwrap();
    let output = app.cli.run_command(&["import", &csv_path, "--mapping", &mapping], "");
    let stdout = String::from_utf8_lossy(&output.stdout);
    assert!(
        output.status.success()
            && stdout.contains("left out: notes")
            && stdout.contains("Added 2")
            && stdout.contains("Warnings 1"),
        "{output:?}"
    );

    let policy = app.sam.get("/policies/008").await.to_json();
    assert_eq!(
        (&policy["status"], &policy["warnings"][0]["code"]),
        (&json!("claim_pending"), &json!("bad_ssn"))
    );
    assert_eq!(
        app.sam.get("/policies?q=bo+null").await.to_json()["policies"][0]["number"],
        "008"
    );
    let mut basic = policy["sections"]["basic"]["data"].clone();
    basic["owner"]["phone"] = "503 555 0100".into();
    app.sam
        .post(
            "/policies/008/endorsements",
            &json!({ "changes": { "basic": { "base_version": 1, "data": basic } } }),
        )
        .await
        .expect_status(201);
    app.supervisor.upload_file(file).await.expect_problem(403, "forbidden");
}

#[tokio::test]
async fn imports_wide_and_long_layouts_identically() {
    let app = TestApp::new().await;
    let rider = "Care,Medical,5000,40,2021-01-01";
    let wide_csv = format!(
        "{HEADERS},Beneficiary 1,Relationship 1,Share 1,Beneficiary2Name,beneficiary_2_relation,Share 2,\
         Contingent,Contingent relation,Contingent share,Rider,Rider type,Rider amount,Rider premium,Rider start
{},Bo,Son,50,Cy,Daughter,50,Di,Mother,100,{rider}",
        build_row("WIDE", "Ann")
    );
    let long_csv = format!(
        "{HEADERS},Beneficiary,Relationship,Share,Rank,Rider,Rider type,Rider amount,Rider premium,Rider start
{0},Bo,Son,0.5,1,{rider}\n{0},Cy,Daughter,0.5,1,{rider}\n,,,,,,,,,,,Di,Mother,1,2",
        build_row("LONG", "Ann")
    );
    for file in [wide_csv, long_csv] {
        assert_eq!(app.import_file(file, json!({})).await, (json!({ "added": 1 }), vec![]));
    }
    let stored = app.get_stored_policy("WIDE").await;
    assert_eq!(
        (
            stored["beneficiaries"]["entries"][2]["rank"].clone(),
            stored["coverage"]["items"][1]["role"].clone()
        ),
        (json!(2), json!("rider"))
    );
    assert_eq!(app.get_stored_policy("LONG").await, stored);
}

#[tokio::test]
async fn reports_every_rejected_row() {
    let app = TestApp::new().await;
    let rows = [
        build_row("APART", "Ann"),
        build_row("GOOD", "\"Ann\nLee\""),
        build_row("apart", "Bo"),
        build_row("", "No number"),
        build_row("SHIFTED", "Lee, Ann"),
        build_row("TWO", "Ann"),
        build_row("TWO", "Bo"),
        build_row("BAD", "Ann").replace("250", "a lot"),
        build_row("BAD", "Ann").replace("250", "a lot"),
        build_row("STRAY", "\"Ann"),
        build_row("CLOSES", "\"Bo\""),
        build_row("QUOTE", "\"Ann"),
        build_row("SWALLOWED", "Bo"),
    ];
    let (counts, findings) = app
        .import_file(
            format!("Export\r\n\r\n{HEADERS}\r\n\r\n{}", rows.join("\r\n")),
            json!({}),
        )
        .await;
    assert_eq!(counts, json!({ "added": 1, "refused": 8 }));
    let expected = [
        "5 Policy No rows_apart",
        "7 Policy No rows_apart",
        "8 Policy No required",
        "9  extra_cells",
        "11 Owner rows_disagree",
        "10  goes_with_row",
        "12 Premium bad_amount",
        "13  goes_with_row",
        "14  unclosed_quote",
        "15  unclosed_quote",
    ];
    assert_eq!(findings, expected);
}

#[tokio::test]
async fn resumes_killed_import_without_duplicates() {
    let app = TestApp::new().await;
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("book.csv").display().to_string();
    let rows: Vec<String> = (0..3000).map(|index| build_row(&format!("P{index}"), "Ann")).collect();
    std::fs::write(&path, format!("{HEADERS}\n{}", rows.join("\n"))).unwrap();
    let count_rows = async |table: &str| {
        app.run_sql(&format!("select to_json(count(*)) from {table}")).await[0]
            .as_u64()
            .unwrap()
    };

    let mut first_import = app.cli.build_command(&["import", &path]).spawn().unwrap();
    wait_until_with_timeout(TRANSFER_TIMEOUT, async || count_rows("policies").await > 1).await;
    first_import.kill().unwrap();
    first_import.wait().unwrap();
    assert!(count_rows("policies").await < 3001);

    for _ in 0..2 {
        assert!(app.cli.run_command(&["import", &path], "").status.success());
        assert_eq!(
            [
                count_rows("policies").await,
                count_rows("policy_summaries").await,
                count_rows("endorsements").await
            ],
            [3001, 3001, 0]
        );
    }
}

#[tokio::test]
async fn parses_or_rejects_ambiguous_values() {
    let app = TestApp::new().await;
    let build_csv = |number: &str| {
        format!(
            "{HEADERS},Beneficiary,Relationship,Share\n{},Bo,Son,0.5",
            build_row(number, "Ann")
        )
    };
    app.import_file(
        build_csv("UNITS")
            .replace("Sum insured", "保额（万元）")
            .replace("100000", "50"),
        json!({}),
    )
    .await;
    let stored = app.get_stored_policy("UNITS").await;
    assert_eq!(
        [
            &stored["coverage"]["items"][0]["sum_insured"],
            &stored["beneficiaries"]["entries"][0]["share"]
        ],
        ["500000.00", "1/2"]
    );

    for (from, to, finding) in [
        ("Premium", "Premium (monthly)", "2 Cover 1 · Premium unmapped"),
        ("Premium", "Monthly premium", "2 Cover 1 · Premium unmapped"),
        ("Owner", "Last name", "2 Owner · Name unmapped"),
        ("Ann,", "#N/A,", "2 Owner excel_error"),
        ("100000,250,Bo,Son,0.5", "100,000,250,,,", "2  extra_cells"),
    ] {
        assert_eq!(
            app.import_file(build_csv("DOUBT").replace(from, to), json!({})).await.1,
            [finding]
        );
    }
    let ambiguous_dates = [
        HEADERS,
        &build_row("A", "Ann").replace("2020-01-31", "15/03/21"),
        &build_row("B", "Bo").replace("2020-01-31", "31/04/23"),
    ]
    .join("\n");
    let upload = app.admin.upload_file(ambiguous_dates).await.to_json();
    assert_eq!(
        get_validation_errors(app.admin.start_import(&upload, &json!({})).await),
        ["mapping.columns[4].date_order date_order_needed"]
    );
}
