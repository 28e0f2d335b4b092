//! Searches and history reads, among 10,000 policies and among 1,000,000.

use std::{collections::HashMap, time::Duration};

use chrono::{Days, NaiveDate};
use policydesk::sample::SampleGenerator;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use crate::{
    load::{CONNECTION_COUNT, Measurements, Plan, run_timed},
    policy::change_address,
    report,
    support::{CliRunner, Client},
};

const SMALL_POLICY_COUNT: usize = 10_000;
/// The number of policies that are queried, evenly spaced in the dataset.
const QUERIED_POLICY_COUNT: usize = 2000;
const LONG_HISTORY_LENGTH: u64 = 5000;
const BOARD_BENCHMARK: &str = "Board of 1,000 locks";

struct Dataset {
    queried_policies: Vec<Value>,
    /// The API path of the policy with `LONG_HISTORY_LENGTH` endorsements.
    long_history_path: String,
    /// The cursor of each page of the policy list.
    cursors: Vec<String>,
}

/// Returns a request path, and text that its response must contain.
type QueryBuilder = fn(&Dataset, &Value, &mut StdRng) -> (String, String);

const QUERIES: [(&str, QueryBuilder); 11] = [
    ("Search by name", |_, policy, _| {
        (
            build_search_path(get_string(policy, "/basic/owner/name")),
            get_string(policy, "/basic/owner/name").to_owned(),
        )
    }),
    ("Search by two letters, one status", |_, _, random| {
        let letters = ["wa", "zh", "li", "ch", "ma", "da", "al", "be"].choose(random).unwrap();
        (build_search_path(letters) + "&status=grace", "grace".to_owned())
    }),
    ("Search by number or ID", |_, policy, random| {
        let field = ["/number", "/basic/owner/identity/number"].choose(random).unwrap();
        (
            build_search_path(get_string(policy, field)),
            get_string(policy, "/number").to_owned(),
        )
    }),
    ("Search by phone", |_, policy, _| {
        (
            build_search_path(get_string(policy, "/basic/owner/phone")),
            get_string(policy, "/basic/owner/phone").to_owned(),
        )
    }),
    ("List, any page", |dataset, _, random| {
        (
            format!("/api/v1/policies?after={}", dataset.cursors.choose(random).unwrap()),
            "number".to_owned(),
        )
    }),
    ("List, as a page", |_, _, _| {
        ("/policies".to_owned(), "</table>".to_owned())
    }),
    ("History", |_, policy, _| {
        (build_api_path(policy, "/endorsements"), "\"number\":1".to_owned())
    }),
    ("As of a date", |_, policy, _| {
        (
            build_api_path(policy, &format!("?on={}", get_string(policy, "/issued_on"))),
            "\"endorsements\":0".to_owned(),
        )
    }),
    ("History of 5,000, any page", |dataset, _, random| {
        let before = random.random_range(51..=LONG_HISTORY_LENGTH);
        (
            format!("{}/endorsements?after={before}", dataset.long_history_path),
            format!("\"number\":{},", before - 1),
        )
    }),
    ("As of a date or number, of 5,000", |dataset, _, random| {
        let number = random.random_range(1..=LONG_HISTORY_LENGTH);
        let as_of = if random.random() {
            format!("on={}", get_endorsement_date(number))
        } else {
            format!("endorsement={number}")
        };
        (
            format!("{}?{as_of}", dataset.long_history_path),
            format!("\"Address {number}\""),
        )
    }),
    ("Audit trail of a policy", |_, policy, _| {
        (
            format!("/api/v1/audit?policy={}", get_string(policy, "/number")),
            "\"save\"".to_owned(),
        )
    }),
];

