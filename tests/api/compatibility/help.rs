//! Commands, flags, variables and defaults of the release remain.

use std::collections::BTreeSet;

use super::{
    comparison::{assert_no_mismatches, find_removed},
    recording::read_text,
};
use crate::support::CliRunner;

#[test]
fn preserves_released_commands_flags_variables_and_defaults() {
    let mut released = BTreeSet::new();
    let mut current = BTreeSet::new();
    for page in read_text("public-names/help.txt").split("$ policydesk ").skip(1) {
        let (command, released_help) = page.split_once('\n').unwrap();
        let arguments: Vec<&str> = command.split(' ').collect();
        let output = CliRunner::new(Vec::new()).run_command(&arguments, "");
        assert!(output.status.success(), "policydesk {command} failed: {output:?}");
        let current_help = String::from_utf8(output.stdout).unwrap();

        released.extend(
            parse_help(released_help)
                .iter()
                .map(|property| format!("{command}: {property}")),
        );
        current.extend(
            parse_help(&current_help)
                .iter()
                .map(|property| format!("{command}: {property}")),
        );
    }
    assert_no_mismatches(&find_removed(&released, &current));
}

/// Lists the properties of a command that a script can depend on. Descriptions and placeholders are left out.
fn parse_help(help: &str) -> Vec<String> {
    let usage = help.lines().find(|line| line.starts_with("Usage: ")).unwrap();
    let mut properties = vec![format!("requires {} values", usage.matches('<').count())];
    for option in split_options(help) {
        properties.extend(parse_option(&option));
    }
    properties
}

/// Returns the text of each option on one line. In clap's long layout, an option has several.
fn split_options(help: &str) -> Vec<String> {
    let mut options: Vec<String> = Vec::new();
    for line in help.lines() {
        if line.starts_with("  -") || line.starts_with("      --") {
            options.push(line.trim().to_owned());
        } else if let Some(option) = options.last_mut() {
            option.push_str("  ");
            option.push_str(line.trim());
        }
    }
    options
}

fn parse_option(option: &str) -> Vec<String> {
    let signature = option.split("  ").next().unwrap();
    let mut properties = Vec::new();
    let kind = if signature.contains('<') {
        "takes a value"
    } else {
        "is a switch"
    };
    for flag in signature.split([' ', ',']).filter(|word| word.starts_with('-')) {
        properties.push(format!("{flag} {kind}"));
        // clap's own annotations start with the variable. A `[default: …]` before that is part of the description.
        let annotations = option.find("[env: ").map_or("", |index| &option[index..]);
        for annotation in annotations.split('[').skip(1) {
            let (name, values) = annotation
                .trim_end_matches([']', ' '])
                .split_once(": ")
                .unwrap_or_default();
            for value in values.split(", ") {
                properties.push(format!("{flag} {name} {}", value.trim_end_matches('=')));
            }
        }
    }
    properties
}

#[test]
fn parses_variables_defaults_and_choices_in_both_layouts() {
    let short =
        "Usage: x <A>\n      --role <R>  Text [default: prose] [env: ROLE=] [default: a] [possible values: a, b]";
    let long = "Usage: x <B>\n      --role <ROLE>\n          Other\n\n          [env: ROLE]\n          \
        [default: a]\n          [possible values: a, b]\n";
    let expected = [
        "requires 1 values",
        "--role takes a value",
        "--role env ROLE",
        "--role default a",
        "--role possible values a",
        "--role possible values b",
    ];
    assert_eq!(parse_help(short), expected);
    assert_eq!(parse_help(long), expected);
}
