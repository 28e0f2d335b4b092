//! Rows that contain no policy, and ambiguous columns.

use serde_json::json;

use crate::test_app::{
    TestApp, get_validation_errors,
    imports::{HEADERS, build_row},
};

#[tokio::test]
async fn skips_and_reports_total_footer_filler_and_header_rows() {
    let app = TestApp::new().await;
    let rows = [
        (build_row("A-1", "Ann"), None),
        (HEADERS.to_owned(), Some("repeated_header_row")),
        (",,,,,,,Total Disability,Accident,5000,40".to_owned(), None),
        ("A-1,,,,,,,Subtotal,,105000,290".to_owned(), Some("total_row")),
        (build_row("TOTAL-2", "Bo"), None),
        (",,,,,,,,,150000,700".to_owned(), Some("total_row")),
        (",,,,,,,合计,,150000,700".to_owned(), Some("total_row")),
        (
            "Grand Total,,USD,,,2 policies,,,,150000,700".to_owned(),
            Some("total_row"),
        ),
        (",,,,,,,T20 Total,,150000,700".to_owned(), Some("total_row")),
        (",,,,,,,T20 汇总,,150000,700".to_owned(), Some("total_row")),
        (",,,,,,,Total premium,,150000,700".to_owned(), Some("total_row")),
        (",,,,,,,合计（元）,,150000,700".to_owned(), Some("total_row")),
        (",,,,,,,Average,,150000,700".to_owned(), Some("total_row")),
        (",,,,,,,*** End of report ***".to_owned(), Some("footer_row")),
        ("0,,,,,,,,,0.00,0".to_owned(), Some("filler_row")),
        ("-----,-----".to_owned(), Some("filler_row")),
        ("Page 1 of 1".to_owned(), Some("footer_row")),
        ("制表人：张三,,,,,,,审核：李四".to_owned(), Some("footer_row")),
    ];
    let mut file = HEADERS.to_owned();
    let mut expected = Vec::new();
    for (row_number, (text, code)) in (2..).zip(&rows) {
        file += &format!("\n{text}");
        expected.extend(code.map(|code| format!("{row_number}  {code}")));
    }
    // With these constants, a row of amounts alone would make a valid rider.
    let mut mapping = app.admin.upload_file(file.clone()).await.to_json()["import"]["mapping"].take();
    for (field, value) in [("kind", "term_life"), ("plan", "T20"), ("starts_on", "2020-01-31")] {
        mapping["constants"][format!("coverage.items[0].{field}")] = value.into();
    }
    assert_eq!(
        app.import_file(file, json!({ "mapping": mapping })).await,
        (json!({ "added": 2 }), expected)
    );
    for (number, item_count) in [("A-1", 2), ("TOTAL-2", 1)] {
        assert_eq!(
            app.get_stored_policy(number).await["coverage"]["items"]
                .as_array()
                .unwrap()
                .len(),
            item_count
        );
    }

    let outcome = app
        .import_file(&include_bytes!("inputs/filler-row.xlsx")[..], json!({}))
        .await;
    assert_eq!(outcome, (json!({ "added": 1 }), vec!["3  filler_row".to_owned()]));
}

#[tokio::test]
async fn stores_or_rejects_rider_named_total() {
    let app = TestApp::new().await;
    let coded_rider = ",,,,,,,20-Year TPD,Total disability,5000,40";
    let file = [
        HEADERS,
        &build_row("A-1", "Ann"),
        coded_rider,
        &build_row("B-2", "Bo"),
        ",,,,,,,Total Care,,5000,40",
    ]
    .join("\n");
    let mut mapping = app.admin.upload_file(file.clone()).await.to_json()["import"]["mapping"].take();
    mapping["columns"][8]["codes"] = json!({ "Total disability": "accident" });
    mapping["constants"] =
        json!({ "coverage.items[0].kind": "term_life", "coverage.items[0].starts_on": "2020-01-31" });

    let (counts, findings) = app.import_file(file, json!({ "mapping": mapping })).await;
    assert_eq!(counts, json!({ "added": 1, "refused": 1 }));
    assert_eq!(findings[0], "5  ambiguous_total_row");
    assert_eq!(
        app.get_stored_policy("A-1").await["coverage"]["items"][1]["plan"],
        "20-Year TPD"
    );
}

