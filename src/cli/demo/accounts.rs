//! The demo's accounts.

use domain::api::{NewAccount, Role, User};

use crate::{accounts::create_account, actor::Actor, infra::postgres::Database};

pub(super) const PASSWORD: &str = "policydesk-demo";

pub(super) const AGENT: SampleAccount = SampleAccount::new("agent", "Sam Okafor", Role::Agent);
/// The account that creates and endorses the sample policies.
pub(super) const SECOND_AGENT: SampleAccount = SampleAccount::new("agent2", "Li Na", Role::Agent);
pub(super) const SUPERVISOR: SampleAccount = SampleAccount::new("supervisor", "Ada Kim", Role::Supervisor);
pub(super) const ADMIN: SampleAccount = SampleAccount::new("admin", "Chen Wei", Role::Admin);
pub(super) const ACCOUNTS: [SampleAccount; 4] = [AGENT, SECOND_AGENT, SUPERVISOR, ADMIN];

/// An account whose password is [`PASSWORD`].
pub(super) struct SampleAccount {
    pub name: &'static str,
    pub full_name: &'static str,
    pub role: Role,
}

impl SampleAccount {
    const fn new(name: &'static str, full_name: &'static str, role: Role) -> Self {
        Self { name, full_name, role }
    }

    /// Returns the actor of this account. Fails if it has not been created.
    pub(super) async fn load_actor(&self, database: &Database) -> anyhow::Result<Actor> {
        let id = sqlx::query_scalar!("select id from users where name = $1", self.name)
            .fetch_one(database)
            .await?;
        let user = User {
            name: self.name.to_owned(),
            full_name: self.full_name.to_owned(),
            role: self.role,
        };
        Ok(Actor {
            id,
            user,
            ..Actor::for_command_line()
        })
    }
}

/// Creates each of [`ACCOUNTS`] that doesn't exist. Fails if PostgreSQL does.
pub(super) async fn add_missing_accounts(database: &Database) -> anyhow::Result<()> {
    let stored_names = sqlx::query_scalar!("select name from users")
        .fetch_all(database)
        .await?;
    for account in ACCOUNTS {
        if stored_names.iter().any(|name| name == account.name) {
            continue;
        }
        let new_account = NewAccount {
            name: account.name.to_owned(),
            full_name: Some(account.full_name.to_owned()),
            role: account.role,
            password: PASSWORD.to_owned(),
        };
        create_account(database, &Actor::for_command_line(), new_account).await?;
    }
    Ok(())
}
