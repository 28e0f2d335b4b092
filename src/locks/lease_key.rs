//! The identifiers of locks, waiters and presences in Redis.

use domain::{api::LockId, values::PolicyNumber};
use redis::{RedisWrite, ToRedisArgs};
use uuid::Uuid;

/// Identifies an editor that waits in a queue. The client chooses it, so it may equal a lock's id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WaiterId(pub Uuid);

/// The API has one id type for locks and waiters.
impl From<LockId> for WaiterId {
    fn from(id: LockId) -> Self {
        Self(id.0)
    }
}

/// Identifies one socket's presence on a policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PresenceId(pub Uuid);

/// The id of a lease of any kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeaseId {
    Lock(LockId),
    Waiter(WaiterId),
    Presence(PresenceId),
}

/// The key of a lease in Redis. `scripts/prelude.lua` describes its text form, which differs for each kind of id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LeaseKey {
    pub id: LeaseId,
    pub user_id: i32,
    pub policy_key: String,
}

impl LeaseKey {
    /// Returns the key of the lease `id`, which the user `user_id` has on the policy `number`.
    pub fn new(user_id: i32, number: &PolicyNumber, id: LeaseId) -> Self {
        Self {
            id,
            user_id,
            policy_key: number.to_key(),
        }
    }

    /// Returns the id in the text form of a lock's key, or `None` if `text` is another kind of key.
    pub fn parse_lock_id(text: &str) -> Option<LockId> {
        let (id, after_id) = text.split_once(' ')?;
        let (_user_id, after_user_id) = after_id.split_once(' ')?;
        let has_kind = after_user_id.contains(' ');
        if has_kind {
            return None;
        }
        id.parse().ok().map(LockId)
    }
}

impl ToRedisArgs for LeaseKey {
    fn write_redis_args<Writer: ?Sized + RedisWrite>(&self, writer: &mut Writer) {
        let (uuid, kind) = match self.id {
            LeaseId::Lock(LockId(uuid)) => (uuid, ""),
            LeaseId::Waiter(WaiterId(uuid)) => (uuid, "waiter "),
            LeaseId::Presence(PresenceId(uuid)) => (uuid, "presence "),
        };
        writer.write_arg_fmt(format_args!("{uuid} {} {kind}{}", self.user_id, self.policy_key));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_a_lock_id_only_from_a_lock_key() {
        let uuid = Uuid::from_u128(7);
        for (id, expected) in [
            (LeaseId::Lock(LockId(uuid)), Some(LockId(uuid))),
            (LeaseId::Waiter(WaiterId(uuid)), None),
            (LeaseId::Presence(PresenceId(uuid)), None),
        ] {
            let key = LeaseKey {
                id,
                user_id: 3,
                policy_key: "WAITER".to_owned(),
            };
            let arguments = key.to_redis_args();
            let text = str::from_utf8(&arguments[0]).unwrap();
            assert_eq!(LeaseKey::parse_lock_id(text), expected);
        }
    }
}
