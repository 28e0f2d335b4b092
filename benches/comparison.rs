//! Compares this build with another one in alternating pairs, so that a noisy host affects both alike.

use std::{path::Path, time::Instant};

use domain::policy::Section;

use crate::{
    environment::BenchEnvironment,
    load::Plan,
    policy::Policy,
    scenarios::{measure_per_policy, measure_whole_edits},
    stores::Stores,
    support::{BINARY_VARIABLE, CliRunner, Client},
    transfers,
};

const EDIT_BENCHMARK: &str = "Whole edit";
const READ_BENCHMARK: &str = "Read a policy";
const PAIR_COUNT: usize = 7;
const IMPORTED_POLICY_COUNT: usize = 20_000;

/// Which of the two builds a measurement is of.
#[derive(Clone, Copy)]
enum Build {
    This,
    Other,
}

impl Build {
    fn create_cli(self, stores: &Stores, other_binary: &str) -> CliRunner {
        let mut cli = stores.create_cli();
        if let Self::Other = self {
            cli.variables.push((BINARY_VARIABLE, other_binary.to_owned()));
        }
        cli
    }
}

/// Prints the ratio of this build's rate to that of `other_binary`, for the whole edits, reads and imports that `plan`
/// selects. Fails if a store does not start or a command fails.
pub async fn compare_builds(other_binary: &str, directory: &Path, plan: &Plan, seed: u64) -> anyhow::Result<()> {
    println!("Seed {seed}; {PAIR_COUNT} pairs\n");
    println!("| What | This build, per second | The other | Median ratio | Range |");
    println!("| --- | ---: | ---: | ---: | --- |");
    if plan.includes_benchmark(EDIT_BENCHMARK) || plan.includes_benchmark(READ_BENCHMARK) {
        compare_requests(other_binary, plan, seed).await?;
    }
    if plan.includes_benchmark("Import") {
        compare_imports(other_binary, directory, seed).await?;
    }
    Ok(())
}

async fn compare_requests(other_binary: &str, plan: &Plan, seed: u64) -> anyhow::Result<()> {
    let this_stores = Stores::open()?;
    let other_stores = Stores::open()?;
    let environments = [
        BenchEnvironment::start(&Build::This.create_cli(&this_stores, other_binary), seed, &[]).await,
        BenchEnvironment::start(&Build::Other.create_cli(&other_stores, other_binary), seed, &[]).await,
    ];
    let single_run = Plan {
        duration: plan.duration,
        run_count: 1,
        filter: String::new(),
    };

    // Reads run first, because the edits leave each build with a different number of rows.
    if plan.includes_benchmark(READ_BENCHMARK) {
        let measure_reads = async |build: Build| {
            let environment = &environments[build as usize];
            let reads = measure_per_policy(environment, &single_run, &environment.small_policies, read_policy);
            Ok(reads.await.per_second)
        };
        print_ratio(READ_BENCHMARK, measure_reads).await?;
    }
    if plan.includes_benchmark(EDIT_BENCHMARK) {
        let measure_edits = async |build: Build| {
            let environment = &environments[build as usize];
            let edits = measure_whole_edits(environment, &single_run, &environment.small_policies, Section::Basic);
            Ok(edits.await.per_second)
        };
        print_ratio(EDIT_BENCHMARK, measure_edits).await?;
    }
    for environment in &environments {
        environment.assert_saves_are_stored().await;
    }
    Ok(())
}

async fn read_policy(policy: &Policy, client: &Client) {
    let response = client.get(&policy.path).await.expect_status(200);
    assert!(response.as_text().contains(&policy.number));
}

async fn compare_imports(other_binary: &str, directory: &Path, seed: u64) -> anyhow::Result<()> {
    let csv_path = directory.join("policies.csv").display().to_string();
    let xlsx_path = directory.join("policies.xlsx").display().to_string();
    transfers::write_sample_csv(&csv_path, seed, IMPORTED_POLICY_COUNT)?;
    convert_to_xlsx(&csv_path, &xlsx_path)?;
    for (name, path) in [("Import CSV", &csv_path), ("Import XLSX", &xlsx_path)] {
        let measure_fresh_import = async |build: Build| {
            let stores = Stores::open()?;
            measure_import(&build.create_cli(&stores, other_binary), path)
        };
        print_ratio(name, measure_fresh_import).await?;
    }
    Ok(())
}

/// Imports `csv_path` with this build, and exports the policies to `xlsx_path`.
fn convert_to_xlsx(csv_path: &str, xlsx_path: &str) -> anyhow::Result<()> {
    let stores = Stores::open()?;
    let cli = stores.create_cli();
    measure_import(&cli, csv_path)?;
    let export = cli.run_command(&["export", xlsx_path, "--reveal-identities"], "");
    anyhow::ensure!(export.status.success(), "{export:?}");
    Ok(())
}

/// Returns the policies per second at which `cli` imports the file at `path`.
fn measure_import(cli: &CliRunner, path: &str) -> anyhow::Result<f64> {
    let started_at = Instant::now();
    let output = cli.run_command(&["import", path], "");
    let elapsed = started_at.elapsed();
    let expected = format!("Added {IMPORTED_POLICY_COUNT}");
    anyhow::ensure!(
        String::from_utf8_lossy(&output.stdout).contains(&expected),
        "{output:?}"
    );
    Ok(IMPORTED_POLICY_COUNT as f64 / elapsed.as_secs_f64())
}

/// Calls `measure_rate` for both builds in each pair, and swaps their order from one pair to the next.
async fn print_ratio(name: &str, measure_rate: impl AsyncFn(Build) -> anyhow::Result<f64>) -> anyhow::Result<()> {
    let mut order = [Build::This, Build::Other];
    let mut pairs: Vec<[f64; 2]> = Vec::new();
    for _ in 0..PAIR_COUNT {
        let mut rates = [0.0; 2];
        for build in order {
            rates[build as usize] = measure_rate(build).await?;
        }
        pairs.push(rates);
        order.reverse();
    }
    let sort_values = |get_value: fn(&[f64; 2]) -> f64| {
        let mut values: Vec<f64> = pairs.iter().map(get_value).collect();
        values.sort_by(f64::total_cmp);
        values
    };
    let ratios = sort_values(|[this, other]| this / other);
    let middle = PAIR_COUNT / 2;
    println!(
        "| {name} | {:.0} | {:.0} | {:.2} | {:.2} to {:.2} |",
        sort_values(|[this, _]| *this)[middle],
        sort_values(|[_, other]| *other)[middle],
        ratios[middle],
        ratios[0],
        ratios[PAIR_COUNT - 1],
    );
    Ok(())
}
