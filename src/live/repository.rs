//! Reads the columns of policies that are shown beside their locks.

use domain::values::PolicyNumber;
use uuid::Uuid;

use crate::{
    error::Result,
    infra::postgres::{Database, parse_column},
    locks::Lock,
    policies::ActivitySummary,
};

/// What a watcher needs from a policy's row.
pub(super) struct PolicyHead {
    pub key: String,
    pub number: PolicyNumber,
    pub latest_endorsement_number: i32,
    pub activity: ActivitySummary,
}

/// What a row of the board shows besides its lock.
pub(super) struct LockDetails {
    /// The index of the lock in the argument of [`load_lock_details`].
    pub lock_index: usize,
    pub number: PolicyNumber,
    pub owner_name: String,
    pub has_draft: bool,
    /// Whether the lock was acquired with an API token.
    pub has_token_credential: bool,
}

/// Returns the policies among `policy_keys` that exist.
pub(super) async fn load_policy_heads(database: &Database, policy_keys: &[String]) -> Result<Vec<PolicyHead>> {
    let rows = sqlx::query!(
        "select key, number, latest_endorsement_number, activity_version, open_request_count
         from policies where key = any($1)",
        policy_keys
    )
    .fetch_all(database)
    .await?;

    let mut heads = Vec::new();
    for row in rows {
        heads.push(PolicyHead {
            key: row.key,
            number: parse_column(&row.number)?,
            latest_endorsement_number: row.latest_endorsement_number,
            activity: ActivitySummary {
                version: row.activity_version,
                open_request_count: row.open_request_count,
            },
        });
    }
    Ok(heads)
}

/// Returns the details of `locks`, in their order. A lock on a policy that does not exist has none.
pub(super) async fn load_lock_details(database: &Database, locks: &[&Lock]) -> Result<Vec<LockDetails>> {
    let policy_keys: Vec<&str> = locks.iter().map(|lock| lock.policy_key.as_str()).collect();
    let holder_ids: Vec<i32> = locks.iter().map(|lock| lock.user_id).collect();
    let section_codes: Vec<&str> = locks.iter().map(|lock| lock.section.code()).collect();
    let lock_ids: Vec<Uuid> = locks.iter().map(|lock| lock.id.0).collect();
    let rows = sqlx::query!(
        r#"select listed.ordinal as "ordinal!", number, basic->'owner'->>'name' as "owner_name!",
                  exists(select from drafts
                         where user_id = listed.holder_id and policy = key and section = listed.section) as "has_draft!",
                  exists(select from locks join tokens on tokens.hash = locks.credential
                         where locks.id = listed.lock_id) as "has_token_credential!"
           from unnest($1::text[], $2::integer[], $3::text[], $4::uuid[])
               with ordinality listed (policy, holder_id, section, lock_id, ordinal)
           join policies on key = listed.policy
           order by listed.ordinal"#,
        policy_keys as _,
        &holder_ids,
        section_codes as _,
        &lock_ids,
    )
    .fetch_all(database)
    .await?;

    let mut details = Vec::new();
    for row in rows {
        details.push(LockDetails {
            lock_index: row.ordinal as usize - 1,
            number: parse_column(&row.number)?,
            owner_name: row.owner_name,
            has_draft: row.has_draft,
            has_token_credential: row.has_token_credential,
        });
    }
    Ok(details)
}
