use std::fmt;

use crate::from_c::FromC;
use crate::sys;

pub type Result<T> = std::result::Result<T, Error>;

c_enum! {
    ErrorKind: i32 {
        InvalidArgument = ALIDADE_INVALID_ARGUMENT,
        /// No such file, plugin, type or option.
        NotFound = ALIDADE_NOT_FOUND,
        /// A file's content is damaged or ambiguous.
        BadFile = ALIDADE_BAD_FILE,
        Io = ALIDADE_IO_ERROR,
        Plugin = ALIDADE_PLUGIN_ERROR,
        Device = ALIDADE_DEVICE_ERROR,
        /// On the host or the device. The context still works.
        OutOfMemory = ALIDADE_OUT_OF_MEMORY,
        /// A factor cannot be evaluated at the starting state.
        NotFinite = ALIDADE_NOT_FINITE,
        Internal = ALIDADE_INTERNAL_ERROR,
    }
}

/// A failed call. It displays as what was wrong, and the cure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl Error {
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub fn message(&self) -> &str {
        &self.message
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }

    /// The outcome of a call, whose error object this releases.
    pub(crate) unsafe fn take(status: i32, error: *mut sys::alidade_error) -> Result<()> {
        if status == sys::ALIDADE_OK {
            return Ok(());
        }
        let message = String::from_c(sys::alidade_error_message(error));
        sys::alidade_error_release(error);
        Err(Self::new(status.into(), message))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
