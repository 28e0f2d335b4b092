//! Imports and exports from the command line and the API, alone and concurrently with saves.

use std::{
    cell::Cell,
    path::Path,
    time::{Duration, Instant},
};

use policydesk::sample::SampleGenerator;
use serde_json::{Value, json};

use crate::{
    cli_commands,
    environment::BenchEnvironment,
    load::Plan,
    report,
    support::{CliRunner, Client},
    usage::read_peak_megabytes,
};

/// About half of the most policies that an XLSX file with these columns can have within the import limits.
const SMALL_POLICY_COUNT: usize = 50_000;
const TARGET_POLICIES_PER_SECOND: f64 = 10_000.0;
const SAVES_PER_SECOND: u32 = 50;

/// Each header, with the JSON pointer of its value in a sample policy.
const COLUMNS: [(&str, &str); 34] = [
    ("Policy No", "/number"),
    ("Jurisdiction", "/jurisdiction"),
    ("Currency", "/currency"),
    ("Status", "/status"),
    ("Issue date", "/issued_on"),
    ("Owner", "/basic/owner/name"),
    ("Gender", "/basic/owner/sex"),
    ("DOB", "/basic/owner/born_on"),
    ("ID number", "/basic/owner/identity/number"),
    ("Phone", "/basic/owner/phone"),
    ("E-mail", "/basic/owner/email"),
    ("Address", "/basic/owner/address"),
    ("Owner relation", "/basic/owner_relation"),
    ("Insured", "/basic/insured/name"),
    ("Insured DOB", "/basic/insured/born_on"),
    ("Designation", "/beneficiaries/designation"),
    ("Beneficiary 1", "/beneficiaries/entries/0/name"),
    ("Relationship 1", "/beneficiaries/entries/0/relation"),
    ("Share 1", "/beneficiaries/entries/0/share"),
    ("Beneficiary 2", "/beneficiaries/entries/1/name"),
    ("Relationship 2", "/beneficiaries/entries/1/relation"),
    ("Share 2", "/beneficiaries/entries/1/share"),
    ("Rank 2", "/beneficiaries/entries/1/rank"),
    ("Frequency", "/coverage/frequency"),
    ("Plan", "/coverage/items/0/plan"),
    ("Plan type", "/coverage/items/0/kind"),
    ("Sum insured", "/coverage/items/0/sum_insured"),
    ("Premium", "/coverage/items/0/premium"),
    ("Rider", "/coverage/items/1/plan"),
    ("Rider type", "/coverage/items/1/kind"),
    ("Rider amount", "/coverage/items/1/sum_insured"),
    ("Rider premium", "/coverage/items/1/premium"),
    ("Rider start", "/coverage/items/1/starts_on"),
    ("Rider end", "/coverage/items/1/ends_on"),
];

/// Runs and prints the transfer benchmarks that `plan` selects. Fails if a command fails.
pub async fn run_benchmarks(directory: &Path, plan: &Plan, seed: u64, large_policy_count: usize) -> anyhow::Result<()> {
    let get_path = |name: &str| directory.join(name).display().to_string();
    let create_cli = |name: &str| CliRunner::new(vec![("POLICYDESK_DATA_DIR", get_path(name))]);
    if plan.includes_benchmark(&format!("Import and export {SMALL_POLICY_COUNT}")) {
        let first = create_cli("first");
        let second = create_cli("second");
        let third = create_cli("third");
        let _servers = (first.start_server(&["serve"]), second.start_server(&["serve"]));
        cli_commands::run_benchmarks(&second, directory, 0);
        write_sample_csv(&get_path("small.csv"), seed, SMALL_POLICY_COUNT)?;
        benchmark_command(
            &first,
            "Check CSV",
            &["import", &get_path("small.csv"), "--dry-run"],
            SMALL_POLICY_COUNT,
            "Added",
        )
        .await?;
        benchmark_command(
            &first,
            "Import CSV",
            &["import", &get_path("small.csv")],
            SMALL_POLICY_COUNT,
            "Added",
        )
        .await?;
        benchmark_command(
            &first,
            "Import CSV again",
            &["import", &get_path("small.csv")],
            SMALL_POLICY_COUNT,
            "Unchanged",
        )
        .await?;
        benchmark_command(
            &first,
            "Export CSV",
            &["export", &get_path("out.csv")],
            SMALL_POLICY_COUNT,
            "Exported",
        )
        .await?;
        benchmark_command(
            &first,
            "Export XLSX",
            &["export", &get_path("out.xlsx"), "--reveal-identities"],
            SMALL_POLICY_COUNT,
            "Exported",
        )
        .await?;
        benchmark_command(
            &second,
            "Import XLSX",
            &["import", &get_path("out.xlsx")],
            SMALL_POLICY_COUNT,
            "Added",
        )
        .await?;
        cli_commands::run_benchmarks(&first, directory, SMALL_POLICY_COUNT);
        benchmark_api_transfers(&third, std::fs::read(get_path("small.csv"))?).await;
    }
    if plan.includes_benchmark(&format!("Import and export {large_policy_count}")) {
        let cli = create_cli("large");
        let file = get_path("large.csv");
        let environment = BenchEnvironment::start(&cli, seed, &[]).await;
        write_sample_csv(&file, seed, large_policy_count)?;
        measure_concurrent_saves(
            &environment,
            "Saves during that import",
            benchmark_command(&cli, "Import CSV", &["import", &file], large_policy_count, "Added"),
        )
        .await?;
        let total_count = large_policy_count + environment.small_policies.len() + environment.large_policies.len();
        measure_concurrent_saves(
            &environment,
            "Saves during that export",
            benchmark_command(&cli, "Export CSV", &["export", &file], total_count, "Exported"),
        )
        .await?;
        environment.assert_saves_are_stored().await;
    }
    Ok(())
}

