//! The files around matching: which pairs to match, and the CSV of the result.

use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr::null;

use crate::call::{c_path, c_string, int32, text_or_null};
use crate::from_c::{slice, FromC};
use crate::handle::Handle;
use crate::{sys, Error, Matches, Result};

/// The sets of descriptors in a folder of `.npy` files, and which pairs of them to match.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PairList {
    pub names: Vec<String>,
    pub files: Vec<PathBuf>,
    /// The query set and the train set of each line.
    pub pairs: Vec<[i32; 2]>,
}

impl PairList {
    /// `text` has two names a line. Without it there are no pairs, and the sets are all the files.
    pub fn read(folder: impl AsRef<Path>, text: Option<&Path>) -> Result<Self> {
        let (folder, text) = (c_path(folder)?, text.map(c_path).transpose()?);
        unsafe {
            let raw = fetch!(alidade_pair_list_read(folder.as_ptr(), text_or_null(&text)))?;
            let list = Handle::new(raw, sys::alidade_pair_list_release);
            let info = describe!(alidade_pair_list_describe(list.raw))?;
            let texts = |first| slice(first, info.set_count.into()).iter().copied();
            let path = |file| OsStr::from_bytes(CStr::from_ptr(file).to_bytes()).into();
            Ok(Self {
                names: texts(info.names).map(|name| String::from_c(name)).collect(),
                files: texts(info.files).map(path).collect(),
                pairs: slice(info.pairs.cast(), info.pair_count).to_vec(),
            })
        }
    }
}

/// Writes matches as CSV, one result after another. Dropped unfinished, it leaves the file alone.
#[derive(Debug)]
pub struct MatchWriter {
    handle: Handle<sys::alidade_match_writer>,
    failed: bool,
}

impl MatchWriter {
    /// Writes to `path`, or else to standard output. With `names`, one for each set, the rows lead
    /// with their pair. `threads` is the most to use; 0 is one for each core.
    pub fn new(path: Option<&Path>, names: &[&str], threads: usize) -> Result<Self> {
        let path = path.map(c_path).transpose()?;
        let names: Vec<_> = names.iter().map(c_string).collect::<Result<_>>()?;
        let pointers: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        let first = if names.is_empty() { null() } else { pointers.as_ptr() };
        let (count, threads) = (int32(names.len(), "the set count")?, int32(threads, "threads")?);
        unsafe {
            let path = text_or_null(&path);
            let raw = fetch!(alidade_match_writer_create(path, first, count, threads))?;
            Ok(Self { handle: Handle::new(raw, sys::alidade_match_writer_release), failed: false })
        }
    }

    /// Adds a row for each match. They must be on the host. After an error, every call fails.
    pub fn add(&mut self, matches: &Matches) -> Result<()> {
        let result =
            unsafe { call!(alidade_match_writer_add(self.usable()?, &matches.raw_info()?)) };
        self.failed = result.is_err();
        result
    }

    /// Makes the file appear, whole.
    pub fn finish(self) -> Result<()> {
        unsafe { call!(alidade_match_writer_finish(self.usable()?)) }
    }

    fn usable(&self) -> Result<*mut sys::alidade_match_writer> {
        if self.failed {
            return Err(Error::invalid("the writer has failed before: make a new one"));
        }
        Ok(self.handle.raw)
    }
}
