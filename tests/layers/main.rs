//! Each crate's modules form layers, and a module imports only from layers below its own. So they have no cycle.

mod imports;

use std::{fs, path::Path};

use imports::list_imported_modules;
use walkdir::WalkDir;

/// Layers from top to bottom. Modules of one layer may not import each other.
type Layers = &'static [&'static [&'static str]];

const SERVER_LAYERS: Layers = &[
    &["cli"],
    &["http"],
    &["transfers"],
    &["import", "export", "live", "retention"],
    &["changes", "accounts", "search", "work", "timeline"],
    &["drafts", "notes", "attachments", "verification"],
    &["change_requests"],
    &["locks", "policies", "sessions", "calendar"],
    &["audit", "activity", "sample"],
    &["actor"],
    &["error"],
    &["infra"],
    &["clock", "config", "metrics"],
];

const DOMAIN_LAYERS: Layers = &[
    &["editor"],
    &["api"],
    &["presentation"],
    &["policy"],
    &["form"],
    &["values"],
    &["error"],
    &["i18n"],
];

const APP_LAYERS: Layers = &[&["pages"], &["islands"], &["components"], &["widgets"], &["browser"]];

#[test]
fn server_imports_only_from_lower_layers() {
    assert_eq!(find_crate_violations("src", SERVER_LAYERS), Vec::<String>::new());
}

#[test]
fn domain_imports_only_from_lower_layers() {
    assert_eq!(find_crate_violations("domain/src", DOMAIN_LAYERS), Vec::<String>::new());
}

#[test]
fn app_imports_only_from_lower_layers() {
    assert_eq!(find_crate_violations("app/src", APP_LAYERS), Vec::<String>::new());
}

#[test]
fn reports_upward_sideways_and_unlisted_imports() {
    let source = "use crate::{actor::Actor, http::AppState, locks::Lock, policies::AsOf, unlisted::Item};";
    assert_eq!(
        find_file_violations(Path::new("locks/acquire.rs"), source, SERVER_LAYERS),
        [
            "locks/acquire.rs imports `http`, which is not in a lower layer",
            "locks/acquire.rs imports `policies`, which is not in a lower layer",
            "locks/acquire.rs imports `unlisted`, which is not in a lower layer",
        ]
    );
    assert_eq!(
        find_file_violations(Path::new("unlisted.rs"), "", SERVER_LAYERS),
        ["unlisted.rs is in no layer"]
    );
}

fn find_crate_violations(source_directory: &str, layers: Layers) -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(source_directory);
    let mut violations = Vec::new();
    for entry in WalkDir::new(&root).sort_by_file_name() {
        let entry = entry.unwrap();
        let relative_path = entry.path().strip_prefix(&root).unwrap();
        let is_crate_root = relative_path == "lib.rs" || relative_path == "main.rs";
        if relative_path.extension().is_some_and(|extension| extension == "rs") && !is_crate_root {
            let source = fs::read_to_string(entry.path()).unwrap();
            violations.extend(find_file_violations(relative_path, &source, layers));
        }
    }
    violations
}

fn find_file_violations(relative_path: &Path, source: &str, layers: Layers) -> Vec<String> {
    let file_name = relative_path.to_str().unwrap();
    let module_path = file_name.trim_end_matches(".rs").trim_end_matches("/mod");
    let segments: Vec<&str> = module_path.split('/').collect();
    let find_layer_index = |module: &str| layers.iter().position(|layer| layer.contains(&module));
    let Some(own_index) = find_layer_index(segments[0]) else {
        return vec![format!("{file_name} is in no layer")];
    };

    let mut violations = Vec::new();
    for module in list_imported_modules(source, segments.len()) {
        let is_lower = find_layer_index(&module).is_some_and(|index| index > own_index);
        if module != segments[0] && !is_lower {
            violations.push(format!("{file_name} imports `{module}`, which is not in a lower layer"));
        }
    }
    violations
}
