//! The state of a policy that an edited export is compared with.
//!
//! What was saved after the export is kept, unless the same user imported it from an export of the same state.
//! Then a value that the file changes replaces it. A value that the file leaves as exported replaces it only if the
//! earlier import was of a file with the same name, since another file may have made other changes on purpose.

use std::borrow::Cow;

use chrono::{DateTime, Utc};
use domain::{
    form::{Form, MergeResult, MergeSide, merge_forms},
    i18n::Language,
    policy::{Policy, Section, Versioned},
};

use super::importer::{ImportJob, Importer};
use crate::{error::Result, policies::AsOf};

/// The past states of a policy that an update needs.
pub(super) struct ExportBase<'a> {
    /// As it was exported.
    pub exported: Cow<'a, Policy>,
    /// As it was exported, with the changes of this user's earlier imports of a file with this name, if any.
    with_same_file_imports: Option<Policy>,
    /// As it was exported, with the changes of all of this user's earlier imports from that state, if any.
    with_own_imports: Option<Policy>,
}

/// An endorsement that this user imported from an export of the same state.
struct OwnImport {
    endorsement_number: i32,
    is_same_file_name: bool,
}

impl ExportBase<'_> {
    /// Returns the state from which a difference in the file is a change.
    pub fn get_merge_base(&self) -> &Policy {
        self.with_same_file_imports.as_ref().unwrap_or(&self.exported)
    }

    /// Merges `file_form` onto `current_form`, both of `section`. The file wins over the user's own imports.
    pub fn merge_file(&self, section: Section, file_form: &Form, current_form: &Form) -> MergeResult {
        let base_form = self.get_merge_base().sections.to_form(section);
        let Some(with_own_imports) = &self.with_own_imports else {
            return section.merge_forms(&base_form, current_form, file_form, &[]);
        };
        let own_form = with_own_imports.sections.to_form(section);
        let corrected_form = section.merge_forms(&base_form, &own_form, file_form, &[]).form;
        section.merge_forms(&own_form, current_form, &corrected_form, &[])
    }
}

impl ImportJob<'_> {
    /// Returns the reason of an update's endorsement. If the file is an export, the reason ends with `exported_number`,
    /// by which a later import recognizes it.
    pub(super) fn format_reason(&self, exported_number: Option<i32>) -> String {
        let suffix = exported_number.map_or_default(|number| self.language.exported_at_endorsement(number));
        self.language.imported_from(self.file_name) + &suffix
    }
}

impl Importer {
    /// Returns the past states of `policy`. `exported_number` is its latest endorsement according to the file, if the
    /// file is an export. Fails if PostgreSQL does.
    pub(super) async fn load_export_base<'a>(
        &self,
        job: &ImportJob<'_>,
        policy: &'a Policy,
        exported_number: Option<i32>,
    ) -> Result<ExportBase<'a>> {
        let mut base = ExportBase {
            exported: Cow::Borrowed(policy),
            with_same_file_imports: None,
            with_own_imports: None,
        };
        let Some(exported_number) = exported_number.filter(|number| *number < policy.latest_endorsement_number) else {
            return Ok(base);
        };
        let (exported, own_imports) = tokio::try_join!(
            self.load_state(policy, exported_number),
            self.find_own_imports(job, policy, exported_number)
        )?;
        let now = self.clock.now();
        for own_import in own_imports {
            let previous_number = own_import.endorsement_number - 1;
            let before = if previous_number == exported_number {
                Cow::Borrowed(&*exported)
            } else {
                self.load_state(policy, previous_number).await?
            };
            let after = self.load_state(policy, own_import.endorsement_number).await?;
            let clone_exported = || Policy::clone(&exported);
            apply_change(
                base.with_own_imports.get_or_insert_with(clone_exported),
                &before,
                &after,
                now,
            );
            if own_import.is_same_file_name {
                apply_change(
                    base.with_same_file_imports.get_or_insert_with(clone_exported),
                    &before,
                    &after,
                    now,
                );
            }
        }
        Ok(ExportBase { exported, ..base })
    }

    /// Returns, in order, the actor's endorsements whose reasons [`ImportJob::format_reason`] ended with
    /// `exported_number`.
    async fn find_own_imports(
        &self,
        job: &ImportJob<'_>,
        policy: &Policy,
        exported_number: i32,
    ) -> Result<Vec<OwnImport>> {
        let query = sqlx::query!(
            r#"select number, coalesce(record ->> 'reason', '') as "reason!" from endorsements
               where policy = $1 and number > $2 and number <= $3 and user_id = $4 order by number"#,
            policy.number.to_key(),
            exported_number,
            policy.latest_endorsement_number,
            job.actor.id,
        );
        let mut own_imports = Vec::new();
        for endorsement in query.fetch_all(&self.database).await? {
            for language in [Language::English, Language::Chinese] {
                let suffix = language.exported_at_endorsement(exported_number);
                if let Some(reason_prefix) = endorsement.reason.strip_suffix(&suffix) {
                    own_imports.push(OwnImport {
                        endorsement_number: endorsement.number,
                        is_same_file_name: reason_prefix == language.imported_from(job.file_name),
                    });
                }
            }
        }
        Ok(own_imports)
    }

    /// Returns `policy` as it was just after the endorsement `endorsement_number`.
    async fn load_state<'a>(&self, policy: &'a Policy, endorsement_number: i32) -> Result<Cow<'a, Policy>> {
        if endorsement_number == policy.latest_endorsement_number {
            return Ok(Cow::Borrowed(policy));
        }
        let as_of = AsOf::Endorsement(endorsement_number);
        let state = self.policies.load_policy_as_of(policy.clone(), as_of).await?;
        Ok(Cow::Owned(state))
    }
}

/// Applies the change from `before` to `after` to `policy`. In a conflict, that change wins.
fn apply_change(policy: &mut Policy, before: &Policy, after: &Policy, now: DateTime<Utc>) {
    let context = policy.build_validation_context(now);
    for section in Section::ALL {
        let version = after.sections.get_version(section);
        if version == before.sections.get_version(section) {
            continue;
        }
        let [base, changed, current] = [before, after, policy].map(|state| state.sections.to_form(section));
        let mut merged = merge_forms(&base, &changed, &current);
        for conflict in &merged.conflicts {
            conflict.apply_resolution(MergeSide::Remote, &mut merged.form);
        }
        let data = section.parse_form(&merged.form, None, context).data;
        policy.sections.set_section(Versioned { version, data });
    }
}
