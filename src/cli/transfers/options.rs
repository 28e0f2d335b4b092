//! The options that `import` and `export` share.

use clap::Args;
use domain::i18n::Language;

use crate::cli::stores::StoreOptions;

#[derive(Args)]
pub(super) struct TransferOptions {
    /// The language of the headers and messages: en or zh
    #[arg(long = "language", env = "POLICYDESK_LANGUAGE", default_value = "en", value_parser = parse_language)]
    pub language: Language,
    #[command(flatten)]
    pub stores: StoreOptions,
}

fn parse_language(tag: &str) -> Result<Language, &'static str> {
    Language::from_tag(tag).ok_or("give en or zh")
}
