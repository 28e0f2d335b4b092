//! Masks identity numbers for responses, and gives each mask a revision.

use domain::{
    api::{MaskedPolicy, MaskedSectionData, Warning},
    policy::{Policy, SectionData, Versioned},
    values::{IdentityNumber, PolicyNumber},
};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::error::Result;

/// Length of a revision, in bytes.
const REVISION_LENGTH: usize = 8;

/// Masks identity numbers. A mask's revision is an HMAC of the number and the policy's key, so it reveals nothing
/// without the database's secret.
pub struct Masker(Hmac<Sha256>);

impl Masker {
    /// Returns a masker whose HMAC key is `secret`. Fails if HMAC rejects its length.
    pub fn from_secret(secret: &[u8]) -> anyhow::Result<Self> {
        Ok(Self(Hmac::new_from_slice(secret)?))
    }

    /// Returns `policy` with its identity numbers masked, and with `warnings`.
    pub(super) fn mask_policy(&self, policy: Policy, warnings: Vec<Warning>) -> MaskedPolicy {
        let number = policy.number.clone();
        MaskedPolicy::new(policy, warnings, &|identity_number| {
            self.compute_revision(&number, identity_number)
        })
    }

    /// Returns `section` of the policy `number` with its identity numbers masked. Fails if it can't be serialized.
    pub fn mask_section(
        &self,
        number: &PolicyNumber,
        section: Versioned<SectionData>,
    ) -> Result<Versioned<MaskedSectionData>> {
        let data = MaskedSectionData::new(section.data, &|identity_number| {
            self.compute_revision(number, identity_number)
        })?;
        Ok(Versioned {
            version: section.version,
            data,
        })
    }

    /// Returns the revision that the mask of `identity_number` has in the policy `policy_number`, in hexadecimal.
    pub fn compute_revision(&self, policy_number: &PolicyNumber, identity_number: &IdentityNumber) -> String {
        let hmac = self
            .0
            .clone()
            .chain_update(identity_number.as_str())
            .chain_update(" ")
            .chain_update(policy_number.to_key());
        hex::encode(&hmac.finalize().into_bytes()[..REVISION_LENGTH])
    }
}
