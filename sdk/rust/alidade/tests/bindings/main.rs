//! Tests of the crate through its public interface. They check that each call reaches the library
//! with the right arguments; the library's own tests check its mathematics.

mod arrays;
mod callbacks;
mod clouds;
mod graphs;
mod matching;
mod plugins;

use std::path::PathBuf;
use std::{env, fs};

use alidade::{Context, ErrorKind, FactorSet, Factors, Graph, Options, Result, VariableSet};

const DEFAULTS: &Options = &Options::new();

fn context() -> Result<Context> {
    let device = env::var("ALIDADE_TEST_DEVICE").unwrap_or_else(|_| "cpu".into());
    Context::new(&Options::new().set("device", device))
}

/// Two numbers at 0, with priors at 1 and 2.
fn two_priors(context: &Context) -> Result<(Graph<'_>, VariableSet, FactorSet)> {
    let mut graph = Graph::new(context)?;
    let set = [graph.add_variables(alidade::VECTOR, &[0.0, 0.0])?];
    let priors = Factors::new("vector.prior", &set, &[0, 1]).constant("measurement", &[1.0, 2.0]);
    let priors = graph.add_factors(&priors.residual_size(1))?;
    Ok((graph, set[0], priors))
}

fn empty_folder(name: &str) -> PathBuf {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::remove_dir_all(&folder).ok();
    fs::create_dir_all(&folder).unwrap();
    folder
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64]) {
    let near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3);
    assert!(near && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T>, words: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == ErrorKind::InvalidArgument, "{error:?}");
    assert!(error.message().contains(words), "{error}");
}

#[test]
fn the_crate_calls_every_function_of_the_c_api() {
    let crate_folder = PathBuf::from(env!("CARGO_MANIFEST_DIR"));
    let read = |path: PathBuf| fs::read_to_string(path).unwrap();
    let files = fs::read_dir(crate_folder.join("src")).unwrap();
    let sources: String = files.map(|file| read(file.unwrap().path())).collect();
    let used: Vec<_> = sources.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let declared = read(crate_folder.join("../alidade-sys/src/generated.rs"));
    let names = declared.split("pub fn ").skip(1).filter_map(|rest| rest.split('(').next());
    let unused: Vec<_> = names.filter(|name| !used.contains(name)).collect();
    // A call's own result gives the status.
    assert_eq!(unused, ["alidade_error_status"]);
}

#[test]
fn the_crate_has_the_version_of_the_library() {
    assert_eq!(alidade::version(), env!("CARGO_PKG_VERSION"));
}

#[test]
fn options_are_described_and_checked() -> Result<()> {
    assert!(Options::describe("match", None)?.iter().any(|option| option.name == "ratio"));
    assert!(Options::describe("nobody", None).is_err());
    Options::new().set("k", -1).set("k", 2).set("cross_check", true).check("match", None)?;
    assert_refused(Options::new().set("k", -1).check("match", None), "k");
    assert_refused(Options::new().set("k\0", 1).check("match", None), "zero byte");
    assert_eq!(Context::new(&Options::new().set("device", "cpu"))?.info()?.device, "cpu");
    Ok(())
}
