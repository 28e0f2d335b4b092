//! Cell values that an import could misinterpret.

use serde_json::json;

use crate::test_app::{
    POLICY_NUMBER, TestApp, get_validation_errors,
    imports::{HEADERS, build_row},
};

#[tokio::test]
async fn converts_timestamp_in_policy_time_zone_or_rejects_it() {
    let app = TestApp::new().await;
    let chinese_row = build_row("CN-1", "Ann")
        .replace("US,USD", "CN,CNY")
        .replace("2020-01-31", "2022-05-08T16:00:00.000Z");
    let file = format!(
        "{HEADERS},DOB\n{chinese_row},1984-11-01T16:00:00Z\n{},1984-11-02T05:00:00Z",
        build_row("US-1", "Bo")
    );
    let outcome = app.import_file(file, json!({})).await;
    let stored = app.get_stored_policy("CN-1").await;
    assert_eq!(
        [&stored["header"][3], &stored["basic"]["owner"]["born_on"]],
        ["2022-05-09", "1984-11-02"]
    );
    assert_eq!(
        outcome,
        (
            json!({ "added": 1, "refused": 1 }),
            vec!["3 DOB ambiguous_timestamp".to_owned()]
        )
    );

    // The file has no jurisdiction column, so the stored policy's jurisdiction applies.
    app.import_file("Policy No,DOB\nCN-1,1985-01-01 16:00:00+00", json!({ "update": true }))
        .await;
    assert_eq!(
        app.get_stored_policy("CN-1").await["basic"]["owner"]["born_on"],
        "1985-01-02"
    );
}

#[tokio::test]
async fn detects_gbk_from_one_name_or_requires_encoding() {
    let app = TestApp::new().await;
    for (index, name) in ["李娜", "王芳", "张伟", "刘洋", "陈静", "杨磊", "赵敏", "黄丽", "欧阳明"]
        .into_iter()
        .enumerate()
    {
        let number = format!("G-{index}");
        let file = encoding_rs::GBK
            .encode(&[HEADERS, &build_row(&number, name)].join("\r\n"))
            .0
            .into_owned();
        let mut upload = app.admin.upload_file(file.clone()).await;
        if upload.status == 422 {
            assert_eq!(get_validation_errors(upload), ["encoding encoding_needed"]);
            upload = app.admin.call_api("POST", "/imports?encoding=GBK", file).await;
        }
        app.admin
            .wait_for_transfer(app.admin.start_import(&upload.to_json(), &json!({})).await)
            .await;
        assert_eq!(app.get_stored_policy(&number).await["basic"]["owner"]["name"], name);
    }
}

#[tokio::test]
async fn rejects_null_surname_and_treats_other_nulls_as_blank() {
    let app = TestApp::new().await;
    let headers = HEADERS.replace("Owner", "First name,Middle name,Last name,Phone");
    let rows = [
        build_row("N-1", "ANN,NULL,NULL,NULL"),
        build_row("N-2", "BO,NULL,LEE,NULL"),
        build_row("N-3", "Cy,,Null,"),
    ];
    assert_eq!(
        app.import_file(format!("{headers}\n{}", rows.join("\n")), json!({}))
            .await,
        (
            json!({ "added": 2, "refused": 1 }),
            vec!["2 First name + Middle name + Last name ambiguous_null".to_owned()]
        )
    );
    assert_eq!(
        app.get_stored_policy("N-2").await["basic"]["owner"],
        json!({ "kind": "person", "name": "BO LEE" })
    );
    assert_eq!(app.get_stored_policy("N-3").await["basic"]["owner"]["name"], "Cy Null");
}

#[tokio::test]
async fn normalizes_phone_extension_and_trunk_prefix() {
    let app = TestApp::new().await;
    let cases = [
        ("608-555-0100 x11", "6085550100x11", "(608) 555-0100"),
        ("010-65550101转8001", "01065550101x8001", "+86 10 6555 0101"),
        ("010-65550102-8001", "01065550102x8001", "0102"),
        ("+44 (0)20 7946 0001", "+442079460001", "020 7946 0001"),
    ];
    let search_first_number = async |query: &str| {
        let encoded = percent_encoding::utf8_percent_encode(query, percent_encoding::NON_ALPHANUMERIC);
        app.sam.get(&format!("/policies?q={encoded}")).await.to_json()["policies"][0]["number"].take()
    };
    for (index, (input, stored, other_query)) in cases.into_iter().enumerate() {
        let number = format!("P-{index}");
        let policy_row = build_row(&number, "Ann").replace("US,USD", "CN,CNY");
        app.import_file(format!("{HEADERS},Phone\n{policy_row},{input}"), json!({}))
            .await;
        assert_eq!(app.get_stored_policy(&number).await["basic"]["owner"]["phone"], stored);
        assert_eq!(
            [search_first_number(input).await, search_first_number(other_query).await],
            [number.as_str(); 2],
            "{input}"
        );
    }
    app.sam
        .save_edit(
            &app.sam
                .read_section("basic")
                .await
                .set_field("/owner/phone", "+1 503 555 0142 ext. 7"),
        )
        .await
        .expect_status(201);
    assert_eq!(
        app.get_stored_policy(POLICY_NUMBER).await["basic"]["owner"]["phone"],
        "+15035550142x7"
    );
    assert_eq!(search_first_number("503 555 0142").await, POLICY_NUMBER);
}

#[tokio::test]
async fn strips_format_characters_except_in_names() {
    let app = TestApp::new().await;
    let name = "علی\u{200C}رضا";
    let row_with_format_characters = build_row("\u{FEFF}M-1", name)
        .replace("2020-01-31", "\u{200E}2020-01-31")
        .replace("250", "250\u{2060}");
    let file = format!(
        "{HEADERS},Phone,Email,SSN,Occupation\n\
         {row_with_format_characters},\u{202D}+1 503 555 0142\u{202C},\u{200B}a@example.com,123\u{AD}456789,\u{200B}"
    );
    assert_eq!(app.import_file(file, json!({})).await, (json!({ "added": 1 }), vec![]));
    let identity = json!({ "kind": "ssn", "number": "123456789" });
    assert_eq!(
        app.get_stored_policy("M-1").await["basic"]["owner"],
        json!({
            "kind": "person", "name": name, "identity": identity, "phone": "+15035550142", "email": "a@example.com",
        })
    );

    let edit = app
        .sam
        .read_section("basic")
        .await
        .set_field("/owner/email", "b\u{200B}@example.com");
    app.sam
        .save_edit(&edit.set_field("/owner/phone", "\u{202A}503 555 0100\u{202C}"))
        .await
        .expect_status(201);
    let owner = app.get_stored_policy(POLICY_NUMBER).await["basic"]["owner"].take();
    assert_eq!([&owner["email"], &owner["phone"]], ["b@example.com", "5035550100"]);
    assert_eq!(
        get_validation_errors(
            app.sam
                .save_edit(&app.sam.read_section("basic").await.set_name("\u{200B}"))
                .await
        )
        .len(),
        1
    );
}
