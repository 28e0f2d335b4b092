//! The request for an export.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{AuditFilter, ExportSubject, SearchScope};
use crate::{policy::Status, values::choices};

choices!(
    /// The file format of an export.
    ExportFormat as "Format" {
        Xlsx = "xlsx" xlsx,
        Csv = "csv" csv,
    }
);

/// An export to start. `q`, `status` and `scope` select policies as in a search. An export of endorsements or audit
/// records has those of the selected policies.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ExportRequest {
    pub subject: ExportSubject,
    pub format: ExportFormat,
    pub q: String,
    pub status: Option<Status>,
    pub scope: SearchScope,
    /// Applies only if `subject` is `audit`.
    pub audit: AuditFilter,
    /// Whether to export full identity numbers. Requires the role `admin`.
    pub reveal_identities: bool,
}
