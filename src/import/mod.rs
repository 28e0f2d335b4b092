//! Imports policies from a spreadsheet.
//!
//! 1. [`profile_file`] reads the whole file once, for what only a whole column can show.
//! 2. [`suggest_mapping`] matches its headers to fields, unless the user gives a mapping.
//! 3. [`review_mapping`] lists what the mapping lacks, and [`ImportPlan`] checks it against the file.
//! 4. [`BatchReader`] groups the rows by policy.
//! 5. [`Importer`] maps each group to the forms that an agent would have filled in, validates them, and stores them.

mod batch_reader;
mod candidate;
mod cells;
mod codes;
mod dates;
mod defaults;
mod export_base;
mod formatted_numbers;
#[cfg(test)]
mod fuzzing;
mod headers;
mod held_update;
mod importer;
mod labels;
mod mapped_policy;
mod misplaced_identities;
mod missing_fields;
mod non_policy_rows;
mod overlay;
mod parsed_values;
mod plan;
mod preview;
mod profile;
mod redaction;
mod relations;
mod report;
mod review;
mod row_groups;
mod row_mapper;
mod run;
mod sample;
mod shares;
mod submit_update;
mod suggest;
mod template;
mod timestamps;
mod update;

pub use self::{
    batch_reader::BatchReader,
    codes::find_choice_code,
    importer::{ImportJob, Importer},
    plan::ImportPlan,
    profile::{align_headers, list_normalized_headers, open_spreadsheet, profile_file},
    redaction::restore_masked_constants,
    review::{complete_mapping, review_mapping},
    sample::FileSample,
    suggest::suggest_mapping,
    template::build_template,
};
