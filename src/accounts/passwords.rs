//! Argon2id password hashing, on blocking threads and with limited concurrency.

use std::time::Duration;

use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use domain::error::ValidationError;
use tokio::{sync::Semaphore, time::timeout};

use super::error::AccountError;
use crate::error::ServiceError;

/// Lengths are in characters.
const MIN_PASSWORD_LENGTH: usize = 8;
const MAX_PASSWORD_LENGTH: usize = 1024;
/// Each hash uses 19 MB and a core.
static HASH_PERMITS: Semaphore = Semaphore::const_new(2);
const PERMIT_TIMEOUT: Duration = Duration::from_secs(3);

/// Returns the hash of `password` in PHC format. Fails with a validation error at `password` if it is too short or too
/// long.
pub(super) async fn hash_new_password(password: String) -> Result<String, AccountError> {
    if !(MIN_PASSWORD_LENGTH..=MAX_PASSWORD_LENGTH).contains(&password.chars().count()) {
        let error = ValidationError::PasswordLength {
            min_length: MIN_PASSWORD_LENGTH,
            max_length: MAX_PASSWORD_LENGTH,
        };
        return Err(ServiceError::invalid_field("password", error).into());
    }
    hash_password(password).await
}

/// Returns whether `password` matches `stored_hash`. With no hash it returns false after the same amount of work, so
/// that timing doesn't reveal which account names exist.
pub(super) async fn verify_password(password: String, stored_hash: Option<String>) -> Result<bool, AccountError> {
    let Some(stored_hash) = stored_hash else {
        hash_password(password).await?;
        return Ok(false);
    };
    run_hash_job(move || match PasswordHash::new(&stored_hash) {
        Ok(hash) => Argon2::default().verify_password(password.as_bytes(), &hash).is_ok(),
        Err(_) => false,
    })
    .await
}

async fn hash_password(password: String) -> Result<String, AccountError> {
    let result = run_hash_job(move || Argon2::default().hash_password(password.as_bytes())).await?;
    let hash = result.map_err(|error| ServiceError::internal(format!("Argon2 failed to hash a password: {error}")))?;
    Ok(hash.to_string())
}

/// Runs `job` on a blocking thread. Fails if no permit is free within [`PERMIT_TIMEOUT`].
async fn run_hash_job<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> Result<T, AccountError> {
    let permit = timeout(PERMIT_TIMEOUT, HASH_PERMITS.acquire())
        .await
        .map_err(|_| AccountError::HashingOverloaded)?
        .map_err(ServiceError::internal)?;
    // The thread owns the permit, since the job goes on if the request is cancelled.
    let task = tokio::task::spawn_blocking(move || {
        let output = job();
        drop(permit);
        output
    });
    Ok(task.await.map_err(ServiceError::internal)?)
}
