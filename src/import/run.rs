//! Runs an import. One thread reads the file while other tasks validate and store its batches.
//!
//! A policy is stored whole or not at all, and never twice, so an interrupted import can be run again.

use std::{collections::HashMap, fs::File, pin::pin, sync::Arc};

use domain::{
    api::{AuditEvent, ImportIssue, ImportOutcome, ImportStatus},
    policy::{ApprovalRules, Policy},
};
use futures_util::StreamExt;

use super::{
    batch_reader::BatchReader,
    candidate::Candidate,
    importer::{ImportJob, Importer},
    plan::ImportPlan,
    preview::build_preview_row,
    report::{ReportWriter, list_issues},
    row_groups::RowGroup,
    update::matches_stored_policy,
};
use crate::{
    audit,
    changes::ChangeError,
    error::{Result, ServiceError},
    infra::low_priority::spawn_low_priority,
    policies::{NewPolicy, insert_policies},
};

const MAX_CONCURRENT_BATCHES: usize = 3;
const MAX_PREVIEW_ROWS: usize = 10;
/// The outcome has this many of the first issues. The report has all of them.
const MAX_OUTCOME_ISSUES: usize = 50;

/// A batch of validated rows, and the stored policies that have their numbers.
struct Batch {
    candidates: Vec<Candidate>,
    /// By key. It has no policy that this batch added.
    existing_policies: HashMap<String, Policy>,
}

impl Importer {
    /// Imports the batches of `reader`, writes every issue to `report_file` as CSV, and returns the outcome. The caller
    /// checks the actor's permission.
    ///
    /// A rejected policy is part of the outcome. This fails if the file is unreadable or a store fails, and the batches
    /// that were committed before then stay.
    pub async fn run_import(
        &self,
        job: &ImportJob<'_>,
        mut reader: BatchReader,
        report_file: File,
    ) -> Result<ImportOutcome, ChangeError> {
        if !job.is_dry_run {
            let event = AuditEvent::Import {
                file: job.file_name.to_owned(),
                update: job.updates_existing,
            };
            audit::record_event(&self.database, job.actor.id, None, &event).await?;
        }
        let outcome = ImportOutcome {
            dry_run: job.is_dry_run,
            update: job.updates_existing,
            ..ImportOutcome::default()
        };
        let mut report = ReportWriter::start(report_file, outcome.clone(), job.language);
        let outcome = self.import_batches(job, &mut reader, &mut report, outcome).await?;
        reader.finish().await?;
        report.finish().await?;
        Ok(outcome)
    }

    /// Inserts several batches concurrently, and then resolves each in the file's order, adding it to `outcome`.
    async fn import_batches(
        &self,
        job: &ImportJob<'_>,
        reader: &mut BatchReader,
        report: &mut ReportWriter,
        mut outcome: ImportOutcome,
    ) -> Result<ImportOutcome, ChangeError> {
        // The rules only predict which updates are held. Each save is checked against the rules as they then are.
        let mut approval_rules = ApprovalRules::default();
        if job.updates_existing {
            approval_rules = self.changes.load_approval_rules().await?;
        }
        // Each batch has its own task, so that it advances while this one waits for an update's save.
        let spawn_batch = |groups| {
            let importer = self.clone();
            let plan = job.plan.clone();
            let user_id = job.actor.id;
            let is_dry_run = job.is_dry_run;
            tokio::spawn(async move {
                let batch = importer.prepare_batch(plan, groups).await?;
                if is_dry_run {
                    return Ok(batch);
                }
                importer.insert_batch(user_id, batch).await
            })
        };
        let mut batches = pin!(
            reader
                .stream_batches()
                .map(spawn_batch)
                .buffered(MAX_CONCURRENT_BATCHES)
        );
        while let Some(task_result) = batches.next().await {
            let batch = task_result.map_err(ServiceError::internal)??;
            let row_count = batch.candidates.iter().map(|candidate| candidate.rows.len()).sum();
            let mut issues = Vec::new();
            for candidate in batch.candidates {
                issues.extend(
                    self.resolve_candidate(job, candidate, &batch.existing_policies, &approval_rules, &mut outcome)
                        .await?,
                );
            }
            for issue in &issues {
                outcome.group_issue(issue);
            }
            let free_issue_count = MAX_OUTCOME_ISSUES - outcome.issues.len();
            outcome.issues.extend(issues.iter().take(free_issue_count).cloned());
            report.write_issues(issues).await;
            job.progress.add_processed(row_count);
        }
        outcome.sort_issue_groups();
        Ok(outcome)
    }

