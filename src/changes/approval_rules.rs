//! Stores the approval rules, and caches them.
//!
//! The cache decides nothing. Each commit names the version of the rules that it used, and PostgreSQL rejects any
//! but the current one.

use std::{
    sync::{Arc, PoisonError, RwLock},
    time::{Duration, Instant},
};

use domain::{
    api::{AuditEvent, Permission},
    policy::ApprovalRules,
};

use super::{error::ChangeError, service::ChangeService};
use crate::{actor::Actor, audit, error::Result};

/// The maximum age of the rules that a page is rendered with.
const TIME_TO_LIVE: Duration = Duration::from_secs(5);

/// The rules as this server last read them. Until it has, they are those of a new database, which hold nothing.
#[derive(Default)]
pub(super) struct ApprovalRulesCache {
    entry: RwLock<CacheEntry>,
}

#[derive(Clone, Default)]
struct CacheEntry {
    rules: Arc<ApprovalRules>,
    loaded_at: Option<Instant>,
}

/// The columns of `deployment` that have the rules.
struct RulesRow {
    /// `None` until the rules are first set.
    json: Option<String>,
    version: i32,
}

impl ApprovalRulesCache {
    /// Returns the cached rules, however old they are.
    pub fn get_rules(&self) -> Arc<ApprovalRules> {
        self.get_entry().rules
    }

    fn get_entry(&self) -> CacheEntry {
        self.entry.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// It accepts a lower version too, because a failover can lose the latest one.
    fn set_rules(&self, rules: &ApprovalRules) {
        *self.entry.write().unwrap_or_else(PoisonError::into_inner) = CacheEntry {
            rules: Arc::new(rules.clone()),
            loaded_at: Some(Instant::now()),
        };
    }
}

impl RulesRow {
    fn parse_rules(self) -> serde_json::Result<ApprovalRules> {
        let mut rules = match self.json {
            Some(json) => serde_json::from_str(&json)?,
            None => ApprovalRules::default(),
        };
        rules.version = Some(self.version);
        Ok(rules)
    }
}

impl ChangeService {
    /// Returns the rules as they were at most 5 s ago. Fails if they must be read and PostgreSQL fails.
    pub async fn get_approval_rules(&self) -> Result<ApprovalRules> {
        let CacheEntry { rules, loaded_at } = self.rules_cache.get_entry();
        if loaded_at.is_some_and(|loaded_at| loaded_at.elapsed() < TIME_TO_LIVE) {
            return Ok(Arc::unwrap_or_clone(rules));
        }
        self.load_approval_rules().await
    }

    /// Returns the current rules, and caches them. Fails if PostgreSQL does.
    pub async fn load_approval_rules(&self) -> Result<ApprovalRules> {
        let row = sqlx::query_as!(
            RulesRow,
            "select approval_rules::text as json, approval_rules_version as version from deployment"
        )
        .fetch_one(&self.database)
        .await?;
        let rules = row.parse_rules()?;
        self.rules_cache.set_rules(&rules);
        Ok(rules)
    }

    /// Replaces the rules, audits that, and returns them with their version. Rules that equal the current ones change
    /// nothing, whatever their version, so a retry succeeds.
    ///
    /// Fails without the permission `ManageSettings`, with `Invalid` if a threshold is, and with `RulesChanged` if
    /// `rules` has a version that is not the current one.
    pub async fn set_approval_rules(&self, actor: &Actor, rules: ApprovalRules) -> Result<ApprovalRules, ChangeError> {
        actor.require(Permission::ManageSettings)?;
        let mut after = rules.normalize_rules()?;
        let json = serde_json::to_string(&after)?;

        let mut transaction = self.database.begin_transaction().await?;
        let row = sqlx::query_as!(
            RulesRow,
            "select approval_rules::text as json, approval_rules_version as version from deployment for no key update"
        )
        .fetch_one(&mut transaction)
        .await?;
        let current_version = row.version;
        let before = row.parse_rules()?;

        after.version = before.version;
        if after != before {
            if rules.version.is_some_and(|version| version != current_version) {
                return Err(ChangeError::RulesChanged);
            }
            after.version = Some(current_version + 1);
            sqlx::query!(
                "update deployment set approval_rules = $1::text::json, approval_rules_version = $2",
                json,
                current_version + 1,
            )
            .execute(&mut transaction)
            .await?;
            let event = AuditEvent::ApprovalRules {
                before,
                after: after.clone(),
            };
            audit::record_event(&mut transaction, actor.id, None, &event).await?;
        }
        transaction.commit().await?;
        self.rules_cache.set_rules(&after);
        Ok(after)
    }
}
