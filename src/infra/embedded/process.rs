//! Running a store's programs, and reporting why they failed.

use std::{fs, path::Path, process::Command};

use anyhow::{Context, ensure};

const LOG_TAIL_LINE_COUNT: usize = 5;

/// Runs `command` to its end. Fails with its output if it can't be started or its exit status is not zero.
pub(crate) fn run_command(command: &mut Command) -> anyhow::Result<()> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("{program} can't be run"))?;
    let printed = [output.stdout, output.stderr].concat();
    ensure!(
        output.status.success(),
        "{program} failed: {}",
        String::from_utf8_lossy(&printed).trim()
    );
    Ok(())
}

/// Returns the last lines of the log at `log_path`, under its name. They say why a store didn't start.
pub(super) fn read_log_tail(log_path: &Path) -> String {
    let text = fs::read_to_string(log_path).unwrap_or_default();
    let lines: Vec<&str> = text.lines().collect();
    let tail = &lines[lines.len().saturating_sub(LOG_TAIL_LINE_COUNT)..];
    format!("{} ends:\n{}", log_path.display(), tail.join("\n"))
}
