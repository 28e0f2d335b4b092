//! Updates an existing policy from a file. Only mapped fields are compared, and a change is an ordinary save.

use domain::{
    api::ImportStatus,
    error::ValidationError,
    form::{FieldPath, Form, MergeConflict},
    i18n::Language,
    policy::{
        ApprovalRules, EndorsementDetails, Header, ParsedSection, Policy, Section, SectionData, ValidationContext,
        ValidationResult, Versioned, compute_differences,
    },
    presentation::ExportMark,
    values::ParseInput,
};

use super::{
    export_base::ExportBase,
    importer::{ImportJob, Importer},
    mapped_policy::{LocatedError, MappedPolicy},
    misplaced_identities::list_misplaced_identities,
    overlay::list_lossy_copies,
    relations::find_impossible_relations,
    submit_update::{UpdateOutcome, ValidatedUpdate, describe_change},
};
use crate::{changes::ChangeError, infra::spreadsheet::SheetRow};

/// The header field in which an export has its [`ExportMark`].
const EXPORT_MARK_FIELD: &str = "endorsements";
/// The header fields that no import may change.
const FIXED_HEADER_FIELDS: [&str; 4] = ["jurisdiction", "currency", "status", "issued_on"];

/// The file's values, merged onto the policy's current state.
struct MergedUpdate {
    forms: Vec<(Section, Form)>,
    /// The stored values that were kept although the file has others.
    notices: Vec<LocatedError>,
}

/// Returns whether `new_policy`, which the file alone gives, equals `stored`, as it does when an import is run again.
/// It first gives the rows of `new_policy` the ids of the stored ones.
pub(super) fn matches_stored_policy(new_policy: &mut Policy, stored: &Policy) -> bool {
    let entries = &mut new_policy.sections.beneficiaries.data.entries;
    for (entry, stored_entry) in entries.iter_mut().zip(&stored.sections.beneficiaries.data.entries) {
        entry.id = stored_entry.id;
    }
    let items = &mut new_policy.sections.coverage.data.items;
    for (item, stored_item) in items.iter_mut().zip(&stored.sections.coverage.data.items) {
        item.id = stored_item.id;
    }
    new_policy.to_header() == stored.to_header()
        && new_policy.sections.basic.data == stored.sections.basic.data
        && new_policy.sections.beneficiaries.data == stored.sections.beneficiaries.data
        && new_policy.sections.coverage.data == stored.sections.coverage.data
}

impl Importer {
    /// Compares `rows` with `policy`, and saves their changes if `job` allows it. A rejected update is an outcome, so
    /// this fails only if the import can't go on, as when a store fails.
    pub(super) async fn update_policy(
        &self,
        job: &ImportJob<'_>,
        rows: &[SheetRow],
        policy: &Policy,
        approval_rules: &ApprovalRules,
    ) -> Result<UpdateOutcome, ChangeError> {
        // The rows are mapped again, without the defaults that a new policy gets.
        let mut mapped = job.plan.map_rows(rows, Some(policy));
        let export_mark = match parse_export_mark(&mapped) {
            Ok(export_mark) => export_mark,
            Err(error) => return Ok(reject_export_mark(&mapped, error)),
        };
        let exported_number = export_mark.map(|mark| mark.endorsement_number);
        let export_base = self.load_export_base(job, policy, exported_number).await?;
        let context = policy.build_validation_context(self.clock.now());
        let MergedUpdate { mut forms, notices } = match merge_update(job, &mut mapped, &export_base, policy, context) {
            Ok(update) => update,
            Err(errors) => return Ok((ImportStatus::Rejected, errors)),
        };

        let details = EndorsementDetails {
            reason: job.format_reason(exported_number),
            ..EndorsementDetails::default()
        };
        let validation = policy.validate_change(&forms, &details, context);
        if validation.changed_sections.is_empty() {
            return Ok((ImportStatus::Unchanged, notices));
        }
        if !job.updates_existing {
            return Ok(skip_update(&validation, job.language));
        }
        if export_mark.is_some_and(|mark| !mark.includes_state(&export_base.exported)) {
            return Ok(reject_export_mark(&mapped, ValidationError::ExportPredatesRestore));
        }
        let errors = list_validation_errors(&mapped, policy, &validation);
        if !errors.is_empty() {
            return Ok((ImportStatus::Rejected, errors));
        }

        forms.retain(|(section, _)| validation.changed_sections.contains(section));
        let update = ValidatedUpdate {
            policy,
            forms,
            details,
            validation,
            notices,
        };
        self.submit_update(job, update, approval_rules).await
    }
}

/// Returns the state that the file was exported from, or `None` if it doesn't say.
fn parse_export_mark(mapped: &MappedPolicy) -> Result<Option<ExportMark>, ValidationError> {
    match mapped.forms.header.get_text(None, EXPORT_MARK_FIELD) {
        "" => Ok(None),
        text => ExportMark::parse(text).map(Some),
    }
}