    /// Validates `groups`, and loads the policies that exist with their numbers.
    async fn prepare_batch(&self, plan: Arc<ImportPlan>, groups: Vec<RowGroup>) -> Result<Batch> {
        let now = self.clock.now();
        let validation = spawn_low_priority(move || {
            let candidates = groups.into_iter().map(|group| Candidate::from_group(group, &plan, now));
            candidates.collect::<Vec<Candidate>>()
        });
        let candidates = validation.await.map_err(ServiceError::internal)?;
        let keys: Vec<String> = candidates
            .iter()
            .filter_map(|candidate| candidate.key.clone())
            .collect();
        let existing_policies = self.load_policies_by_key(&keys).await?;
        Ok(Batch {
            candidates,
            existing_policies,
        })
    }

    /// Inserts the valid policies of `batch` that don't exist, in one transaction.
    async fn insert_batch(&self, user_id: i32, batch: Batch) -> Result<Batch> {
        let serialization = spawn_low_priority(move || {
            let new_policies = batch.serialize_new_policies();
            (batch, new_policies)
        });
        let (mut batch, new_policies) = serialization.await.map_err(ServiceError::internal)?;
        // Someone else may have added some of them since the batch was prepared.
        let duplicate_keys = insert_policies(&self.database, user_id, &new_policies?).await?;
        batch
            .existing_policies
            .extend(self.load_policies_by_key(&duplicate_keys).await?);
        Ok(batch)
    }

    async fn load_policies_by_key(&self, keys: &[String]) -> Result<HashMap<String, Policy>> {
        if keys.is_empty() {
            return Ok(HashMap::new());
        }
        let policies = self.policies.load_unmasked_policies(keys).await?;
        Ok(policies
            .into_iter()
            .map(|policy| (policy.number.to_key(), policy))
            .collect())
    }

    /// Updates the policy of `candidate` if it exists and differs, counts it in `outcome`, and returns its issues.
    async fn resolve_candidate(
        &self,
        job: &ImportJob<'_>,
        mut candidate: Candidate,
        existing_policies: &HashMap<String, Policy>,
        approval_rules: &ApprovalRules,
        outcome: &mut ImportOutcome,
    ) -> Result<Vec<ImportIssue>, ChangeError> {
        let rows = &candidate.rows;
        if candidate.is_ignored {
            outcome.ignored_row_count += 1;
            return Ok(list_issues(
                &job.plan,
                rows,
                ImportStatus::Skipped,
                candidate.errors,
                job.language,
            ));
        }

        let stored_policy = candidate.key.and_then(|key| existing_policies.get(&key));
        let (status, errors) = match (stored_policy, &mut candidate.new_policy) {
            (Some(stored), new_policy) => {
                if new_policy
                    .as_mut()
                    .is_some_and(|policy| matches_stored_policy(policy, stored))
                {
                    (ImportStatus::Unchanged, Vec::new())
                } else {
                    self.update_policy(job, rows, stored, approval_rules).await?
                }
            }
            (None, Some(new_policy)) => {
                outcome.warning_count += candidate.errors.len() as u64;
                if outcome.preview.len() < MAX_PREVIEW_ROWS {
                    let preview_row = build_preview_row(&job.plan, rows, new_policy, job.language);
                    outcome.preview.push(preview_row);
                }
                (ImportStatus::Added, candidate.errors)
            }
            (None, None) => (ImportStatus::Rejected, candidate.errors),
        };
        *outcome.policy_counts.entry(status).or_default() += 1;
        Ok(list_issues(&job.plan, rows, status, errors, job.language))
    }
}

impl Batch {
    /// Returns the valid policies that don't exist, ready to be inserted.
    fn serialize_new_policies(&self) -> Result<Vec<NewPolicy>> {
        let mut new_policies = Vec::new();
        for candidate in &self.candidates {
            if let Some(policy) = &candidate.new_policy
                && !self.existing_policies.contains_key(&policy.number.to_key())
            {
                new_policies.push(NewPolicy::from_policy(policy)?);
            }
        }
        Ok(new_policies)
    }
}
