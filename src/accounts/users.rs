//! Creating and reading accounts, and a user's language.

use chrono::{DateTime, Utc};
use domain::{
    api::{Account, AccountEvent, NewAccount, Permission, Token, User},
    error::ValidationError,
    i18n::Language,
};

use super::{
    error::AccountError,
    names::{parse_full_name, parse_name},
    passwords::hash_new_password,
    repository::{self, AccountSelection},
    service::AccountService,
    transaction::commit_with_audit,
};
use crate::{
    actor::Actor,
    error::{Result, ServiceError},
    infra::postgres::Database,
};

/// An account as an admin's page shows it.
pub struct AccountDetails {
    pub account: Account,
    pub tokens: Vec<Token>,
    /// When the tokens are suspended unless the user signs in again. `None` for an account with a password.
    pub token_deadline: Option<DateTime<Utc>>,
}

/// Creates an account with a password, and returns it. Fails if `actor` lacks [`Permission::ManageAccounts`], a field
/// of `request` is invalid, or the name is taken.
pub async fn create_account(database: &Database, actor: &Actor, request: NewAccount) -> Result<Account, AccountError> {
    actor.require(Permission::ManageAccounts)?;
    let user = parse_new_user(&request)?;
    let password_hash = hash_new_password(request.password).await?;

    let mut transaction = database.begin_transaction().await?;
    let is_inserted = repository::insert_password_account(&mut transaction, &user, &password_hash).await?;
    if !is_inserted {
        let error = ValidationError::DuplicateAccountName { name: user.name };
        return Err(ServiceError::invalid_field("name", error).into());
    }
    commit_with_audit(transaction, actor.id, &user, &[AccountEvent::Added]).await?;
    Ok(Account {
        user,
        disabled: false,
        single_sign_on: false,
        version: 1,
    })
}

fn parse_new_user(request: &NewAccount) -> Result<User> {
    let Some(name) = parse_name(&request.name) else {
        return Err(ServiceError::invalid_field("name", ValidationError::BadAccountName));
    };
    let full_name = parse_full_name(request.full_name.as_deref().unwrap_or_default())?;
    Ok(User {
        full_name: full_name.unwrap_or_else(|| name.clone()),
        name,
        role: request.role,
    })
}

impl AccountService {
    /// Returns every account, sorted by name. Fails if `actor` lacks [`Permission::ManageAccounts`].
    pub async fn list_accounts(&self, actor: &Actor) -> Result<Vec<Account>> {
        actor.require(Permission::ManageAccounts)?;
        let records = repository::select_accounts(&self.database, AccountSelection::All).await?;
        Ok(records.into_iter().map(|record| record.account).collect())
    }

    /// Returns the account `name`. Fails if it doesn't exist, or if it is not the actor's own and `actor` lacks
    /// [`Permission::ManageAccounts`].
    pub async fn get_account(&self, actor: &Actor, name: &str) -> Result<Account> {
        if name != actor.user.name {
            actor.require(Permission::ManageAccounts)?;
        }
        let record = repository::get_account_by_name(&self.database, name).await?;
        Ok(record.account)
    }

    /// Returns the account `name` with its tokens. Fails if `actor` lacks [`Permission::ManageAccounts`], or the
    /// account doesn't exist.
    pub async fn get_account_details(&self, actor: &Actor, name: &str) -> Result<AccountDetails> {
        actor.require(Permission::ManageAccounts)?;
        let record = repository::get_account_by_name(&self.database, name).await?;
        let tokens = repository::select_tokens(&self.database, record.user_id).await?;
        let confirmed_at = repository::select_confirmation_time(&self.database, record.user_id).await?;
        Ok(AccountDetails {
            account: record.account,
            tokens,
            token_deadline: confirmed_at.map(|confirmed_at| confirmed_at + self.config.oidc.token_timeout),
        })
    }

    /// Returns whether any account exists.
    pub async fn has_accounts(&self) -> Result<bool> {
        Ok(repository::has_accounts(&self.database).await?)
    }

    /// Stores the language in which the actor's later sessions start, on any computer.
    pub async fn set_language(&self, actor: &Actor, language: Language) -> Result<()> {
        Ok(repository::update_language(&self.database, actor.id, language).await?)
    }
}
