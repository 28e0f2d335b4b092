//! `policydesk demo`

mod accounts;
mod signed_form;
mod work;

use anyhow::ensure;
use chrono::{DateTime, Utc};
use clap::Args;
use domain::{
    api::{SaveRequest, SearchFilter, SectionChange},
    policy::{Policy, Section},
    values::PolicyNumber,
};
use serde_json::{Value, json};

use self::{
    accounts::{ACCOUNTS, PASSWORD, SECOND_AGENT, add_missing_accounts},
    work::add_sample_work,
};
use super::{
    output::print_line,
    serve::{ServeCommand, Server},
};
use crate::{
    actor::Actor,
    error::Result,
    http::AppState,
    infra::postgres::Database,
    policies::{NewPolicy, insert_policies},
    sample::SampleGenerator,
};

const DEMO_DIRECTORY_NAME: &str = "policydesk-demo";
const BATCH_SIZE: usize = 1000;

/// The arguments of `policydesk demo`.
#[derive(Args)]
pub struct DemoCommand {
    /// How many sample policies to have
    #[arg(long = "policies", env = "POLICYDESK_POLICIES")]
    #[arg(default_value_t = 300, value_name = "COUNT")]
    policy_count: usize,
    /// What they are generated from
    #[arg(long = "seed", env = "POLICYDESK_SEED", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    serve: ServeCommand,
}

impl DemoCommand {
    /// Adds the accounts and the policies that are missing, so that an interrupted run is completed by the next. Then
    /// adds the sample work, once, and serves.
    /// Fails if `--listen` is not on loopback, or the database is in real use.
    pub async fn run(self) -> anyhow::Result<()> {
        ensure!(
            self.serve.is_on_loopback().await?,
            "the demo's password is public, so it listens on loopback only"
        );
        let Some(server) = Server::open(self.serve, DEMO_DIRECTORY_NAME).await? else {
            return Ok(());
        };
        mark_as_demo(&server.state.database).await?;
        add_missing_accounts(&server.state.database).await?;
        add_missing_policies(&server.state, self.policy_count, self.seed).await?;
        // In a demo database that has been used, a lock or an edit can reject a sample change.
        if let Err(error) = add_sample_work(&server.state).await {
            tracing::warn!("adding the sample change requests failed: {error:#}");
        }

        print_line(format_args!("Sample accounts, all with the password {PASSWORD}"));
        for account in ACCOUNTS {
            let role = account.role.code();
            print_line(format_args!("  {:<12}{} ({role})", account.name, account.full_name));
        }
        server.serve_until_shutdown().await
    }
}

/// Marks the database as a demo's. Fails if it is not one already and has an account or a policy.
async fn mark_as_demo(database: &Database) -> anyhow::Result<()> {
    let update = sqlx::query!(
        "update deployment set is_demo = true
         where is_demo or not (exists(select from accounts) or exists(select from policies))"
    );
    ensure!(
        update.execute(database).await?.rows_affected() == 1,
        "this database is in real use; run the demo without DATABASE_URL or --data-dir"
    );
    database.deployment().verify_identity(database).await?;
    Ok(())
}

async fn add_missing_policies(state: &AppState, policy_count: usize, seed: u64) -> anyhow::Result<()> {
    let stored_count = sqlx::query_scalar!(r#"select count(*) as "count!" from policies"#)
        .fetch_one(&state.database)
        .await?;
    if usize::try_from(stored_count)? >= policy_count {
        return Ok(());
    }
    let author = SECOND_AGENT.load_actor(&state.database).await?;

    // A thread generates the next batch while this task inserts the previous one.
    let (sender, mut batches) = tokio::sync::mpsc::channel(2);
    let now = state.clock.now();
    std::thread::spawn(move || {
        let mut generator = SampleGenerator::new(seed);
        for offset in (0..policy_count).step_by(BATCH_SIZE) {
            let batch = generate_batch(&mut generator, BATCH_SIZE.min(policy_count - offset), now);
            if sender.blocking_send(batch).is_err() {
                return;
            }
        }
    });
    while let Some(batch) = batches.recv().await {
        insert_policies(&state.database, author.id, &batch?).await?;
    }

    // Every third policy of the first page gets a history.
    let first_page = state.search.search_policies(&author, &SearchFilter::default()).await?;
    for summary in first_page.policies.iter().step_by(3) {
        change_owner_email(state, &author, &summary.number).await?;
    }
    Ok(())
}

fn generate_batch(generator: &mut SampleGenerator, batch_size: usize, now: DateTime<Utc>) -> Result<Vec<NewPolicy>> {
    let mut batch = Vec::with_capacity(batch_size);
    for _ in 0..batch_size {
        let body = serde_json::from_value(generator.generate_policy())?;
        batch.push(NewPolicy::from_json(body, now)?);
    }
    Ok(batch)
}

async fn change_owner_email(state: &AppState, author: &Actor, number: &PolicyNumber) -> anyhow::Result<()> {
    let policy = state.policies.load_unmasked_policy(number).await?;
    let mut data = json!(policy.sections.basic.data);
    data["owner"]["email"] = format!("{}@example.org", number.as_str().to_lowercase()).into();
    let request = build_save_request(&policy, Section::Basic, data);
    state.changes.save_change(author, number, request, None).await?;
    Ok(())
}

/// Returns the request that replaces `section` of `policy` with `data`, under no lock.
fn build_save_request(policy: &Policy, section: Section, data: Value) -> SaveRequest {
    let change = SectionChange {
        base_version: policy.sections.get_version(section),
        lock: None,
        data,
    };
    SaveRequest {
        changes: [(section, change)].into(),
        ..SaveRequest::default()
    }
}
