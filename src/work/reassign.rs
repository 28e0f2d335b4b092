//! Reassignment of requests and tasks.

use std::collections::HashMap;

use domain::{
    api::{
        MAX_BACKLOG_PAGE_SIZE, NO_ASSIGNEE, Permission, Reassignment, ReassignmentOutcome, ReassignmentReport,
        ReassignmentResult,
    },
    error::ValidationError,
    values::PolicyNumber,
};
use futures_util::future::join_all;

use super::{WorkService, repository};
use crate::{
    actor::Actor,
    error::{Result, ServiceError, parse_optional},
    infra::postgres::parse_column,
};

impl WorkService {
    /// Reassigns those items of `reassignment` that allow it, in one transaction with their records, and returns each
    /// item's outcome. Fails without [`Permission::ManageWork`], if the assignee is no enabled account, or unless there
    /// are 1 to 200 items.
    pub async fn reassign_work(&self, actor: &Actor, reassignment: &Reassignment) -> Result<ReassignmentReport> {
        actor.require(Permission::ManageWork)?;
        validate_items(reassignment)?;
        let name = parse_optional("assignee", &reassignment.assignee)?.unwrap_or_else(|| actor.user.name.clone());
        let assignee = (name != NO_ASSIGNEE).then_some(name.as_str());

        let rows = repository::reassign_items(&self.database, actor.id, assignee, &reassignment.items).await?;
        if rows.is_empty() {
            let error = ValidationError::NoEnabledAccount { name };
            return Err(ServiceError::invalid_field("assignee", error));
        }
        let mut results = Vec::new();
        for (item, row) in reassignment.items.iter().zip(rows) {
            results.push(ReassignmentResult {
                id: item.id,
                policy: row.policy_number.as_deref().map(parse_column).transpose()?,
                outcome: parse_column(&row.outcome)?,
            });
        }
        self.totals_cache.invalidate_summary().await;
        self.publish_changed_policies(&results).await;
        Ok(ReassignmentReport { results })
    }

    async fn publish_changed_policies(&self, results: &[ReassignmentResult]) {
        let mut policies: HashMap<&str, &PolicyNumber> = HashMap::new();
        for result in results {
            if result.outcome == ReassignmentOutcome::Reassigned
                && let Some(policy) = &result.policy
            {
                policies.insert(policy.as_str(), policy);
            }
        }
        let mut publications = Vec::new();
        for policy in policies.into_values() {
            publications.push(self.locks.publish_policy_changed(policy));
        }
        join_all(publications).await;
    }
}

fn validate_items(reassignment: &Reassignment) -> Result<()> {
    if reassignment.items.is_empty() {
        return Err(ServiceError::invalid_field("items", ValidationError::NoItemsSelected));
    }
    if reassignment.items.len() > MAX_BACKLOG_PAGE_SIZE {
        let limit = MAX_BACKLOG_PAGE_SIZE;
        return Err(ServiceError::invalid_field("items", ValidationError::TooMany { limit }));
    }
    for (index, item) in reassignment.items.iter().enumerate() {
        parse_optional::<String>(
            &format!("items[{index}].stamp"),
            item.stamp.as_deref().unwrap_or_default(),
        )?;
    }
    Ok(())
}
