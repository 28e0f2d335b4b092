//! Validation errors: a code with arguments, localized only when it is displayed.

use chrono::NaiveDate;

use crate::i18n::{Language, LocalizedText};

/// An argument of a validation error.
trait MessageArgument {
    fn format_argument(&self, language: Language) -> String;
}

/// Implements [`MessageArgument`] for types whose text is the same in every language.
macro_rules! impl_message_argument {
    ($($type:ty),+) => {
        $(impl MessageArgument for $type {
            fn format_argument(&self, _language: Language) -> String {
                self.to_string()
            }
        })+
    };
}

impl_message_argument!(String, &str, i32, i64, u32, usize);

impl MessageArgument for Box<ValidationError> {
    fn format_argument(&self, language: Language) -> String {
        self.format_message(language)
    }
}

impl MessageArgument for NaiveDate {
    fn format_argument(&self, language: Language) -> String {
        language.format_date(*self)
    }
}

impl MessageArgument for LocalizedText {
    fn format_argument(&self, language: Language) -> String {
        self.get_text(language).to_owned()
    }
}

/// Defines [`ValidationError`]. Each line has a variant, its public error code and its message in the catalog.
/// A released code never changes.
macro_rules! validation_errors {
    ($($variant:ident $({ $($argument:ident: $type:ty),+ })? = $code:literal $message:ident,)*) => {
        /// The reason why a value, a change or a file is rejected, or why it gets a warning.
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub enum ValidationError {
            $($variant $({ $($argument: $type),+ })?,)*
        }

        impl ValidationError {
            /// Returns the public error code. Several variants may share one.
            pub fn code(&self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => $code,)*
                }
            }

            /// Returns the message in `language`, with the arguments filled in.
            pub fn format_message(&self, language: Language) -> String {
                match self {
                    $(Self::$variant $({ $($argument),+ })? => {
                        language.$message($($($argument.format_argument(language)),+)?).into()
                    })*
                }
            }
        }
    };
}

