//! Rejects a premium that was entered before the insured's rating factors changed.

use domain::{
    error::ValidationError,
    form::Form,
    policy::{Policy, Section, SectionData, compute_differences},
};

use super::error::{ChangeError, Result};
use crate::{error::ServiceError, infra::postgres::Deployment, policies::PolicyService};

/// Fails with `RatingFactorsChanged` if the rating factors of `policy` differ from those at `read_version`, the
/// version of the basic info that the caller relied on. Fails with `Invalid` if there was no such version.
pub(super) async fn check_rating_factors(
    policies: &PolicyService,
    deployment: &Deployment,
    policy: &Policy,
    read_version: i32,
) -> Result<()> {
    let current = &policy.sections.basic;
    if read_version == current.version {
        return Ok(());
    }
    let compare_with_current =
        |factors: &Form| compute_differences(Section::Basic, factors, &current.data.get_rating_factors());

    let read_section = policies
        .load_section_at_version(&policy.number, Section::Basic, read_version)
        .await?;
    let differences = match read_section {
        Some(SectionData::Basic(read_basic)) => {
            let differences = compare_with_current(&read_basic.get_rating_factors());
            if differences.is_empty() {
                return Ok(());
            }
            differences
        }
        // The factors at a version that a restore discarded are unknown, so the caller confirms all current ones.
        _ if deployment.predates_restore(read_version) => compare_with_current(&Form::default()),
        _ => return Err(ServiceError::invalid_field("seen.basic", ValidationError::NoSuchVersion).into()),
    };
    Err(ChangeError::RatingFactorsChanged {
        differences,
        current_basic_version: current.version,
    })
}