#[tokio::test]
async fn accepts_total_row_and_rejects_second_table_in_cli() {
    let app = TestApp::new().await;
    let directory = tempfile::tempdir().unwrap();
    let run_import = |last_row: &str| {
        let path = directory.path().join("book.csv");
        std::fs::write(&path, [HEADERS, &build_row("Z-3", "Ann"), last_row].join("\n")).unwrap();
        app.cli.run_command(&["import", path.to_str().unwrap()], "")
    };
    let output = run_import(&HEADERS.replace("Sum insured,Premium", "Premium,Sum insured"));
    assert!(
        !output.status.success() && String::from_utf8_lossy(&output.stderr).contains("second table"),
        "{output:?}"
    );
    assert!(app.get_stored_policy("Z-3").await.is_null());

    let output = run_import(",,,,,,,,,150000,700");
    let stdout = String::from_utf8_lossy(&output.stdout);
    assert!(
        output.status.success() && stdout.contains("Added 1") && stdout.contains("no policy 1"),
        "{output:?}"
    );
}

#[tokio::test]
async fn maps_best_matching_header_and_requires_choice_on_tie() {
    let app = TestApp::new().await;
    let file = format!(
        "Policy ID,Name,Amount,Plan code,{HEADERS}\n7,Agent Bo,5,T20,{}",
        build_row("Z-2", "Ann")
    );
    assert_eq!(app.import_file(file, json!({})).await.0, json!({ "added": 1 }));
    app.import_file([HEADERS, &build_row("CLEAN", "Ann")].join("\n"), json!({}))
        .await;
    assert_eq!(app.get_stored_policy("Z-2").await, app.get_stored_policy("CLEAN").await);

    for header in ["Contract No", "Policy No"] {
        let mut upload = app
            .admin
            .upload_file(format!("{header},{HEADERS}\n7,{}", build_row("Z-3", "Ann")))
            .await
            .to_json();
        assert_eq!(
            get_validation_errors(app.admin.start_import(&upload, &json!({})).await),
            ["mapping.columns[0].field column_choice_needed"]
        );
        let mut mapping = upload["import"]["mapping"].take();
        mapping["columns"][1]["field"] = "number".into();
        app.admin
            .wait_for_transfer(app.admin.start_import(&upload, &json!({ "mapping": mapping })).await)
            .await;
    }
    assert!(app.get_stored_policy("Z-3").await.is_object() && app.get_stored_policy("7").await.is_null());
}

#[tokio::test]
async fn maps_relation_in_either_direction_and_rejects_impossible_relation() {
    let app = TestApp::new().await;
    let file = format!(
        "{HEADERS},被保险人与投保人的关系,DOB,Insured,Insured DOB,Beneficiary,Relationship,Share,Beneficiary DOB\n\
         {},子女,1980-01-02,王小,2017-01-02,王二,Child,100,1982-03-04",
        build_row("R1", "王大")
    );
    let mut mapping = app.admin.upload_file(file.clone()).await.to_json()["import"]["mapping"].take();
    let suggested = std::mem::replace(&mut mapping["columns"][11]["field"], "basic.owner_relation".into());
    assert_eq!(
        app.import_file(file.clone(), json!({ "mapping": mapping })).await.1,
        [
            "2 被保险人与投保人的关系 impossible_relation",
            "2 Relationship impossible_relation"
        ]
    );

    assert_eq!(suggested, "basic.insured_to_owner");
    mapping["columns"][11]["field"] = suggested;
    mapping["columns"][16]["field"] = "beneficiaries.entries[0].insured_to_beneficiary".into();
    let guardian = app
        .import_file(file.replace("子女", "guardian"), json!({ "mapping": mapping }))
        .await;
    assert_eq!(guardian.1, ["2 被保险人与投保人的关系 unknown_choice"]);
    assert_eq!(
        app.import_file(file, json!({ "mapping": mapping })).await,
        (json!({ "added": 1 }), vec![])
    );
    let stored = app.get_stored_policy("R1").await;
    assert_eq!(
        [
            &stored["basic"]["owner_relation"],
            &stored["beneficiaries"]["entries"][0]["relation"]
        ],
        ["parent"; 2]
    );

    let update = app
        .import_file("Policy No,Owner relation\nR1,Child", json!({ "update": true }))
        .await;
    assert_eq!(update.1, ["2 Owner relation impossible_relation"]);
}
