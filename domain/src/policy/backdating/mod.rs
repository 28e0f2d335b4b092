//! Inserts a change into a policy's history at a past date.
//!
//! The history is ordered by effective date, and then by endorsement number. A backdated change is accepted only if it
//! commutes with each endorsement that follows it in that order. So the saved policy is always what entry in date
//! order would have given.

mod later_endorsement;
mod replay;
mod section_patch;

pub use later_endorsement::{LaterEndorsement, check_backdated_status};
pub use replay::{BackdatedChange, DatedSection, ReplayResult};
pub use section_patch::SectionPatch;
