//! Calling the C API: its error argument, its output arguments, and its strings and counts.

use std::ffi::CString;
use std::mem::{size_of, zeroed};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::{Error, ErrorKind, Result};

/// Calls a function of `sys` and gives a `Result<()>`. A context after it is held for the call.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?) $(,)?) => {{
        let mut error = std::ptr::null_mut();
        let status = crate::sys::$function($($argument,)* &mut error);
        crate::Error::take(status, error)
    }};
    ($function:ident($($argument:expr),* $(,)?), $context:expr $(,)?) => {{
        let turn = $context.take_turn()?;
        let result = call!($function($($argument),*));
        turn.end();
        result
    }};
}

/// As `call!`, and gives the last argument, an output that starts as zeros.
macro_rules! fetch {
    ($function:ident($($argument:expr),* $(,)?) $(, $context:expr)? $(,)?) => {{
        let mut output = std::mem::zeroed();
        call!($function($($argument,)* &mut output) $(, $context)?).map(|()| output)
    }};
}

/// As `fetch!`, for an output that starts with `struct_size`.
macro_rules! describe {
    ($function:ident($($argument:expr),* $(,)?) $(, $context:expr)? $(,)?) => {{
        let mut output = crate::call::blank();
        call!($function($($argument,)* &mut output) $(, $context)?).map(|()| output)
    }};
}

/// Makes a `call!`, `fetch!` or the like on a part of a context, which is the first argument.
macro_rules! on {
    ($owner:expr, $how:ident!($function:ident($($argument:expr),* $(,)?)) $(,)?) => {
        $how!($function($owner.0.raw $(, $argument)*), $owner.0.context)
    };
}

/// Zeros, but for `struct_size`.
///
/// # Safety
/// `T` is a struct of `sys` that starts with that member.
pub unsafe fn blank<T>() -> T {
    let mut value: T = zeroed();
    (&mut value as *mut T).cast::<u32>().write(struct_size::<T>());
    value
}

pub fn struct_size<T>() -> u32 {
    size_of::<T>() as u32
}

pub fn c_string(text: impl AsRef<[u8]>) -> Result<CString> {
    CString::new(text.as_ref()).map_err(|_| {
        Error::invalid(format!("{:?} holds a zero byte", String::from_utf8_lossy(text.as_ref())))
    })
}

pub fn c_path(path: impl AsRef<Path>) -> Result<CString> {
    c_string(path.as_ref().as_os_str().as_bytes())
}

pub fn text_or_null(text: &Option<CString>) -> *const std::os::raw::c_char {
    text.as_ref().map_or(std::ptr::null(), |text| text.as_ptr())
}

pub fn int32(number: usize, what: &str) -> Result<i32> {
    i32::try_from(number).map_err(|_| Error::invalid(format!("{what} is {number}: too many")))
}

/// Makes room for results, without the abort that an absurd count would bring `vec!` to.
pub fn filled<T: Clone>(value: T, count: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(count).map_err(|_| {
        Error::new(ErrorKind::OutOfMemory, format!("there is no room for {count} results"))
    })?;
    items.resize(count, value);
    Ok(items)
}

/// Collects the items 0, 1, 2, ... of a list that ends with "not found".
pub fn until_not_found<T>(mut item: impl FnMut(i32) -> Result<T>) -> Result<Vec<T>> {
    let mut items = Vec::new();
    loop {
        match item(items.len() as i32) {
            Ok(next) => items.push(next),
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(items),
            Err(error) => return Err(error),
        }
    }
}