/// Writes `count` sample policies to `path`. Fails on an I/O error.
pub fn write_sample_csv(path: &str, seed: u64, count: usize) -> anyhow::Result<()> {
    let mut samples = SampleGenerator::new(seed);
    let mut writer = csv::Writer::from_path(path)?;
    writer.write_record(COLUMNS.map(|(header, _)| header))?;
    for _ in 0..count {
        let mut policy = samples.generate_policy();
        policy["number"] = format!("F{}", policy["number"].as_str().unwrap_or_default()).into();
        writer.write_record(COLUMNS.map(|(_, pointer)| match policy.pointer(pointer) {
            Some(Value::String(text)) => text.clone(),
            Some(Value::Null) | None => String::new(),
            Some(other) => other.to_string(),
        }))?;
    }
    Ok(writer.into_inner()?.sync_all()?)
}

/// Runs a command, and prints its throughput. Fails unless it prints `"{status_label} {count}"`.
async fn benchmark_command(
    cli: &CliRunner,
    name: &str,
    arguments: &[&str],
    count: usize,
    status_label: &str,
) -> anyhow::Result<()> {
    let started_at = Instant::now();
    let mut child = cli.build_command(arguments).spawn()?;
    let mut peak = None;
    while child.try_wait()?.is_none() {
        peak = read_peak_megabytes(child.id()).or(peak);
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    let duration = started_at.elapsed();
    let output = child.wait_with_output()?;
    anyhow::ensure!(
        output.status.success() && String::from_utf8_lossy(&output.stdout).contains(&format!("{status_label} {count}")),
        "{output:?}"
    );
    print_transfer_row(name, count, duration, peak);
    Ok(())
}

/// Measures an upload with its import, and an export with its download.
async fn benchmark_api_transfers(cli: &CliRunner, file: Vec<u8>) {
    let server = cli.start_server(&["serve"]);
    let admin = Client::with_token(&server, &cli.create_account("admin", "Admin", "admin"));
    let started_at = Instant::now();
    let uploaded = admin.upload_file(file).await.expect_status(201).to_json();
    let imported = admin
        .wait_for_transfer(admin.start_import(&uploaded, &json!({})).await)
        .await;
    assert_eq!(imported["import"]["outcome"]["policies"]["added"], SMALL_POLICY_COUNT);
    print_transfer_row(
        "Upload and import CSV, by API",
        SMALL_POLICY_COUNT,
        started_at.elapsed(),
        read_peak_megabytes(server.pid()),
    );

    let started_at = Instant::now();
    let exported = admin
        .download_export(json!({ "subject": "policies", "format": "csv" }))
        .await;
    assert_eq!(
        csv::Reader::from_reader(&exported[..]).byte_records().count(),
        SMALL_POLICY_COUNT
    );
    print_transfer_row(
        "Export and download CSV, by API",
        SMALL_POLICY_COUNT,
        started_at.elapsed(),
        read_peak_megabytes(server.pid()),
    );
}

fn print_transfer_row(name: &str, count: usize, duration: Duration, peak: Option<u64>) {
    let per_second = count as f64 / duration.as_secs_f64();
    let memory = peak.map_or_default(|megabytes| format!("{megabytes} MB at most"));
    let target = report::format_target("10,000", per_second >= TARGET_POLICIES_PER_SECOND);
    println!("| {name}, {count} policies | {per_second:.0} | | {memory} | {target} |");
}

/// Prints the save latency of one agent who edits at a fixed rate while `work` runs.
async fn measure_concurrent_saves(
    environment: &BenchEnvironment,
    name: &str,
    work: impl Future<Output = anyhow::Result<()>>,
) -> anyhow::Result<()> {
    let is_finished = Cell::new(false);
    let work = async {
        let result = work.await;
        is_finished.set(true);
        result
    };
    let (outcome, measurements) = tokio::join!(
        work,
        environment.edit_at_fixed_rate(1, SAVES_PER_SECOND, || is_finished.get())
    );
    report::print_latency(name, measurements, "");
    outcome
}
