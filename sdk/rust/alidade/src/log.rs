use std::any::Any;
use std::ffi::{c_void, CStr};
use std::os::raw::c_char;
use std::panic::{catch_unwind, resume_unwind, AssertUnwindSafe};
use std::ptr::null_mut;
use std::sync::{Arc, Mutex};

use crate::{sys, Context, Result};

c_enum! {
    LogLevel: u32 {
        Debug = ALIDADE_LOG_DEBUG,
        Info = ALIDADE_LOG_INFO,
        Warning = ALIDADE_LOG_WARNING,
    }
}

pub(crate) type Panic = Box<dyn Any + Send>;
type Callback = Box<dyn FnMut(LogLevel, &str) + Send>;

pub(crate) struct LogSink(Mutex<(Callback, Option<Panic>)>);

impl LogSink {
    pub fn take_panic(&self) -> Option<Panic> {
        self.0.lock().ok()?.1.take()
    }
}

unsafe extern "C" fn deliver(sink: *mut c_void, level: u32, message: *const c_char) {
    if let Ok(mut state) = (*sink.cast::<LogSink>()).0.lock() {
        let (callback, panic) = &mut *state;
        if panic.is_none() {
            let message = CStr::from_ptr(message).to_string_lossy();
            *panic = catch_unwind(AssertUnwindSafe(|| callback(level.into(), &message))).err();
        }
    }
}

impl Context {
    /// Sends messages of `least` and above to `log`, from any of the context's threads. If it
    /// panics, the call that logged runs to its end, and the panic goes on from there.
    pub fn set_log(
        &self,
        least: LogLevel,
        log: impl FnMut(LogLevel, &str) + Send + 'static,
    ) -> Result<()> {
        self.replace_log(least, Some(Arc::new(LogSink(Mutex::new((Box::new(log), None))))))
    }

    /// Sends messages nowhere, as at first.
    pub fn clear_log(&self) -> Result<()> {
        self.replace_log(LogLevel::Warning, None)
    }

    /// Nothing may unwind between the library taking the sink and the context keeping it.
    fn replace_log(&self, least: LogLevel, sink: Option<Arc<LogSink>>) -> Result<()> {
        let (function, user): (sys::alidade_log_fn, _) = match &sink {
            Some(sink) => (Some(deliver), Arc::as_ptr(sink) as *mut c_void),
            None => (None, null_mut()),
        };
        let _turn = self.take_turn()?;
        unsafe { call!(alidade_context_set_log(self.as_raw(), least.into(), function, user))? };
        if let Some(payload) = self.log.replace(sink).and_then(|earlier| earlier.take_panic()) {
            resume_unwind(payload);
        }
        Ok(())
    }
}
