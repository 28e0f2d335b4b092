//! Revealing the identity numbers that a revision of a change request adds or changes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{form::RowId, values::Identity};

/// Selects the revision whose identity numbers to reveal.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RevisionReveal {
    pub revision: i32,
}

/// The identity numbers that one revision adds or changes, unmasked.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RevealedIdentities {
    /// Whether `identities` has any item.
    pub found: bool,
    pub identities: Vec<RevealedIdentity>,
    /// The same as text, with one line for each number, in the caller's language.
    pub message: String,
}

/// One unmasked identity document, and its holder.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RevealedIdentity {
    /// `owner.identity.number`, `insured.identity.number`, or `identity.number` together with `row`.
    pub field: String,
    /// The row id of a beneficiary.
    pub row: Option<RowId>,
    /// The holder's name in the revision.
    pub name: String,
    pub identity: Identity,
}
