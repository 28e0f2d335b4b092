//! Masks identity numbers, and resolves a mask to its stored number only for the person whom it belongs to.

use super::{Basic, Beneficiaries, Party, Policy, SectionData, Sections, person_fields::normalize_name};
use crate::{
    error::ValidationError,
    form::{FieldPath, Violation},
    values::Identity,
};

const OWNER_NUMBER_FIELD: &str = "owner.identity.number";
const INSURED_NUMBER_FIELD: &str = "insured.identity.number";
const ENTRY_NUMBER_FIELD: &str = "identity.number";

/// A policy or a section that may contain identity documents.
pub trait HasIdentityDocuments: Clone {
    /// Returns each document with the path of its number.
    fn list_identities_mut(&mut self) -> Vec<(FieldPath, &mut Identity)>;

    /// Returns `self` with every number masked, and with no revisions added.
    #[must_use]
    fn into_masked(mut self) -> Self {
        for (_, identity) in self.list_identities_mut() {
            identity.number = identity.number.to_masked();
        }
        self
    }

    /// Returns the document whose number is at `path`, if there is one.
    fn find_identity(&self, path: &FieldPath) -> Option<Identity> {
        let mut copy = self.clone();
        let mut identities = copy.list_identities_mut().into_iter();
        let (_, identity) = identities.find(|(identity_path, _)| identity_path == path)?;
        Some(identity.clone())
    }
}

impl HasIdentityDocuments for Basic {
    fn list_identities_mut(&mut self) -> Vec<(FieldPath, &mut Identity)> {
        let mut identities = Vec::new();
        if let Some(identity) = &mut self.owner.identity {
            identities.push((FieldPath::new(None, OWNER_NUMBER_FIELD), identity));
        }
        if let Some(insured) = &mut self.insured
            && let Some(identity) = &mut insured.identity
        {
            identities.push((FieldPath::new(None, INSURED_NUMBER_FIELD), identity));
        }
        identities
    }
}

impl HasIdentityDocuments for Beneficiaries {
    fn list_identities_mut(&mut self) -> Vec<(FieldPath, &mut Identity)> {
        let mut identities = Vec::new();
        for entry in &mut self.entries {
            if let Some(identity) = &mut entry.identity {
                identities.push((FieldPath::new(Some(entry.id), ENTRY_NUMBER_FIELD), identity));
            }
        }
        identities
    }
}

impl HasIdentityDocuments for SectionData {
    fn list_identities_mut(&mut self) -> Vec<(FieldPath, &mut Identity)> {
        match self {
            Self::Basic(basic) => basic.list_identities_mut(),
            Self::Beneficiaries(beneficiaries) => beneficiaries.list_identities_mut(),
            Self::Coverage(_) => Vec::new(),
        }
    }
}

impl HasIdentityDocuments for Policy {
    fn list_identities_mut(&mut self) -> Vec<(FieldPath, &mut Identity)> {
        // The pattern names every field, so that a new section cannot be left unmasked by omission.
        let Sections {
            basic,
            beneficiaries,
            coverage: _,
        } = &mut self.sections;
        let mut identities = basic.data.list_identities_mut();
        identities.extend(beneficiaries.data.list_identities_mut());
        identities
    }
}

impl SectionData {
    /// Replaces each mask with the number that `saved` has for the same party or row id. Returns a violation for each
    /// mask that matches no such number.
    pub(super) fn unmask_identities(&mut self, saved: Option<&Self>) -> Vec<Violation> {
        let saved_identities = saved.map_or_default(|saved| self.list_saved_identities(saved));
        let mut violations = Vec::new();
        for (path, identity) in self.list_identities_mut() {
            if !identity.number.is_masked() {
                continue;
            }
            let matching = saved_identities
                .iter()
                .find(|(saved_path, saved_identity)| *saved_path == path && identity.is_mask_of(saved_identity));
            match matching {
                Some((_, saved_identity)) => {
                    identity.number.clone_from(&saved_identity.number);
                    identity.revision.clone_from(&saved_identity.revision);
                }
                None => violations.push(Violation::new(path, ValidationError::MaskedIdentity)),
            }
        }
        violations
    }

    /// Returns the documents in `saved`, each with the path that its person has in `self`. Someone with a different
    /// name and a different birth date is not that person.
    fn list_saved_identities<'a>(&self, saved: &'a Self) -> Vec<(FieldPath, &'a Identity)> {
        match (self, saved) {
            (Self::Basic(proposed), Self::Basic(saved)) => list_saved_party_identities(saved, proposed),
            (Self::Beneficiaries(proposed), Self::Beneficiaries(saved)) => list_saved_entry_identities(saved, proposed),
            _ => Vec::new(),
        }
    }
}

fn list_saved_party_identities<'a>(saved: &'a Basic, proposed: &Basic) -> Vec<(FieldPath, &'a Identity)> {
    let mut identities = Vec::new();
    for (field, saved_party) in locate_saved_parties(saved, proposed) {
        let proposed_party = if field == OWNER_NUMBER_FIELD {
            &proposed.owner
        } else {
            proposed.get_insured()
        };
        if let Some(identity) = &saved_party.identity
            && !saved_party
                .to_person()
                .has_other_name_and_birth_date(&proposed_party.to_person())
        {
            identities.push((FieldPath::new(None, field), identity));
        }
    }
    identities
}

fn list_saved_entry_identities<'a>(
    saved: &'a Beneficiaries,
    proposed: &Beneficiaries,
) -> Vec<(FieldPath, &'a Identity)> {
    let mut identities = Vec::new();
    for saved_entry in &saved.entries {
        if let Some(identity) = &saved_entry.identity
            && let Some(proposed_entry) = proposed.entries.iter().find(|entry| entry.id == saved_entry.id)
            && !saved_entry
                .to_person()
                .has_other_name_and_birth_date(&proposed_entry.to_person())
        {
            identities.push((FieldPath::new(Some(saved_entry.id), ENTRY_NUMBER_FIELD), identity));
        }
    }
    identities
}

/// Returns each party of `saved` with the field of `proposed` that may hold their mask. The insured's field changes
/// when they stop being the owner, or become the owner.
fn locate_saved_parties<'a>(saved: &'a Basic, proposed: &Basic) -> Vec<(&'static str, &'a Party)> {
    let has_same_name = |party: &Party, other: &Party| normalize_name(&party.name) == normalize_name(&other.name);
    let is_same_owner = has_same_name(&saved.owner, &proposed.owner);
    match (&saved.insured, &proposed.insured) {
        (None, Some(insured)) if !is_same_owner || has_same_name(&saved.owner, insured) => {
            vec![(INSURED_NUMBER_FIELD, &saved.owner)]
        }
        (None, _) => vec![(OWNER_NUMBER_FIELD, &saved.owner)],
        (Some(insured), None) if !is_same_owner && has_same_name(insured, &proposed.owner) => {
            vec![(OWNER_NUMBER_FIELD, insured)]
        }
        (Some(insured), _) => vec![(OWNER_NUMBER_FIELD, &saved.owner), (INSURED_NUMBER_FIELD, insured)],
    }
}
