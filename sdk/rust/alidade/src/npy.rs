use std::path::Path;

use crate::call::c_path;
use crate::handle::Handle;
use crate::{sys, Array, ElementType, Result};

/// The array of a NumPy `.npy` file. What it lends ends when it is converted:
///
/// ```compile_fail,E0502
/// # fn stale(npy: &mut alidade::Npy) -> alidade::Result<()> {
/// let earlier = npy.array()?;
/// npy.convert(alidade::ElementType::Float32)?;
/// println!("{earlier:?}");
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub struct Npy(Handle<sys::alidade_npy>);

impl Npy {
    /// Bool becomes `u8`. Nothing is ever unpickled.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        unsafe {
            let raw = fetch!(alidade_npy_read(c_path(path)?.as_ptr()))?;
            Ok(Self(Handle::new(raw, sys::alidade_npy_release)))
        }
    }

    /// Packed by rows or by columns, as the file was.
    pub fn array(&self) -> Result<Array<'_>> {
        unsafe { Ok(Array::from_raw(describe!(alidade_npy_describe(self.0.raw))?)) }
    }

    /// Changes the elements to `f32`, `f64` or `u8`. A value that does not fit changes nothing.
    pub fn convert(&mut self, element_type: ElementType) -> Result<()> {
        unsafe { call!(alidade_npy_convert(self.0.raw, element_type.into())) }
    }
}
