//! The log, on standard error.

use clap::{Args, ValueEnum};
use tracing::Level;
use tracing_subscriber::{Layer, filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

/// The log's format and level.
#[derive(Args)]
pub struct LogOptions {
    /// The log's format
    #[arg(
        long = "log-format",
        env = "POLICYDESK_LOG_FORMAT",
        default_value = "text",
        global = true,
        value_name = "FORMAT"
    )]
    log_format: LogFormat,

    /// error, warn, info, or debug, which has a line for every request
    #[arg(
        long = "log-level",
        env = "POLICYDESK_LOG_LEVEL",
        default_value = "info",
        global = true,
        value_name = "LEVEL"
    )]
    log_level: Level,
}

#[derive(Clone, Copy, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

impl LogOptions {
    /// Installs the process's log subscriber.
    pub fn install_subscriber(&self) {
        // Libraries log only errors, since they may quote queries and addresses at finer levels.
        let levels = Targets::new()
            .with_default(Level::ERROR)
            .with_target("policydesk", self.log_level);
        let layer = tracing_subscriber::fmt::layer()
            .with_target(false)
            .with_writer(std::io::stderr);
        let layer = match self.log_format {
            LogFormat::Text => layer.boxed(),
            LogFormat::Json => layer.json().flatten_event(true).with_span_list(false).boxed(),
        };
        tracing_subscriber::registry().with(levels).with(layer).init();
    }
}