/// Runs and prints the queries that `plan` selects, at both dataset sizes. `cli` must have its own stores, which
/// `policydesk demo` fills.
pub async fn run_benchmarks(cli: &CliRunner, plan: &Plan, seed: u64, large_policy_count: usize) {
    let mut small_measurements: HashMap<&str, Measurements> = HashMap::new();
    for policy_count in [SMALL_POLICY_COUNT, large_policy_count] {
        let format_title = |name: &str| format!("{name}, among {policy_count}");
        let mut names = QUERIES.iter().map(|(name, _)| *name).chain([BOARD_BENCHMARK]);
        if !names.any(|name| plan.includes_benchmark(&format_title(name))) {
            continue;
        }
        let server = cli.start_server(&[
            "demo",
            "--policies",
            &policy_count.to_string(),
            "--seed",
            &seed.to_string(),
        ]);
        let client = Client::with_token(&server, &cli.create_token("supervisor"));
        let dataset = Dataset::create(&client, seed, policy_count).await;
        let mut print_result = |name: &'static str, measurements: Measurements| {
            let growth = small_measurements
                .insert(name, measurements)
                .map(|small| measurements.p99.div_duration_f64(small.p99));
            let is_met = measurements.p99.as_millis() < 20 && growth.is_none_or(|growth| growth <= 2.0);
            let ratio = growth.map_or_default(|growth| format!("p99 {growth:.2} of that among {SMALL_POLICY_COUNT}"));
            report::print_row(
                &format_title(name),
                measurements,
                &ratio,
                &report::format_target("p99 20 ms", is_met),
            );
        };
        for (name, build_query) in QUERIES
            .into_iter()
            .filter(|(name, _)| plan.includes_benchmark(&format_title(name)))
        {
            let mut workers: Vec<StdRng> = (0..CONNECTION_COUNT as u64)
                .map(|index| StdRng::seed_from_u64(seed + index))
                .collect();
            let measurements = plan.measure_operation(&mut workers, async |random| {
                let (path, expected) = build_query(&dataset, dataset.queried_policies.choose(random).unwrap(), random);
                assert!(
                    client
                        .get_page(&path)
                        .await
                        .expect_status(200)
                        .as_text()
                        .contains(&expected),
                    "{path}"
                );
            });
            print_result(name, measurements.await);
        }
        if plan.includes_benchmark(&format_title(BOARD_BENCHMARK)) {
            print_result(
                BOARD_BENCHMARK,
                plan.measure_median(async || measure_board(&client, &dataset.queried_policies[..1000], plan).await)
                    .await,
            );
        }
    }
}

/// Measures board reads with a lock on each of `locked`. Nothing renews the locks, so each run acquires its own and
/// ends before they expire.
async fn measure_board(client: &Client, locked: &[Value], plan: &Plan) -> Measurements {
    let mut locks = Vec::new();
    for policy in locked {
        let granted = client
            .send_request(
                "POST",
                &build_api_path(policy, "/locks"),
                r#"{"sections":["coverage"]}"#,
            )
            .await
            .expect_status(201);
        locks.push(build_api_path(
            policy,
            &format!("/locks/{}", get_string(&granted.to_json(), "/locks/0/id")),
        ));
    }
    let measurements = run_timed(
        &mut [(); CONNECTION_COUNT],
        plan.duration.min(Duration::from_secs(5)),
        async |()| {
            assert!(
                client
                    .get("/locks")
                    .await
                    .expect_status(200)
                    .as_text()
                    .contains("\"held\":1000")
            );
            Some(())
        },
    )
    .await;
    for lock in locks {
        client.send_request("DELETE", &lock, "").await.expect_status(204);
    }
    measurements
}

impl Dataset {
    /// Adds an endorsement to each queried policy, and creates the policy with the long history.
    async fn create(client: &Client, seed: u64, policy_count: usize) -> Self {
        let mut samples = SampleGenerator::new(seed);
        let queried_policies: Vec<Value> = std::iter::repeat_with(|| samples.generate_policy())
            .take(policy_count)
            .step_by(policy_count.div_ceil(QUERIED_POLICY_COUNT))
            .collect();
        for policy in &queried_policies {
            change_address(
                client,
                &build_api_path(policy, ""),
                &format!("Among {policy_count}"),
                None,
            )
            .await;
        }

        let mut policy = queried_policies[0].clone();
        policy["number"] = format!("BUSY-{policy_count}").into();
        policy["issued_on"] = json!(get_endorsement_date(0));
        client.post("/policies", &policy).await.expect_status(201);
        let long_history_path = build_api_path(&policy, "");
        for number in 1..=LONG_HISTORY_LENGTH {
            change_address(
                client,
                &long_history_path,
                &format!("Address {number}"),
                Some(get_endorsement_date(number)),
            )
            .await;
        }

        let cursors = list_page_cursors(client).await;
        Self {
            queried_policies,
            long_history_path,
            cursors,
        }
    }
}

async fn list_page_cursors(client: &Client) -> Vec<String> {
    let mut cursors = vec![String::new()];
    loop {
        let path = format!("/policies?after={}", cursors.last().unwrap());
        let page = client.get(&path).await.to_json();
        match page["next"].as_str() {
            Some(cursor) => cursors.push(cursor.to_owned()),
            None => return cursors,
        }
    }
}

/// The policy with the long history has one endorsement a day.
fn get_endorsement_date(number: u64) -> NaiveDate {
    NaiveDate::from_ymd_opt(2005, 1, 1).unwrap() + Days::new(number)
}

fn get_string<'a>(policy: &'a Value, pointer: &str) -> &'a str {
    policy.pointer(pointer).and_then(Value::as_str).unwrap()
}

fn build_api_path(policy: &Value, suffix: &str) -> String {
    format!("/api/v1/policies/{}{suffix}", get_string(policy, "/number"))
}

fn build_search_path(query: &str) -> String {
    format!(
        "/api/v1/policies?q={}",
        percent_encoding::utf8_percent_encode(query, percent_encoding::NON_ALPHANUMERIC)
    )
}
