//! `policydesk doctor`. It changes nothing, and migrates nothing.

mod postgres;
mod redis;
mod report;

use anyhow::ensure;
use clap::Args;

use self::report::Report;
use super::stores::{DATA_DIRECTORY_NAME, StoreOptions};
use crate::{clock::Clock, config::Config};

/// The arguments of `policydesk doctor`.
#[derive(Args)]
pub struct DoctorCommand {
    #[command(flatten)]
    stores: StoreOptions,
    #[command(flatten)]
    config: Config,
}

impl DoctorCommand {
    /// Prints a line for each check of the settings and the stores. Fails if any check does.
    pub async fn run(self) -> anyhow::Result<()> {
        let mut report = Report::default();
        let clock = Clock::System;
        match self.config.validate() {
            Ok(()) => report.print_success("Settings", "they fit together"),
            Err(error) => report.print_error("Settings", &error),
        }
        if let Err(error) = self.check_postgres(&mut report, &clock).await {
            report.print_error(postgres::SUBJECT, &error);
        }
        if let Err(error) = self.check_redis(&mut report, &clock).await {
            report.print_error("Redis", &error);
        }
        let failure_count = report.failure_count();
        ensure!(failure_count == 0, "{failure_count} of the checks failed");
        Ok(())
    }

    async fn check_postgres(&self, report: &mut Report, clock: &Clock) -> anyhow::Result<()> {
        let (url, embedded) = self.stores.database.find_database(DATA_DIRECTORY_NAME)?;
        postgres::check_database(report, clock, &url, embedded.as_ref()).await
    }

    async fn check_redis(&self, report: &mut Report, clock: &Clock) -> anyhow::Result<()> {
        let (endpoints, _embedded) = self.stores.find_redis(DATA_DIRECTORY_NAME)?;
        for endpoint in endpoints {
            if let Err(error) = redis::check_endpoint(report, clock, &endpoint).await {
                report.print_error(&endpoint.format_name(), &error);
            }
        }
        Ok(())
    }
}