validation_errors! {
    Required = "required" required,
    UnknownField = "unknown_field" unknown_field,
    NotApplicable = "not_applicable" not_applicable,
    WrongType { expected: &'static str } = "wrong_type" wrong_type,
    Malformed { cause: String } = "malformed" malformed,
    TooLong { limit: usize } = "too_long" too_long,
    TooMany { limit: usize } = "too_many" too_many,
    ControlCharacter = "control_character" control_character,
    UnknownChoice { choices: String } = "unknown_choice" unknown_choice,
    BadRowId = "bad_row_id" bad_row_id,
    BadCount = "bad_count" bad_count,
    BadPolicyNumber = "bad_policy_number" bad_policy_number,
    DuplicatePolicyNumber = "number_taken" number_taken,
    KeyReused = "key_reused" key_reused,
    SaveWithdrawn = "save_withdrawn" save_withdrawn,
    RepeatedSection = "repeated_section" repeated_section,
    BadCursor = "bad_cursor" bad_cursor,
    NoSuchVersion = "no_such_version" no_such_version,
    BadDate = "bad_date" bad_date,
    AmbiguousDate = "ambiguous_date" ambiguous_date,
    FutureDate = "future_date" future_date,
    BadAmount = "bad_amount" bad_amount,
    NegativeAmount = "bad_amount" negative_amount,
    ForeignCurrency { marker: &'static str, currency: &'static str } = "bad_amount" foreign_currency,
    TooManyDecimals { currency: &'static str, decimal_places: u32 } = "too_many_decimals" too_many_decimals,
    ZeroAmount = "zero_amount" zero_amount,
    BadShare = "bad_share" bad_share,
    BadPhone = "bad_phone" bad_phone,
    BadEmail = "bad_email" bad_email,
    BadIdentity = "bad_identity" bad_identity,
    BadResidentId = "bad_resident_id" bad_resident_id,
    BadSsn = "bad_ssn" bad_ssn,
    ItinAsSsn = "bad_ssn" itin_as_ssn,
    BadItin = "bad_itin" bad_itin,
    IdentityBirthDate = "identity_birth_date_differs" identity_birth_date_differs,
    IdentitySex = "identity_sex_differs" identity_sex_differs,
    MaskedIdentity = "masked_identity" masked_identity,
    NoBeneficiary = "no_beneficiary" no_beneficiary,
    BadRank { limit: u32 } = "bad_rank" bad_rank,
    RankGap { missing: u32 } = "rank_gap" rank_gap,
    SharesUnder { rank: u32, remainder: String } = "shares_unallocated" shares_unallocated,
    SharesOver { rank: u32, excess: String } = "shares_exceeded" shares_exceeded,
    SharesUneven { rank: u32 } = "shares_uneven" shares_uneven,
    DuplicateBeneficiary = "duplicate_beneficiary" duplicate_beneficiary,
    InsuredIsBeneficiary = "insured_is_beneficiary" insured_is_beneficiary,
    ConsentNeeded { name: String } = "beneficiary_consent_needed" beneficiary_consent_needed,
    ExactlyOneBaseRequired = "one_base_needed" one_base_needed,
    EndsBeforeStart = "ends_before_start" ends_before_start,
    OutsideBase = "rider_outside_base" rider_outside_base,
    RiderRemoved { plan: String } = "rider_removed" rider_removed,
    WaitingTooLong { limit: u32 } = "waiting_too_long" waiting_too_long,

    ChildCover { age: u32, limit: String, cover: String } = "child_cover_limit" child_cover_limit,
    TotalChildCover { age: u32, limit: String, cover: String, policies: String }
        = "child_cover_limit" total_child_cover_limit,
    ChildCoverOfSameName { limit: String, cover: String, policies: String }
        = "child_cover_of_namesake" child_cover_of_same_name,
    ChildCoverInForeignCurrency { limit: String, policy: String, currency: &'static str }
        = "child_cover_in_foreign_currency" child_cover_in_foreign_currency,
    InsuredNotPerson = "insured_not_person" insured_not_person,
    ReasonForNewInsured = "required" reason_for_new_insured,
    NotYetIssued { issued_on: NaiveDate } = "effective_too_early" not_yet_issued,
    CoverBeforeBirth { plan: String } = "cover_before_birth" cover_before_birth,
    BeneficiaryIsInsured { name: String } = "beneficiary_is_insured" beneficiary_is_insured,
    NotCloseRelative { name: String } = "not_close_relative" not_close_relative,
    InsuredConsentNeeded = "insured_consent_needed" insured_consent_needed,
    CoverAddedInGrace = "status_forbids_added_cover" status_forbids_added_cover,
    ContactDetailsOnly { status: LocalizedText } = "status_allows_contact_only" status_allows_contact_only,
    PolicyClosed { status: LocalizedText } = "status_forbids_changes" status_forbids_changes,
    EffectiveTooEarly { earliest: NaiveDate } = "effective_too_early" effective_too_early,
    BackdatedFieldsChanged { number: i32, date: NaiveDate } = "effective_too_early" backdated_fields_changed,
    BackdatedChangeInvalid { date: NaiveDate, cause: Box<ValidationError> }
        = "effective_too_early" backdated_change_invalid,
    LaterEndorsementInvalid { number: i32, date: NaiveDate, cause: Box<ValidationError> }
        = "effective_too_early" later_endorsement_invalid,
    StatusChangedLater { number: i32, date: NaiveDate } = "effective_too_early" status_changed_later,
    TooManyLaterEndorsements { limit: usize } = "effective_too_early" too_many_later_endorsements,
    ScheduledTooLate { latest: NaiveDate } = "future_date" scheduled_too_late,
    SignedAfterReceipt = "signed_after_receipt" signed_after_receipt,

    SameStatus = "same_status" same_status,
    ChangedByLaterEndorsement = "changed_since" changed_since,
    StatusNotReversible = "status_not_reversible" status_not_reversible,
    BeforeIssue { issued_on: NaiveDate } = "before_issue" before_issue,
    UnknownZone = "unknown_zone" unknown_zone,
    RepeatedCurrency = "repeated_currency" repeated_threshold_currency,

    BadAccountName = "bad_account_name" bad_account_name,
    DuplicateAccountName { name: String } = "name_taken" name_taken,
    PasswordLength { min_length: usize, max_length: usize } = "password_length" password_length,
    WrongCurrentPassword = "not_your_password" wrong_current_password,
    ManagedByProvider = "managed_by_provider" managed_by_provider,
    LastAdmin = "last_admin" last_admin,

    BadListedDate { text: String } = "bad_date" bad_listed_date,
    AmbiguousListedDate { text: String } = "ambiguous_date" ambiguous_listed_date,
    BadDateRange { text: String, limit: usize } = "bad_date_range" bad_date_range,
    HolidayAndWorkingDay { date: NaiveDate } = "holiday_and_working_day" holiday_and_working_day,
    NoWorkingWeekday = "required" no_working_weekday,
    NoItemsSelected = "required" no_items_selected,
    UnknownAccountName = "no_such_assignee" no_such_account,
    NoEnabledAccount { name: String } = "no_such_assignee" no_enabled_account,

    AttachmentRequired = "attachment_required" decision_attachment_required,

    UnsupportedFileType = "unsupported_file_type" unsupported_file_type,
    EmptyFile = "empty_file" empty_attachment,
    TooManyAttachments { limit: usize } = "too_many_attachments" too_many_attachments,
    AttachmentRequestUnknown = "no_such_request" attachment_request_unknown,
    AttachmentRequestClosed = "request_closed" attachment_request_closed,
    BadIdentityDigits = "bad_identity_digits" bad_identity_digits,
    DetailNotOnFile = "detail_not_on_file" detail_not_on_file,

    NoteTextRequired = "required" note_text_required,
    NoteRequestUnknown = "no_such_request" note_request_unknown,
    TooManyPinnedNotes { limit: usize } = "too_many_pinned_notes" note_pin_limit,
    TooManyOpenRequests { limit: usize } = "too_many_open_requests" open_request_limit,
    NotATask = "not_a_task" note_not_a_task,
    TaskDueDateRequired = "required" note_due_date_required,
    TaskDueDatePast = "due_date_past" note_due_date_past,
    TaskDueDateTooFar { latest: NaiveDate } = "due_date_too_far" note_due_date_too_far,
    TaskAssigneeUnknown = "no_such_assignee" note_assignee_unknown,
    TaskAssigneeDisabled = "assignee_disabled" note_assignee_disabled,

    UnknownEncoding = "unknown_encoding" unknown_encoding,
    NotASpreadsheet = "not_a_spreadsheet" not_a_spreadsheet,
    NoRows = "no_rows" no_rows,
    EmptyHeaderRow { row: usize } = "empty_header_row" empty_header_row,
    NoSuchSheet { sheets: String } = "no_such_sheet" no_such_sheet,
    RowTooLong { row: usize } = "row_too_long" row_too_long,
    TooManyRows { limit: usize } = "too_many_rows" too_many_rows,
    TooManyColumns { limit: usize } = "too_many_columns" too_many_columns,
    DecompressedSizeTooLarge { limit: usize } = "unpacks_too_large" decompressed_size_too_large,
    NoSuchColumn { header: String, columns: String } = "no_such_column" column_not_in_file,
    NoNumberColumn { columns: String } = "no_number_column" number_column_needed,
    BadMappingName { limit: usize } = "bad_mapping_name" bad_mapping_name,
    MappingNameTaken { name: String } = "name_taken" mapping_name_taken,
    TooManyMappings { limit: usize } = "too_many_mappings" too_many_mappings,
    DateOrderNeeded { header: String, date: String } = "date_order_needed" date_order_needed,
    Unmapped { field: String } = "unmapped" unmapped,
    ExtraCells = "extra_cells" extra_cells,
    UnclosedQuote = "unclosed_quote" unclosed_quote,
    Undecodable = "undecodable" undecodable,
    RoundedByExcel = "rounded_by_excel" rounded_by_excel,
    NonContiguousRows = "rows_apart" non_contiguous_rows,
    ConflictingRows { row: usize } = "rows_disagree" conflicting_rows,
    RejectedWithRow { row: usize } = "goes_with_row" rejected_with_row,
    ExistsAndDiffers { sections: String } = "exists_and_differs" exists_and_differs,
    HeaderDiffers = "header_differs" header_differs,
    ExportPredatesRestore = "export_predates_restore" export_predates_restore,
    ChangedSinceExport = "changed_since_export" changed_since_export,
    NotSaved { cause: String } = "not_saved" not_saved,
    Changed { change: String } = "changed" changed,
    AmbiguousRowMatch { title: String } = "several_match" ambiguous_row_match,
    ExcelError = "excel_error" excel_error,
    TooLargeForXlsx = "too_big_for_xlsx" too_large_for_xlsx,
    AlreadyRunning = "already_running" already_running,
    ImportChanged = "import_changed" import_changed,
    EncodingNeeded { first: &'static str, second: &'static str } = "encoding_needed" encoding_needed,
    TooManyRanges { limit: usize } = "too_many_ranges" too_many_ranges,
    ColumnChoiceNeeded { field: String, headers: String } = "column_choice_needed" column_choice_needed,
    SecondTable { row: usize } = "second_table" second_table,
    FormulaWithoutValue = "formula_without_value" formula_without_value,
    UnreadableNumberFormat = "unreadable_number_format" unreadable_number_format,
    DisplayDiffers = "display_differs" display_differs,
    UnexpectedDate = "unexpected_date" unexpected_date,
    AmbiguousTimestamp = "ambiguous_timestamp" ambiguous_timestamp,
    AmbiguousNull = "ambiguous_null" ambiguous_null,
    ImpossibleRelation = "impossible_relation" impossible_relation,
    AmbiguousTotalRow = "ambiguous_total_row" ambiguous_total_row,
    MergedAmount = "merged_amount" merged_amount,
    UnknownAmountFormat { displayed: String } = "unknown_amount_format" unknown_amount_format,
    TotalRow = "total_row" total_row,
    FooterRow = "footer_row" footer_row,
    FillerRow = "filler_row" filler_row,
    RepeatedHeaderRow = "repeated_header_row" repeated_header_row,
    LaterChangePreserved { change: String } = "later_change_kept" later_change_preserved,
    UnreadableValue { value: String } = "unreadable_value" unreadable_value,
    MisplacedIdentityNumber = "misplaced_identity_number" misplaced_identity_number,
    AmbiguousNamesake = "ambiguous_namesake" ambiguous_namesake,
    CoverPreserved { plan: String } = "cover_kept" cover_preserved,
    ChangeRequested { change: String } = "change_requested" import_change_requested,
    SentForApproval { number: i64 } = "sent_for_approval" import_sent_for_approval,
    AlreadySentForApproval { number: i64 } = "already_sent" import_already_sent,
    RequestNeedsAttachment = "request_needs_attachment" import_request_needs_attachment,
    FieldsInOpenRequest { number: i64 } = "fields_in_open_request" import_fields_in_open_request,
    SameChangesReturned { number: i64 } = "request_returned" import_same_changes_returned,
}
