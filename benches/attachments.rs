//! Concurrent uploads and downloads of the largest attachment: the server's memory, and the saves beside them.

use std::{cell::Cell, time::Instant};

use axum::body::Bytes;
use domain::api::MAX_ATTACHMENT_BYTES;
use futures_util::future::join_all;
use rand::{Rng, SeedableRng, rngs::StdRng};

use crate::{
    environment::BenchEnvironment,
    load::{CONNECTION_COUNT, Plan},
    report,
    stores::Stores,
    usage::read_peak_megabytes,
};

const BENCHMARK: &str = "Saves beside 50 attachment transfers";
const FILE_COUNT: usize = 50;
const EDITS_PER_SECOND: u32 = 50;
const MAX_PEAK_MEGABYTES: u64 = 200;

/// Runs and prints the benchmark if `plan` selects it. It has its own server, whose peak memory it reports.
pub async fn run_benchmarks(plan: &Plan, seed: u64) -> anyhow::Result<()> {
    if !plan.includes_benchmark(BENCHMARK) {
        return Ok(());
    }
    let stores = Stores::open()?;
    let environment = BenchEnvironment::start(&stores.create_cli(), seed, &[]).await;
    let file = generate_file(seed);
    let get_agent = |index: usize| &environment.agents[index % CONNECTION_COUNT];

    let upload_file = async |index: usize| {
        let path = format!("{}/attachments?name=scan.pdf", environment.small_policies[index].path);
        let response = get_agent(index).call_api("POST", &path, file.clone()).await;
        let attachment = response.expect_status(201).to_json();
        format!("/attachments/{}", attachment["id"].as_str().unwrap())
    };
    let paths = measure_transfers(&environment, "uploads", join_all((0..FILE_COUNT).map(upload_file))).await;

    let download_file = async |(index, path): (usize, &String)| {
        let response = get_agent(index).get(path).await;
        assert!(response.status == 200 && response.body == file, "{path}");
    };
    let downloads = join_all(paths.iter().enumerate().map(download_file));
    measure_transfers(&environment, "downloads", downloads).await;
    environment.assert_saves_are_stored().await;
    Ok(())
}

/// Returns a file of the largest size, which can't be compressed.
fn generate_file(seed: u64) -> Bytes {
    let mut content = vec![0; MAX_ATTACHMENT_BYTES];
    StdRng::seed_from_u64(seed).fill_bytes(&mut content);
    content[..8].copy_from_slice(b"%PDF-1.7");
    content.into()
}

/// Edits policies until `transfers` completes, prints the saves' latency and the peak memory, and returns its output.
async fn measure_transfers<T>(
    environment: &BenchEnvironment,
    direction: &str,
    transfers: impl Future<Output = T>,
) -> T {
    let is_finished = Cell::new(false);
    let run_transfers = async {
        let started_at = Instant::now();
        let output = transfers.await;
        is_finished.set(true);
        (output, started_at.elapsed())
    };
    let edits = environment.edit_at_fixed_rate(CONNECTION_COUNT, EDITS_PER_SECOND, || is_finished.get());
    let (saves, (output, elapsed)) = tokio::join!(edits, run_transfers);

    let peak_megabytes = read_peak_megabytes(environment.server.pid());
    let memory = peak_megabytes.map_or_default(|megabytes| format!("; peak {megabytes} MB"));
    let note = format!("{FILE_COUNT} × 20 MB in {:.1} s{memory}", elapsed.as_secs_f64());
    let target = peak_megabytes.map_or_default(|megabytes| {
        report::format_target(&format!("{MAX_PEAK_MEGABYTES} MB"), megabytes < MAX_PEAK_MEGABYTES)
    });
    report::print_row(&format!("{BENCHMARK}: {direction}"), saves, &note, &target);
    output
}
