use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::{fmt, panic};

use crate::from_c::FromC;
use crate::handle::Handle;
use crate::log::LogSink;
use crate::{sys, Error, Options, Result};

c_enum! {
    /// Where memory lives and work runs.
    Device: u32 {
        Cpu = ALIDADE_CPU,
        Cuda = ALIDADE_CUDA,
    }
}

impl Device {
    pub(crate) fn require_host(self, what: &str) -> Result<()> {
        if self != Self::Cpu {
            return Err(Error::invalid(format!("{what} must be on the host to be read from Rust")));
        }
        Ok(())
    }
}

c_struct! {
    /// Bytes are those of the pool on the context's device.
    ContextInfo: alidade_context_info {
        device_kind: Device,
        device_index: i32,
        threads: usize,
        /// "cpu" or "cuda:N".
        device: String,
        device_model: String,
        /// Why the device "auto" could not use CUDA; else empty.
        cuda_failure: String,
        bytes_in_use: usize,
        bytes_reserved: usize,
        peak_bytes_reserved: usize,
        /// How often the pool has had to grow.
        allocations: usize,
    }
}

/// The library's release, as "major.minor.patch".
pub fn version() -> String {
    unsafe { String::from_c(sys::alidade_version()) }
}

/// Starts the driver. Where there is no device, the error says why.
pub fn count_cuda_devices() -> Result<usize> {
    unsafe { fetch!(alidade_count_cuda_devices()).map(|count| count as usize) }
}

/// One device with its threads, its pool of memory and its plugins. It may move to another thread:
///
/// ```
/// let context = alidade::Context::new(&Default::default()).unwrap();
/// std::thread::scope(|scope| drop(scope.spawn(move || context.trim())));
/// ```
///
/// But two threads cannot share it:
///
/// ```compile_fail,E0277
/// let context = alidade::Context::new(&Default::default()).unwrap();
/// std::thread::scope(|scope| drop(scope.spawn(|| context.trim())));
/// ```
pub struct Context {
    // First, so that the library stops logging before the sink is dropped.
    handle: Handle<sys::alidade_context>,
    pub(crate) log: RefCell<Option<std::sync::Arc<LogSink>>>,
    in_call: Cell<bool>,
    dropped_in_call: RefCell<Vec<Box<dyn Send>>>,
}

impl Context {
    /// `options` are those of the owner "context". A request for CUDA never falls back.
    pub fn new(options: &Options) -> Result<Self> {
        let handle = unsafe {
            let raw = fetch!(alidade_context_create(options.to_c()?.raw))?;
            Handle::new(raw, sys::alidade_context_release)
        };
        let (log, in_call, dropped_in_call) = Default::default();
        Ok(Self { handle, log, in_call, dropped_in_call })
    }

    pub fn info(&self) -> Result<ContextInfo> {
        unsafe { copied!(alidade_context_describe(self.as_raw()), self) }
    }

    /// Gives the pool's unused memory back to the system.
    pub fn trim(&self) -> Result<()> {
        unsafe { call!(alidade_context_trim(self.as_raw()), self) }
    }

    /// Puts all later work on a `cudaStream_t`, or on the context's own for null.
    ///
    /// # Safety
    /// The stream must stay valid until it is replaced or the context is dropped.
    pub unsafe fn set_stream(&self, stream: *mut c_void) -> Result<()> {
        call!(alidade_context_set_stream(self.as_raw(), stream), self)
    }

    /// The handle, for calls through [`sys`]. The context still owns it.
    pub fn as_raw(&self) -> *mut sys::alidade_context {
        self.handle.raw
    }

    /// Calls on a context must not overlap, which only a callback could make them do.
    pub(crate) fn take_turn(&self) -> Result<Turn<'_>> {
        if self.in_call.replace(true) {
            return Err(Error::invalid("a callback cannot use the context that called it"));
        }
        Ok(Turn(self))
    }

    /// For a call whose context may be NULL. A panic of the log goes on from the next call.
    pub(crate) fn take_optional_turn(
        context: Option<&Self>,
    ) -> Result<(Option<Turn<'_>>, *mut sys::alidade_context)> {
        let raw = context.map_or(std::ptr::null_mut(), Self::as_raw);
        Ok((context.map(Self::take_turn).transpose()?, raw))
    }

    pub(crate) fn release_when_idle<T: 'static>(&self, handle: Handle<T>) {
        match self.take_turn() {
            Ok(_turn) => drop(handle),
            Err(_) => self.dropped_in_call.borrow_mut().push(Box::new(handle)),
        }
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Context").field(&self.as_raw()).finish()
    }
}

/// The right to make one call on a context.
pub(crate) struct Turn<'c>(&'c Context);

impl Turn<'_> {
    /// Lets a panic of the log's callback go on, now that no C frames are in its way.
    pub fn end(self) {
        let caught = self.0.log.borrow().as_ref().and_then(|sink| sink.take_panic());
        if let Some(payload) = caught {
            panic::resume_unwind(payload);
        }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        drop(self.0.dropped_in_call.take());
        self.0.in_call.set(false);
    }
}
