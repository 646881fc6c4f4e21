//! Ownership of the library's objects.

use crate::Context;

type Release<T> = unsafe extern "C" fn(*mut T);

/// An object that is tied to no context.
#[derive(Debug)]
pub struct Handle<T> {
    pub raw: *mut T,
    release: Release<T>,
}

// No such object cares which thread uses it, if it is one at a time.
unsafe impl<T> Send for Handle<T> {}

impl<T> Handle<T> {
    pub unsafe fn new(raw: *mut T, release: Release<T>) -> Self {
        Self { raw, release }
    }
}

impl<T> Drop for Handle<T> {
    fn drop(&mut self) {
        unsafe { (self.release)(self.raw) }
    }
}

/// An object that counts as part of a context. The reference keeps it on that context's thread.
#[derive(Debug)]
pub struct Part<'c, T: 'static> {
    pub raw: *mut T,
    pub context: &'c Context,
    release: Release<T>,
}

impl<'c, T> Part<'c, T> {
    pub unsafe fn new(context: &'c Context, raw: *mut T, release: Release<T>) -> Self {
        Self { raw, context, release }
    }
}

impl<T> Drop for Part<'_, T> {
    fn drop(&mut self) {
        self.context.release_when_idle(unsafe { Handle::new(self.raw, self.release) });
    }
}
