//! The duration of each operator command, run once.

use std::{path::Path, time::Instant};

use crate::support::{CliRunner, PASSWORD};

/// Prints each command's duration. `cli` has `policy_count` policies. The backup and its restored copy go in
/// `directory`.
pub fn run_benchmarks(cli: &CliRunner, directory: &Path, policy_count: usize) {
    let get_path = |name: &str| directory.join(format!("{name}-{policy_count}")).display().to_string();
    let file = get_path("backup");
    let restored_cli = CliRunner::new(vec![("POLICYDESK_DATA_DIR", get_path("restored"))]);
    let commands: [(&str, &CliRunner, &[&str]); 5] = [
        ("doctor", cli, &[]),
        ("user add", cli, &["operator", "--role=admin", "--password-stdin"]),
        ("token create", cli, &["operator"]),
        ("backup", cli, &[&file]),
        ("restore", &restored_cli, &[&file]),
    ];
    for (name, cli, arguments) in commands {
        let arguments: Vec<&str> = name.split(' ').chain(arguments.iter().copied()).collect();
        let started_at = Instant::now();
        let output = cli.run_command(&arguments, PASSWORD);
        assert!(output.status.success(), "{output:?}");
        println!(
            "| `{name}`, {policy_count} policies | | | {:.2} s | |",
            started_at.elapsed().as_secs_f64()
        );
    }
}