/// Overlays `mapped` on the exported state, and merges the result onto `policy`. Fails with the errors to report if a
/// value is invalid, the header differs, or the file and a later save changed the same field.
fn merge_update(
    job: &ImportJob<'_>,
    mapped: &mut MappedPolicy,
    export_base: &ExportBase<'_>,
    policy: &Policy,
    context: ValidationContext,
) -> Result<MergedUpdate, Vec<LocatedError>> {
    let base = export_base.get_merge_base();
    let file_forms = job.plan.overlay_policy(mapped, base, policy);
    let mut errors = std::mem::take(&mut mapped.errors);
    let (header, header_violations) = Header::parse_form(&file_forms.header);
    errors.extend(mapped.locate_violations(None, header_violations));
    if errors.is_empty() {
        errors.extend(find_header_change(mapped, &header, base));
    }

    let mut forms = Vec::new();
    let mut notices = list_preserved_covers(mapped, export_base);
    for section in Section::ALL {
        notices.extend(list_lossy_copies(
            &mapped.forms.sections[section],
            &file_forms.sections[section],
        ));
        let parsed = parse_section(section, &file_forms.sections[section], export_base, context);
        errors.extend(mapped.locate_violations(Some(section), parsed.violations));
        let file_form = parsed.data.to_form();
        let stored_form = policy.sections.to_form(section);
        let merged = export_base.merge_file(section, &file_form, &stored_form);
        for path in list_misplaced_identities(section, &file_forms.sections[section]) {
            if merged.form.get_text(path.row, &path.field) != stored_form.get_text(path.row, &path.field) {
                errors.push(mapped.locate_error(Some(section), &path, ValidationError::MisplacedIdentityNumber));
            }
        }
        for conflict in &merged.conflicts {
            errors.push(locate_conflict(mapped, section, conflict));
        }
        if file_form != merged.form {
            for difference in compute_differences(section, &file_form, &merged.form) {
                let change = describe_change(&difference, job.language);
                notices.push(LocatedError::for_policy(ValidationError::LaterChangePreserved {
                    change,
                }));
            }
        }
        forms.push((section, merged.form));
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    Ok(MergedUpdate { forms, notices })
}

/// Returns an error for the first of [`FIXED_HEADER_FIELDS`] in which `header` differs from `base`.
fn find_header_change(mapped: &MappedPolicy, header: &Header, base: &Policy) -> Option<LocatedError> {
    let file_form = header.to_form();
    let base_form = base.to_header().to_form();
    let field = FIXED_HEADER_FIELDS
        .into_iter()
        .find(|field| file_form.get_text(None, field) != base_form.get_text(None, field))?;
    Some(mapped.locate_error(None, &FieldPath::new(None, field), ValidationError::HeaderDiffers))
}

/// Parses `form`, whose masked identity numbers are those of the merge base, or else those of the exported state.
fn parse_section(
    section: Section,
    form: &Form,
    export_base: &ExportBase<'_>,
    context: ValidationContext,
) -> ParsedSection {
    let parse_against = |policy: &Policy| {
        let stored_data: SectionData = policy.sections.get_section(section).data;
        section.parse_form(form, Some(&stored_data), context)
    };
    let parsed = parse_against(export_base.get_merge_base());
    if parsed.violations.is_empty() {
        return parsed;
    }
    // A mask may stand for a number that an earlier import from the same export replaced.
    parse_against(&export_base.exported)
}

fn locate_conflict(mapped: &MappedPolicy, section: Section, conflict: &MergeConflict) -> LocatedError {
    let error = ValidationError::ChangedSinceExport;
    match conflict {
        MergeConflict::Field { path, .. } => mapped.locate_error(Some(section), path, error),
        MergeConflict::RemoteDeleted(_) | MergeConflict::LocalDeleted(_) | MergeConflict::Group(_) => {
            LocatedError::for_policy(error)
        }
    }
}

/// Returns a notice for each cover that an earlier import from the same export added, and that the file lacks.
fn list_preserved_covers(mapped: &MappedPolicy, export_base: &ExportBase<'_>) -> Vec<LocatedError> {
    let exported_items = &export_base.exported.sections.coverage.data.items;
    let mut notices = Vec::new();
    for item in &export_base.get_merge_base().sections.coverage.data.items {
        let is_in_file = mapped.find_origin(item.id).is_some();
        let was_exported = exported_items.iter().any(|exported| exported.id == item.id);
        if !is_in_file && !was_exported {
            let plan = item.plan.clone();
            notices.push(LocatedError::for_policy(ValidationError::CoverPreserved { plan }));
        }
    }
    notices
}

/// Returns the violations in `validation`, and the impossible relations that the change would add to `policy`.
fn list_validation_errors(mapped: &MappedPolicy, policy: &Policy, validation: &ValidationResult) -> Vec<LocatedError> {
    let mut errors = Vec::new();
    let mut updated_policy = policy.clone();
    for parsed in &validation.parsed_sections {
        let section = parsed.data.get_section();
        errors.extend(mapped.locate_violations(Some(section), parsed.violations.clone()));
        updated_policy.sections.set_section(Versioned {
            version: policy.sections.get_version(section),
            data: parsed.data.clone(),
        });
    }
    let existing_relations = find_impossible_relations(policy);
    for relation in find_impossible_relations(&updated_policy) {
        if !existing_relations.contains(&relation) {
            let (section, violation) = relation;
            errors.push(mapped.locate_violation(Some(section), violation));
        }
    }
    for violation in &validation.violations {
        errors.push(LocatedError::for_policy(violation.error.clone()));
    }
    errors
}

fn reject_export_mark(mapped: &MappedPolicy, error: ValidationError) -> UpdateOutcome {
    let located = mapped.locate_error(None, &FieldPath::new(None, EXPORT_MARK_FIELD), error);
    (ImportStatus::Rejected, vec![located])
}

fn skip_update(validation: &ValidationResult, language: Language) -> UpdateOutcome {
    let labels: Vec<&str> = validation
        .changed_sections
        .iter()
        .map(|section| section.label(language))
        .collect();
    let sections = labels.join(language.list_separator());
    let notice = LocatedError::for_policy(ValidationError::ExistsAndDiffers { sections });
    (ImportStatus::Skipped, vec![notice])
}
