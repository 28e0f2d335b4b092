//! Removes leases from Redis, and records the holds and waits that end with them.
//!
//! A removal never fails. If Redis misses it, the lease expires, or the lease reconciler removes it.

use super::{LockService, lease_key::LeaseKey, store::RemovedLease};
use crate::{
    activity::{ActivityEvent, WaiterKind},
    infra::events::Event,
};

impl LockService {
    /// Removes the leases of locks, and records their hold times.
    pub(super) async fn release_leases(&self, keys: &[LeaseKey]) {
        for removed_lease in self.remove_leases(keys).await {
            if let RemovedLease::Lock { mode, hold_duration } = removed_lease {
                self.activity.record_event(ActivityEvent::LockReleased {
                    mode,
                    duration: hold_duration,
                });
            }
        }
    }

    /// Removes the leases of a guard. It records waiters, but not locks, which their caller never received.
    pub(super) async fn remove_abandoned_leases(&self, keys: &[LeaseKey]) {
        let removed_leases = self.remove_leases(keys).await;
        self.record_abandoned_waits(&removed_leases, WaiterKind::ApiCall);
    }

    /// Removes leases without recording metrics, and returns the locks and waiters among them that existed.
    pub(super) async fn remove_leases(&self, keys: &[LeaseKey]) -> Vec<RemovedLease> {
        let removed_leases = self.lease_store.remove_leases(keys).await;
        // This server's watchers are notified even if Redis is down.
        for key in keys {
            self.events.publish(Event::PolicyChanged(&key.policy_key));
        }
        removed_leases
    }

    /// Records each waiter among `removed_leases` as an abandoned wait.
    pub(super) fn record_abandoned_waits(&self, removed_leases: &[RemovedLease], waiter_kind: WaiterKind) {
        for removed_lease in removed_leases {
            if let RemovedLease::Waiter {
                policy_key,
                sections,
                wait_duration,
            } = removed_lease
            {
                self.activity.record_event(ActivityEvent::WaitAbandoned {
                    policy_key,
                    sections,
                    duration: *wait_duration,
                    waiter: waiter_kind,
                });
            }
        }
    }
}
