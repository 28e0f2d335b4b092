//! A policy, its sections, and the rules that validate a change to them.

mod approval_rules;
mod backdating;
mod basic;
mod beneficiaries;
mod change_type;
mod changed_fields;
mod child_cover;
mod context;
mod coverage;
mod cross_section_rules;
mod difference;
mod effective_date;
mod endorsement_details;
mod header;
mod intake;
mod jurisdiction;
mod masking;
mod merge;
mod model;
mod person;
pub(crate) mod person_fields;
mod premium;
mod relation;
mod rule_violation;
mod section;
mod section_data;
mod section_validation;
mod status;
mod status_rules;
mod validation;

pub use approval_rules::{ApprovalRequirement, ApprovalRules, CoverageThreshold};
pub use backdating::{
    BackdatedChange, DatedSection, LaterEndorsement, ReplayResult, SectionPatch, check_backdated_status,
};
pub use basic::{Basic, Party, PartyKind};
pub use beneficiaries::{Beneficiaries, Designation, Entry, EntryKind, MAX_RANK};
pub use change_type::{ChangeProfile, ChangeType};
pub use changed_fields::{STATUS_FIELD, adds_same_row, edits_replaced_row, format_field_name, list_changed_fields};
pub use context::ValidationContext;
pub use coverage::{Cover, Coverage, Frequency, Item, ItemRole};
pub use difference::{ChangeKind, Difference, compute_differences};
pub use effective_date::EFFECTIVE_ON_FIELD;
pub use endorsement_details::{CheckedName, EndorsementDetails};
pub use header::Header;
pub use intake::{Channel, Intake, VerificationMethod};
pub use jurisdiction::Jurisdiction;
pub use masking::HasIdentityDocuments;
pub use model::{Policy, Sections};
pub use premium::{Premium, PremiumChange};
pub use relation::Relation;
pub use section::{Section, Versioned};
pub use section_data::SectionData;
pub use section_validation::ParsedSection;
pub use status::Status;
pub use validation::{ChangeSummary, Consenter, ValidationResult, validate_new_policy};
