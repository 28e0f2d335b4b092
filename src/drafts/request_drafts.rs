//! Stores the revision of a returned change request as drafts.

use domain::{
    api::MaskedSectionData,
    policy::{EndorsementDetails, Section, Versioned},
    values::PolicyNumber,
};
use uuid::Uuid;

use super::{content::DraftContentV1, repository};
use crate::{error::Result, infra::postgres::Database};

/// Stores each of `sections`, with its base version, as a draft of the user `user_id` that names the request
/// `request_id`. A draft that names that request already is left as it is. Returns false, and stores nothing, if the
/// user has any other draft of one of the sections.
pub async fn insert_request_drafts(
    database: &Database,
    user_id: i32,
    number: &PolicyNumber,
    request_id: Uuid,
    sections: &[(Section, Versioned<MaskedSectionData>)],
    details: &EndorsementDetails,
) -> Result<bool> {
    let mut section_codes = Vec::new();
    let mut contents = Vec::new();
    for (section, base) in sections {
        let schema = section.get_schema();
        let form = schema.parse_json(base.data.as_json(), &mut Uuid::new_v4)?;
        let content = DraftContentV1 {
            base_version: base.version,
            data: schema.to_json(&form),
            details: EndorsementDetails {
                request: Some(request_id),
                ..details.clone()
            },
            remote_changes: Vec::new(),
            conflicts: Vec::new(),
            save_group: (sections.len() > 1).then_some(request_id),
        };
        section_codes.push(section.code());
        contents.push(serde_json::to_string(&content)?);
    }
    let policy_key = number.to_key();
    Ok(
        repository::insert_request_drafts(database, user_id, &policy_key, request_id, &section_codes, &contents)
            .await?,
    )
}
