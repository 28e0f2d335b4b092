//! Policy search and lists.

use policydesk::sample::SampleGenerator;
use serde_json::{Value, json};

use crate::test_app::{POLICY_NUMBER, POLICY_PATH, TestApp, get_validation_errors, load_example_policy};

/// Returns the policy numbers on every page of `search`.
async fn search_all_pages(app: &TestApp, mut search: Value) -> Vec<String> {
    let mut numbers = Vec::new();
    loop {
        let mut page = app.sam.post("/searches", &search).await.expect_status(200).to_json();
        let policies = page["policies"].as_array().unwrap();
        numbers.extend(
            policies
                .iter()
                .map(|policy| policy["number"].as_str().unwrap().to_owned()),
        );
        search["after"] = page["next"].take();
        if search["after"].is_null() {
            return numbers;
        }
    }
}

async fn create_policy_with_owner(app: &TestApp, number: &str, jurisdiction: &str, mut owner: Value) {
    let mut policy = load_example_policy();
    owner["kind"] = "person".into();
    policy["basic"] = json!({ "owner": owner, "owner_relation": "self" });
    policy["beneficiaries"] = json!({ "designation": "estate" });
    policy["number"] = number.into();
    policy["jurisdiction"] = jurisdiction.into();
    app.sam.post("/policies", &policy).await.expect_status(201);
}

#[tokio::test]
async fn finds_policy_by_number_name_phone_or_id_variants() {
    let app = TestApp::new().await;
    let identity = json!({ "kind": "resident_id", "number": "990100199005070020" });
    create_policy_with_owner(
        &app,
        "A1",
        "CN",
        json!({ "name": "王芳", "phone": "+86 138 0013 8000", "identity": identity }),
    )
    .await;
    create_policy_with_owner(&app, "A2", "CN", json!({ "name": "曾绿萍", "phone": "0571-8888 6666" })).await;
    create_policy_with_owner(
        &app,
        "A3",
        "other",
        json!({ "name": "Renée Søren O’Brien-Díaz", "phone": "+44 20 7946 0958" }),
    )
    .await;
    create_policy_with_owner(
        &app,
        "A4",
        "CN",
        json!({ "name": "阿依古丽·买买提", "phone": "13912345678" }),
    )
    .await;

    let cases: [(&str, &[&str]); 5] = [
        (
            POLICY_NUMBER,
            &[
                "us-2022-000042",
                "US 2022",
                "ｕｓ２０２２",
                "000042",
                "nora",
                "LINDQ",
                "lindqvist, nora",
                "林海涛",
                "海涛",
                "lin hai tao",
                "Haitao Lin",
                "lht",
                "(503) 555-0142",
                "1 503 555",
                "0142",
                "k 7392 0481",
            ],
        ),
        (
            "A1",
            &[
                "王芳",
                "王 芳",
                "芳",
                "wangfang",
                "WANG Fang",
                "wáng fāng",
                "fang wang",
                "wf",
                "13800138000",
                "138 0013",
                "+8613800138000",
                "0086 138-0013-8000",
                "990100 19900507 0020",
            ],
        ),
        (
            "A2",
            &[
                "zeng",
                "ceng",
                "zenglvping",
                "zengluping",
                "Zeng Lüping",
                "057188886666",
                "+86 571 8888 6666",
            ],
        ),
        (
            "A3",
            &[
                "renee",
                "RENÉE",
                "Rene\u{301}e",
                "soren",
                "o'brien",
                "obrien",
                "brien",
                "diaz",
                "renee diaz",
                "020 7946 0958",
                "+44 (20) 7946",
            ],
        ),
        (
            "A4",
            &["阿依古丽", "买买提", "阿依古丽.买买提", "maimaiti", "+86 139 1234 5678"],
        ),
    ];
    for (number, queries) in cases {
        for query in queries {
            assert_eq!(search_all_pages(&app, json!({ "q": query })).await, [number], "{query}");
        }
    }
    // A partial identity number matches nothing, or a client could guess the number one digit at a time.
    for query in ["%", "_", "\\", "'--", "#", "Bennett", "99010019900507", "K7392"] {
        assert_eq!(search_all_pages(&app, json!({ "q": query })).await, [""; 0], "{query}");
    }
    assert_eq!(
        app.sam.get("/policies?q=wang+fang").await.to_json()["policies"][0]["number"],
        "A1"
    );
    assert_eq!(
        get_validation_errors(app.sam.get("/policies?q=a&after=7").await),
        ["after bad_cursor"]
    );
}

#[tokio::test]
async fn updates_search_index_on_save_and_status_change() {
    let app = TestApp::new().await;
    app.supervisor.set_status("grace").await.expect_status(201);
    app.sam
        .save_edit(&app.sam.read_section("basic").await.set_name("Nora Bennett"))
        .await
        .expect_status(201);
    app.supervisor.set_status("paid_up").await.expect_status(201);

    for (query, status, count) in [
        ("bennett", "paid_up", 1),
        ("lin", "paid_up", 1),
        ("", "paid_up", 1),
        ("lindqvist", "paid_up", 0),
        ("nora", "grace", 0),
        ("", "in_force", 0),
    ] {
        assert_eq!(
            search_all_pages(&app, json!({ "q": query, "status": status }))
                .await
                .len(),
            count,
            "{query} {status}"
        );
    }
    assert_eq!(
        app.run_sql("select to_json(count(*)) from search_terms where entry not like 'paid_up %'")
            .await,
        [0]
    );
}

