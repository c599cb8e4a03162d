//! Writes the C and C++ headers from the Rust source, so that each member is defined once.
//!
//! `api` reads what the source exports, and refuses what C cannot read. The other modules each
//! write one kind of output from that.

mod api;
mod c_header;
mod cpp_headers;
mod layout;
mod member;
mod names;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use api::{Api, SourceFile};

/// Writes `include/` and `layout.rs` into `OUT_DIR`.
pub fn generate() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rerun-if-changed=cbindgen.toml");
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    let api = Api::read(&source_files(Path::new("src"))?)?;
    let mut config = cbindgen::Config::from_file("cbindgen.toml")?;
    for name in api.type_names() {
        config.export.rename.entry(name.to_owned()).or_insert_with(|| names::c_type(name));
    }

    // A header of an earlier run must not outlive its module.
    let include = out_dir.join("include");
    if include.exists() {
        fs::remove_dir_all(&include)?;
    }
    fs::create_dir_all(include.join("lb/generated"))?;
    for (name, text) in cpp_headers::write(&api, &config.export.rename) {
        fs::write(include.join("lb/generated").join(name), text)?;
    }
    fs::write(out_dir.join("layout.rs"), layout::write(&api, &config.export.rename))?;
    fs::write(include.join("lbstream.h"), c_header::write(&api, config, &out_dir)?)?;
    Ok(())
}

/// The Rust files under `folder`, each `mod.rs` before its modules.
fn source_files(folder: &Path) -> io::Result<Vec<SourceFile>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort_by_key(|path| (!path.ends_with("mod.rs"), path.clone()));
    let mut files = Vec::new();
    for path in paths {
        if path.is_dir() {
            files.extend(source_files(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(&path)?;
            files.push(SourceFile { path: path.to_string_lossy().replace('\\', "/"), text });
        }
    }
    Ok(files)
}
