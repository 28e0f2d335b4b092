//! Verification of a caller against a policy's stored details.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::values::choices;

choices!(
    /// The party that a caller claims to be.
    VerifiedParty {
        Owner = "owner" owner,
        Insured = "insured" insured,
    }
);

choices!(
    /// The detail that a caller gives.
    VerifiedDetail {
        IdentityDigits = "identity_digits" verified_by_identity_digits,
        BirthDate = "birth_date" verified_by_birth_date,
    }
);

choices!(
    /// The result of a verification. It is `blocked` if too many earlier ones did not match.
    VerificationOutcome {
        Match = "match" verification_match,
        Mismatch = "mismatch" verification_mismatch,
        Blocked = "blocked" verification_blocked,
    }
);

/// What a caller says about themselves. `value` is never stored or logged.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct VerificationRequest {
    /// Defaults to `owner`.
    #[serde(default)]
    pub party: VerifiedParty,
    pub method: VerifiedDetail,
    /// The last four characters of the identity number, or the birth date.
    #[serde(default)]
    pub value: String,
}

/// Whether a caller's answer matches the policy.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct VerificationResult {
    pub matches: bool,
    /// The same, as a sentence in the user's language.
    pub message: String,
}
