//! Reviews and changes the mapping of an uploaded file, without running the import.

use domain::{
    api::{Import, ImportChange, Mapping, MappingReview, Permission, TransferState, UploadOptions},
    error::ValidationError,
    i18n::Language,
};
use tokio::task::block_in_place;
use uuid::Uuid;

use super::{
    error::TransferError,
    files::{FileKind, fetch_file},
    repository,
    service::TransferService,
};
use crate::{
    actor::Actor,
    error::{Result, ServiceError},
    import::{FileSample, ImportPlan, align_headers, complete_mapping, restore_masked_constants, review_mapping},
};

/// Fails if `import` reads another sheet than `expected_sheet`, as it does after another tab has chosen one.
pub(super) fn check_expected_sheet(import: &Import, expected_sheet: Option<&str>) -> Result<()> {
    if expected_sheet.is_some() && expected_sheet != import.profile.sheet.as_deref() {
        return Err(ServiceError::invalid_field("", ValidationError::ImportChanged));
    }
    Ok(())
}

impl TransferService {
    /// Returns the review of the mapping of the import `id`. Fails as [`Self::get_transfer`] does, and for an export.
    pub async fn review_import(&self, actor: &Actor, id: Uuid, language: Language) -> Result<MappingReview> {
        let mut review = self.build_review(actor, id, language).await?;
        review.saved_mappings = self.saved_mappings.find_matching_names(actor, &review.mapping).await?;
        Ok(review)
    }

    /// Returns the mapping of the import `id` as a mapping file, which has a placeholder for each missing constant
    /// and each unknown code. Fails as [`Self::review_import`] does.
    pub async fn get_mapping(&self, actor: &Actor, id: Uuid) -> Result<Mapping> {
        let review = self.build_review(actor, id, Language::default()).await?;
        Ok(review.mapping)
    }

    /// Applies `change` to the import `id`, and returns it. Nothing is imported.
    ///
    /// Fails if `actor` may not import or has no such upload, the import is running, the file can't be read as
    /// `change` says, the mapping names an unknown field or header, or it can't be loaded or saved by its name.
    pub async fn change_import(&self, actor: &Actor, id: Uuid, change: ImportChange) -> Result<Import, TransferError> {
        actor.require(Permission::Import)?;
        // It is read first, so that the update fails after any change or run that `previous` doesn't include.
        let previous_json = repository::select_import_json(&self.database, id).await?;
        let previous = self.get_import(actor, id).await?;
        check_expected_sheet(&previous, change.expected_sheet.as_deref())?;
        let mut import = previous.clone();
        let mut sample = None;
        if change.sheet.is_some() || change.header_row.is_some() {
            let options = UploadOptions {
                name: String::new(),
                encoding: previous.profile.encoding.clone(),
                sheet: change.sheet.or_else(|| previous.profile.sheet.clone()),
                header_row: change.header_row,
            };
            let upload = fetch_file(&self.database, id, FileKind::Upload).await?;
            let (new_import, new_sample) = self.profile_upload(&upload, options).await?;
            import = Import {
                outcome: import.outcome,
                update: import.update,
                ..new_import
            };
            sample = Some(new_sample);
        }
        import.update = change.update.unwrap_or(import.update);
        self.replace_mapping(actor, &mut import, change.mapping, change.saved_mapping)
            .await?;
        ImportPlan::check_sources(&import.profile, &import.mapping, &self.clock)?;
        self.save_import_mapping(actor, &mut import, change.save_as).await?;

        let has_changed = sample.is_some()
            || import.update != previous.update
            || complete_mapping(&import) != complete_mapping(&previous);
        if let Some(outcome) = &mut import.outcome {
            outcome.is_outdated |= has_changed;
        }
        let is_stored =
            repository::update_idle_import(&self.database, id, previous_json.as_deref(), &import, sample.as_ref())
                .await?;
        if !is_stored {
            let progress = self.get_transfer(actor, id, Language::default()).await?.progress;
            let error = match progress.state {
                TransferState::Running => ValidationError::AlreadyRunning,
                _ => ValidationError::ImportChanged,
            };
            return Err(ServiceError::invalid_field("", error).into());
        }
        Ok(import)
    }

    /// Gives `import` the mapping that is saved as `saved_name`, or else `mapping`. With neither, it keeps its own.
    pub(super) async fn replace_mapping(
        &self,
        actor: &Actor,
        import: &mut Import,
        mapping: Option<Mapping>,
        saved_name: Option<String>,
    ) -> Result<()> {
        let mut mapping = match (&saved_name, mapping) {
            (Some(name), _) => self.saved_mappings.get_mapping(actor, name).await?,
            (None, Some(mapping)) => mapping,
            (None, None) => return Ok(()),
        };
        align_headers(&mut mapping, &import.profile);
        mapping.normalize();
        restore_masked_constants(&mut mapping, &import.mapping);

        let previous_mapping = complete_mapping(import);
        import.mapping = mapping;
        if saved_name.is_some() {
            import.saved_mapping = saved_name;
            import.edited_mapping = None;
        } else if import.saved_mapping.is_some() && complete_mapping(import) != previous_mapping {
            import.edited_mapping = import.saved_mapping.take();
        }
        Ok(())
    }

    /// Saves the mapping of `import` as `name`, if there is one, with an entry for each of the file's columns.
    pub(super) async fn save_import_mapping(
        &self,
        actor: &Actor,
        import: &mut Import,
        name: Option<String>,
    ) -> Result<()> {
        if let Some(name) = name {
            let mapping = complete_mapping(import);
            import.saved_mapping = Some(self.saved_mappings.save_mapping(actor, &name, &mapping).await?);
            import.edited_mapping = None;
        }
        Ok(())
    }

    async fn get_import(&self, actor: &Actor, id: Uuid) -> Result<Import> {
        let transfer = self.get_transfer(actor, id, Language::default()).await?;
        transfer.import.ok_or(ServiceError::TRANSFER_NOT_FOUND)
    }

    async fn build_review(&self, actor: &Actor, id: Uuid, language: Language) -> Result<MappingReview> {
        let import = self.get_import(actor, id).await?;
        let sample_json = repository::select_sample(&self.database, id).await?;
        block_in_place(|| {
            let sample = match sample_json {
                Some(json) => serde_json::from_str(&json)?,
                None => FileSample::from_profile(&import.profile),
            };
            review_mapping(&import, &sample, &self.clock, language)
        })
    }
}
