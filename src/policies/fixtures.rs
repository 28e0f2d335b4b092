//! The example policy of the unit tests.

use chrono::{DateTime, Utc};
use domain::policy::Policy;

use super::new_policy::parse_new_policy;

/// The time at which the example policy is validated: 2027-01-01T00:00:00Z.
pub const EXAMPLE_TIME: DateTime<Utc> = DateTime::from_timestamp(1_798_761_600, 0).unwrap();

/// Returns the policy in `tests/policy.json`, as issued.
pub fn build_example_policy() -> Policy {
    let body = serde_json::from_str(include_str!("../../tests/policy.json")).unwrap();
    parse_new_policy(body, EXAMPLE_TIME.fixed_offset()).unwrap()
}
