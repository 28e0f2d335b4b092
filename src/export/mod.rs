//! Exports policies, endorsements or the audit trail. Pages are fetched while a background thread writes the file.

mod audit_trail;
mod endorsements;
mod exporter;
mod pages;
mod policies;
mod run;
mod selection;
mod timestamp;

pub use self::{
    exporter::{ExportJob, Exporter},
    run::get_required_permission,
};
