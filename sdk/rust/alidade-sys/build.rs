//! Finds libalidade in the folder that ALIDADE_LIB_DIR names, or else by pkg-config.

use std::path::{Path, PathBuf};
use std::process::{exit, Command};
use std::{env, fs, io, os::unix};

const SONAME: &str = "libalidade.so.1";

fn library_folder() -> Result<PathBuf, String> {
    if let Some(folder) = env::var_os("ALIDADE_LIB_DIR") {
        let folder = PathBuf::from(folder);
        if folder.is_relative() {
            return Err(format!(
                "ALIDADE_LIB_DIR is '{}', which is not absolute",
                folder.display()
            ));
        }
        return Ok(folder);
    }
    let program = env::var_os("PKG_CONFIG").unwrap_or_else(|| "pkg-config".into());
    let answer = Command::new(program)
        .args(["--variable=libdir", "alidade"])
        .output()
        .map_err(|error| format!("pkg-config cannot be run: {error}"))?;
    if !answer.status.success() {
        return Err("pkg-config does not know the package 'alidade'".into());
    }
    // pkg-config escapes spaces for the shell.
    Ok(String::from_utf8_lossy(&answer.stdout).trim_end().replace("\\ ", " ").into())
}

/// Cargo puts only folders under its target folder on the loader's path. With links there,
/// `cargo run` and `cargo test` find the library wherever it is.
fn link_from(out: &Path, library: &Path) -> io::Result<()> {
    for name in ["libalidade.so", SONAME] {
        let link = out.join(name);
        if link.is_symlink() {
            fs::remove_file(&link)?;
        }
        unix::fs::symlink(library, link)?;
    }
    Ok(())
}

fn link() -> Result<(), String> {
    let library = library_folder()?.join(SONAME);
    if !library.exists() {
        return Err(format!("there is no {}", library.display()));
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    link_from(&out, &library).map_err(|error| format!("{}: {error}", out.display()))?;
    println!("cargo:rustc-link-search=native={}", out.display());
    println!("cargo:rustc-link-lib=dylib=alidade");
    Ok(())
}

fn main() {
    for variable in ["ALIDADE_LIB_DIR", "PKG_CONFIG", "PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR"] {
        println!("cargo:rerun-if-env-changed={variable}");
    }
    if env::var_os("CARGO_FEATURE_LINK").is_none() {
        return;
    }
    if let Err(cause) = link() {
        eprintln!("Alidade's library was not found: {cause}.");
        eprintln!("Install libalidade-dev, or set ALIDADE_LIB_DIR to the folder of {SONAME}.");
        exit(1);
    }
}
