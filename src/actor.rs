//! The authenticated user on whose behalf a use case runs.

use chrono::{DateTime, FixedOffset, Offset, Utc};
use domain::{
    api::{Permission, Role, User},
    i18n::Language,
};
use sha2::{Digest, Sha256};

use crate::{
    clock::Clock,
    error::{Result, ServiceError},
};

/// The id of the row in `users` to which commands are attributed. Nobody can sign in as that user.
pub const COMMAND_LINE_USER_ID: i32 = 0;

/// The SHA-256 hash of an API token or a session id. Both are long and random, so a fast hash is sufficient.
#[derive(Clone, Copy, PartialEq, Eq, Hash, sqlx::Type)]
#[sqlx(transparent, no_pg_array)]
pub struct Credential([u8; 32]);

impl Credential {
    /// Returns the credential of the API token `token`.
    pub fn from_token(token: &str) -> Self {
        Self::from_secret("token ", token.as_bytes())
    }

    /// Returns the credential of the session `session_id`.
    pub fn from_session_id(session_id: i128) -> Self {
        Self::from_secret("sign-in ", &session_id.to_le_bytes())
    }

    /// `prefix` separates the hashes of tokens from those of sessions. Stored hashes depend on its spelling.
    fn from_secret(prefix: &str, secret: &[u8]) -> Self {
        let hash = Sha256::new().chain_update(prefix).chain_update(secret).finalize();
        Self(hash.into())
    }

    /// Parses a hash. Returns `None` unless `text` is 64 hexadecimal digits.
    pub fn from_hex(text: &str) -> Option<Self> {
        hex::FromHex::from_hex(text).ok().map(Self)
    }

    /// Returns the hash.
    pub fn to_bytes(self) -> [u8; 32] {
        self.0
    }

    /// Returns the hashes of `credentials`, for a `bytea[]` query parameter.
    pub fn to_byte_slices(credentials: &[Self]) -> Vec<&[u8]> {
        credentials.iter().map(Self::as_ref).collect()
    }
}

impl From<[u8; 32]> for Credential {
    fn from(hash: [u8; 32]) -> Self {
        Self(hash)
    }
}

impl AsRef<[u8]> for Credential {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// A user, and the credential with which they authenticated.
#[derive(Clone)]
pub struct Actor {
    /// The user's id.
    pub id: i32,
    pub user: User,
    pub credential: Credential,
    /// Whether the credential is a session whose `active_at` is old enough to be worth an update.
    pub needs_activity_update: bool,
    /// The offset that the actor's browser reports, or UTC if it reports none.
    pub utc_offset: FixedOffset,
}

impl Actor {
    /// Returns the actor of commands, which has the admin role and no usable credential.
    pub fn for_command_line() -> Self {
        let user = User {
            name: "command line".to_owned(),
            full_name: Language::English.command_line().to_owned(),
            role: Role::Admin,
        };
        Self {
            id: COMMAND_LINE_USER_ID,
            user,
            credential: Credential([0; 32]),
            needs_activity_update: false,
            utc_offset: Utc.fix(),
        }
    }

    /// Returns the time of `clock` in the actor's time zone.
    pub fn get_local_time(&self, clock: &Clock) -> DateTime<FixedOffset> {
        clock.now().with_timezone(&self.utc_offset)
    }

    /// Fails with [`ServiceError::RoleRequired`] unless the actor's role has `permission`.
    pub fn require(&self, permission: Permission) -> Result<()> {
        if self.user.role.has_permission(permission) {
            Ok(())
        } else {
            Err(ServiceError::RoleRequired(permission.minimum_role()))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hashes_secrets_as_stored_credentials_were_hashed() {
        assert_eq!(
            hex::encode(Credential::from_token("pd_example")),
            "88448d500ee79ceddb4db4dd9cedec34c831c8371df1877b97d7ff33d2a0a2dc"
        );
        assert_eq!(
            hex::encode(Credential::from_session_id(1)),
            "a469c3358f2b92124df0e203c250852f915af26db572ec04a1e727c12ee59803"
        );
    }

    #[test]
    fn names_the_lowest_role_with_a_missing_permission() {
        let mut actor = Actor::for_command_line();
        actor.user.role = Role::Supervisor;
        assert!(actor.require(Permission::ViewBoard).is_ok());
        assert!(matches!(
            actor.require(Permission::ManageAccounts),
            Err(ServiceError::RoleRequired(Role::Admin))
        ));
    }
}