#[tokio::test]
async fn paginates_without_duplicates_during_inserts() {
    let app = TestApp::new().await;
    let mut samples = SampleGenerator::new(7);
    let mut policies = vec![load_example_policy()];
    for _ in 0..120 {
        policies.insert(0, samples.generate_policy());
        app.sam.post("/policies", &policies[0]).await.expect_status(201);
    }
    let filter_numbers = |predicate: &dyn Fn(&Value) -> bool| {
        policies
            .iter()
            .filter(|policy| predicate(policy))
            .map(|policy| policy["number"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(search_all_pages(&app, json!({})).await, filter_numbers(&|_| true));
    assert_eq!(
        search_all_pages(&app, json!({ "status": "grace", "limit": 2 })).await,
        filter_numbers(&|policy| policy["status"] == "grace")
    );

    // An owner and their child share a surname, so many policies have two index entries for it.
    for character in "王李张刘陈杨黄赵周吴徐孙林何阳明".chars() {
        let has_character = |party: &Value| party["name"].as_str().is_some_and(|name| name.contains(character));
        let mut expected = filter_numbers(&|policy| {
            has_character(&policy["basic"]["owner"]) || has_character(&policy["basic"]["insured"])
        });
        let mut found = search_all_pages(&app, json!({ "q": character, "limit": 1 })).await;
        expected.sort();
        found.sort();
        assert_eq!(found, expected, "{character}");
    }

    let first = app.sam.get("/policies").await.to_json();
    create_policy_with_owner(&app, "NEWER", "US", json!({ "name": "New" })).await;
    assert_eq!(
        search_all_pages(&app, json!({ "after": first["next"] })).await,
        filter_numbers(&|_| true)[50..]
    );
}

#[tokio::test]
async fn lists_edited_recent_and_same_customer_policies() {
    let app = TestApp::new().await;
    let passport = json!({ "kind": "passport", "number": "K73920481" });
    create_policy_with_owner(
        &app,
        "MARRIED",
        "US",
        json!({ "name": "Nora Lin", "identity": passport }),
    )
    .await;
    create_policy_with_owner(
        &app,
        "HUSBAND",
        "US",
        json!({ "name": "林海涛", "born_on": "1982-02-17" }),
    )
    .await;
    create_policy_with_owner(
        &app,
        "NAMESAKE",
        "US",
        json!({ "name": "林海涛", "born_on": "1990-01-01" }),
    )
    .await;
    let same_customer = json!({ "customer_of": POLICY_NUMBER, "limit": 1 });
    assert_eq!(
        app.sam.post("/searches", &same_customer).await.to_json()["next"],
        "HUSBAND"
    );
    assert_eq!(search_all_pages(&app, same_customer).await, ["HUSBAND", "MARRIED"]);

    for (client, number) in [
        (&app.sam, "married"),
        (&app.sam, "husband"),
        (&app.lina, "namesake"),
        (&app.sam, "married"),
    ] {
        client
            .call_api("PUT", &format!("/recently-opened/{number}"), "")
            .await
            .expect_status(204);
    }
    assert_eq!(
        search_all_pages(&app, json!({ "scope": "recent", "limit": 1 })).await,
        ["MARRIED", "HUSBAND"]
    );
    assert_eq!(
        search_all_pages(&app, json!({ "scope": "recent", "q": "haitao" })).await,
        ["HUSBAND"]
    );

    app.lina
        .post("/policies/husband/locks", &json!({ "sections": ["basic", "coverage"] }))
        .await
        .expect_status(201);
    app.supervisor
        .post(
            "/policies/married/locks",
            &json!({ "sections": ["basic"], "mode": "review" }),
        )
        .await
        .expect_status(201);
    app.lina
        .post(&format!("{POLICY_PATH}/locks"), &json!({ "sections": ["basic"] }))
        .await
        .expect_status(201);
    assert_eq!(
        search_all_pages(&app, json!({ "scope": "being_edited", "limit": 1 })).await,
        ["HUSBAND", POLICY_NUMBER]
    );
    assert_eq!(
        search_all_pages(&app, json!({ "scope": "being_edited", "q": "nora" })).await,
        [POLICY_NUMBER]
    );
    assert_eq!(
        search_all_pages(&app, json!({ "scope": "being_edited", "status": "grace" })).await,
        [""; 0]
    );
}

#[tokio::test]
async fn reindex_repairs_terms_and_summaries() {
    let app = TestApp::new().await;
    create_policy_with_owner(&app, "A1", "CN", json!({ "name": "王芳" })).await;
    let read_index = async || {
        let terms = "select to_json(search_terms) from search_terms order by entry";
        let summaries = "select json_build_array(policy, status, summary_json) from policy_summaries order by policy";
        [app.run_sql(terms).await, app.run_sql(summaries).await]
    };
    let expected_index = read_index().await;
    let search = json!({ "q": "wang fang" });

    app.run_sql("update search_terms set entry = regexp_replace(entry, ' ', ' stale')")
        .await;
    app.run_sql("update policy_summaries set summary_json = '{}'").await;
    assert!(search_all_pages(&app, search.clone()).await.is_empty());

    let output = app.cli.run_command(&["reindex"], "");
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        "Policies indexed: 2\n",
        "{output:?}"
    );
    assert_eq!(read_index().await, expected_index);
    assert_eq!(search_all_pages(&app, search).await, ["A1"]);
}
