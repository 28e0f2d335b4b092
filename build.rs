//! Compiles `app` to WebAssembly, and packs it with `style/` and `public/` for the binary to embed.

use std::{
    env,
    fmt::Write as _,
    fs,
    io::Write as _,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

const WASM_TARGET: &str = "wasm32-unknown-unknown";

/// A file that the server sends to browsers.
struct Asset {
    name: String,
    contents: Vec<u8>,
}

/// The settings that depend on whether the server's profile inherits from `release`.
struct Settings {
    wasm_profile: &'static str,
    gzip_level: u32,
    brotli_quality: u32,
}

const RELEASE_SETTINGS: Settings = Settings {
    wasm_profile: "browser",
    gzip_level: 9,
    brotli_quality: 11,
};

const DEV_SETTINGS: Settings = Settings {
    wasm_profile: "browser-dev",
    gzip_level: 1,
    brotli_quality: 0,
};

fn main() -> Result<()> {
    for input in ["app", "domain/src", "style", "public", "migrations", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={input}");
    }
    // Queries are checked against .sqlx/, even if DATABASE_URL is set for running the server.
    if env::var_os("SQLX_OFFLINE").is_none() {
        println!("cargo::rustc-env=SQLX_OFFLINE=true");
    }
    println!("cargo::rerun-if-env-changed=SQLX_OFFLINE");

    let output_directory = PathBuf::from(env::var("OUT_DIR")?);
    let settings = if env::var("PROFILE")? == "release" {
        RELEASE_SETTINGS
    } else {
        DEV_SETTINGS
    };
    let wasm_path = compile_wasm(&output_directory, settings.wasm_profile)?;
    let mut assets = generate_bindings(&wasm_path, &output_directory.join("bindings"))?;
    assets.push(concatenate_stylesheets()?);
    assets.extend(read_directory("public")?);
    write_asset_table(&assets, &output_directory, &settings)
}

/// Compiles `app` for the browser with the Cargo profile `profile`, and returns the path of the module.
///
/// The nested build inherits `RUSTC_WORKSPACE_WRAPPER`, so Clippy checks the browser's code whenever it checks the
/// server's.
fn compile_wasm(output_directory: &Path, profile: &str) -> Result<PathBuf> {
    // The outer build holds the lock on its target directory, so the nested build needs another. OUT_DIR is
    // TARGET/PROFILE/build/PACKAGE/HASH/out, and all profiles share TARGET/browser.
    let target_directory = output_directory
        .ancestors()
        .nth(5)
        .context("OUT_DIR is not inside a target directory")?
        .join("browser");
    // Hydration needs the same markup on both sides, and `erase_components` changes it. So the flag follows the
    // server's, whether that came from .cargo/config.toml or from RUSTFLAGS. No other flag of the server's applies.
    let rustflags = match env::var_os("CARGO_CFG_ERASE_COMPONENTS") {
        Some(_) => "--cfg=erase_components",
        None => "",
    };
    let status = Command::new(env::var("CARGO")?)
        .args(["rustc", "--package=policydesk-app", "--lib"])
        .args(["--crate-type=cdylib", "--features=hydrate"])
        .args(["--target", WASM_TARGET, "--profile", profile, "--target-dir"])
        .arg(&target_directory)
        .env("CARGO_ENCODED_RUSTFLAGS", rustflags)
        .status()?;
    ensure!(
        status.success(),
        "the WebAssembly build failed; if its target is missing, run: rustup target add {WASM_TARGET}"
    );
    Ok(target_directory
        .join(WASM_TARGET)
        .join(profile)
        .join("policydesk_app.wasm"))
}

/// Runs wasm-bindgen on the module at `wasm_path`, and returns the script and the module that it writes.
/// The previous output is reused if the module's modification time is unchanged.
fn generate_bindings(wasm_path: &Path, bindings_directory: &Path) -> Result<Vec<Asset>> {
    let stamp_path = bindings_directory.join("input-modified");
    let input_modified = format!("{:?}", fs::metadata(wasm_path)?.modified()?);
    let is_up_to_date = fs::read_to_string(&stamp_path).is_ok_and(|stamp| stamp == input_modified);
    if !is_up_to_date {
        wasm_bindgen_cli_support::Bindgen::new()
            .input_path(wasm_path)
            .out_name("app")
            .web(true)?
            .omit_default_module_path(false)
            .remove_name_section(true)
            .remove_producers_section(true)
            .generate(bindings_directory)?;
        fs::write(stamp_path, input_modified)?;
    }
    Ok(vec![
        read_asset(&bindings_directory.join("app.js"))?,
        read_asset(&bindings_directory.join("app_bg.wasm"))?,
    ])
}

/// Returns the files of `style/`, in the order of their names, as one stylesheet.
fn concatenate_stylesheets() -> Result<Asset> {
    let mut contents = Vec::new();
    for stylesheet in read_directory("style")? {
        contents.extend(stylesheet.contents);
    }
    Ok(Asset {
        name: "app.css".to_owned(),
        contents,
    })
}

/// Returns the files of `directory`, apart from hidden ones, sorted by name.
fn read_directory(directory: &str) -> Result<Vec<Asset>> {
    let mut assets = Vec::new();
    for entry in fs::read_dir(directory)? {
        assets.push(read_asset(&entry?.path())?);
    }
    assets.retain(|asset| !asset.name.starts_with('.'));
    assets.sort_by(|left, right| left.name.cmp(&right.name));
    Ok(assets)
}

fn read_asset(path: &Path) -> Result<Asset> {
    let name = path.file_name().with_context(|| format!("{path:?} has no file name"))?;
    Ok(Asset {
        name: name.display().to_string(),
        contents: fs::read(path).with_context(|| format!("failed to read {path:?}"))?,
    })
}

/// Writes each asset in each encoding to `output_directory`, with the `assets.rs` that includes them.
fn write_asset_table(assets: &[Asset], output_directory: &Path, settings: &Settings) -> Result<()> {
    let mut hasher = Sha256::new();
    let mut table = String::new();
    for Asset { name, contents } in assets {
        hasher.update(contents);
        let content_type = mime_guess::from_path(name).first_or_octet_stream().to_string();
        write!(table, "Asset {{ name: {name:?}, content_type: {content_type:?}, ")?;

        for (encoding, bytes) in [
            ("plain", contents),
            ("gzip", &compress_gzip(contents, settings.gzip_level)?),
            ("brotli", &compress_brotli(contents, settings.brotli_quality)?),
        ] {
            let path = output_directory.join(format!("{name}.{encoding}"));
            fs::write(&path, bytes)?;
            write!(table, "{encoding}: include_bytes!({path:?}), ")?;
        }
        table.push_str("},\n");
    }
    let build_id = hex::encode(&hasher.finalize()[..8]);
    let source = format!("pub const BUILD: &str = {build_id:?};\nconst ASSETS: &[Asset] = &[\n{table}];\n");
    fs::write(output_directory.join("assets.rs"), source)?;
    Ok(())
}

fn compress_gzip(contents: &[u8], level: u32) -> Result<Vec<u8>> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(level));
    encoder.write_all(contents)?;
    Ok(encoder.finish()?)
}

fn compress_brotli(contents: &[u8], quality: u32) -> Result<Vec<u8>> {
    const BUFFER_SIZE: usize = 1 << 16;
    const WINDOW_BITS: u32 = 22;
    let mut encoder = brotli::CompressorWriter::new(Vec::new(), BUFFER_SIZE, quality, WINDOW_BITS);
    encoder.write_all(contents)?;
    Ok(encoder.into_inner())
}
