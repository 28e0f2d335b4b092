//! Withdraws a save whose response the caller did not receive.

use domain::api::SaveWithdrawal;

use super::{
    creation_key::parse_created_number,
    error::{ChangeError, Result},
    outcome::StoredResponse,
    repository,
    service::ChangeService,
};
use crate::actor::Actor;

impl ChangeService {
    /// Returns the response of the actor's save with the idempotency key `key` if it has committed, or its change
    /// request if it was held. Otherwise it stores the key, so that a request that is still in transit has no effect.
    /// It waits for a save that is committing. Fails with `KeyCreatedPolicy` if `key` is that of a new policy.
    pub async fn withdraw_save(&self, actor: &Actor, key: &str) -> Result<SaveWithdrawal> {
        let json = repository::withdraw_idempotency_key(&self.database, actor.id, key).await?;
        if let Some(number) = parse_created_number(&json) {
            return Err(ChangeError::KeyCreatedPolicy(number));
        }
        let mut withdrawal = SaveWithdrawal {
            saved: None,
            request: None,
        };
        match serde_json::from_str::<Option<StoredResponse>>(&json)? {
            Some(StoredResponse::Committed(response)) => withdrawal.saved = Some(response.into()),
            Some(StoredResponse::Held(record)) => {
                withdrawal.request = Some(*self.load_held_request(record.request).await?);
            }
            None => {}
        }
        Ok(withdrawal)
    }
}
