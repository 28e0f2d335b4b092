//! API tokens. Only a token's hash is stored, so its secret is shown once.

use domain::{
    api::{AccountEvent, Permission, Token},
    i18n::Language,
};

use super::{repository, service::AccountService, transaction::commit_with_audit};
use crate::{
    actor::Actor,
    error::{Result, ServiceError, parse_optional},
    infra::postgres::Database,
    locks::RevocationScope,
};

/// Creates a token for the account `name`, and returns it with its secret. Fails if `actor` lacks
/// [`Permission::ManageAccounts`], `label` is invalid, or the account doesn't exist.
pub async fn issue_token(database: &Database, actor: &Actor, name: &str, label: &str) -> Result<Token> {
    actor.require(Permission::ManageAccounts)?;
    let label: String = parse_optional("label", label)?.unwrap_or_default();
    let secret = format!("pd_{}", hex::encode(rand::random::<[u8; 32]>()));

    let mut transaction = database.begin_transaction().await?;
    let owner = repository::get_account_by_name(&mut transaction, name).await?;
    let token = repository::insert_token(&mut transaction, owner.user_id, label, secret).await?;
    commit_with_audit(transaction, actor.id, &owner.account.user, &[AccountEvent::TokenIssued]).await?;
    Ok(token)
}

impl AccountService {
    /// Returns the tokens of the account `name`, oldest first, with no secrets. Fails if `actor` lacks
    /// [`Permission::ManageAccounts`], or the account doesn't exist.
    pub async fn list_tokens(&self, actor: &Actor, name: &str) -> Result<Vec<Token>> {
        actor.require(Permission::ManageAccounts)?;
        let owner = repository::get_account_by_name(&self.database, name).await?;
        Ok(repository::select_tokens(&self.database, owner.user_id).await?)
    }

    /// Deletes the token `token_id` of the account `name`, and revokes the locks that were acquired with it. Fails if
    /// `actor` lacks [`Permission::ManageAccounts`], or the account has no such token.
    pub async fn revoke_token(&self, actor: &Actor, name: &str, token_id: i32) -> Result<()> {
        actor.require(Permission::ManageAccounts)?;
        let mut transaction = self.database.begin_transaction().await?;
        let owner = repository::get_account_by_name(&mut transaction, name).await?;
        let credential = repository::delete_token(&mut transaction, owner.user_id, token_id)
            .await?
            .ok_or(ServiceError::NotFound(Language::no_such_token))?;
        commit_with_audit(
            transaction,
            actor.id,
            &owner.account.user,
            &[AccountEvent::TokenRevoked],
        )
        .await?;
        self.revoke_access(owner.user_id, RevocationScope::Credentials(&[credential]))
            .await
    }
}
