//! Borrowed views of bulk data.

use std::ffi::{c_void, CString};
use std::marker::PhantomData;
use std::ptr::null;

use crate::call::{c_string, struct_size};
use crate::from_c::slice;
use crate::{layout, sys, Device, Element, ElementType, Error, Result, Row};

/// An array that is read. A reference to a slice, an array or a `Vec` turns into one: of numbers
/// with rank 1, which serves as a column, and of `[number; N]` as a matrix.
///
/// It cannot outlive its memory:
///
/// ```compile_fail,E0505
/// let values = vec![1.0, 2.0];
/// let array = alidade::Array::from(&values);
/// drop(values);
/// array.shape();
/// ```
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Array<'a>(pub(crate) sys::alidade_array, PhantomData<&'a [u8]>);

/// An array that a call writes. Mutable references turn into one, as for [`Array`].
///
/// Nothing else sees its memory meanwhile:
///
/// ```compile_fail,E0502
/// let mut values = vec![1.0, 2.0];
/// let output = alidade::ArrayMut::from(&mut values);
/// let input = alidade::Array::from(&values);
/// drop((input, output));
/// ```
#[derive(Debug)]
#[repr(transparent)]
pub struct ArrayMut<'a>(pub(crate) sys::alidade_array, PhantomData<&'a mut [u8]>);

impl<'a> Array<'a> {
    /// Elements that are packed by rows, in a shape of up to four axes.
    pub fn shaped<T: Element>(elements: &'a [T], shape: &[usize]) -> Result<Self> {
        Ok(Self(layout::shaped(elements.as_ptr(), elements.len(), shape)?, PhantomData))
    }

    /// One member of each struct, without a copy: `Array::members(&points, |point| &point.x)`.
    pub fn members<S: Copy, R: Row>(items: &'a [S], member: impl Fn(&S) -> &R) -> Result<Self> {
        Ok(Self(layout::members(items, member)?, PhantomData))
    }

    /// An array of rank 0, which in a list of masks stands for none.
    pub fn no_mask() -> Self {
        Self(layout::packed(&1u8, &[]), PhantomData)
    }

    /// Any array, with any strides, on the host or a device.
    ///
    /// # Safety
    /// `raw` must be a valid descriptor, of memory that stays there unchanged for `'a`.
    pub unsafe fn from_raw(raw: sys::alidade_array) -> Self {
        Self(raw, PhantomData)
    }

    /// Describes a `DLTensor`.
    ///
    /// # Safety
    /// `tensor` must point to one, whose memory stays there unchanged for `'a`.
    pub unsafe fn from_dlpack(tensor: *const c_void) -> Result<Self> {
        Ok(Self::from_raw(describe!(alidade_array_from_dlpack(tensor))?))
    }

    /// Fills a `DLTensor`, whose shape and strides then point into `extents`.
    ///
    /// # Safety
    /// `tensor` must point to room for one.
    pub unsafe fn to_dlpack(
        self,
        tensor: *mut c_void,
        extents: &mut [i64; 2 * sys::ALIDADE_MAX_RANK as usize],
    ) -> Result<()> {
        call!(alidade_array_to_dlpack(&self.0, tensor, extents.as_mut_ptr()))
    }

    pub fn as_raw(&self) -> &sys::alidade_array {
        &self.0
    }

    pub fn element_type(&self) -> ElementType {
        self.0.type_.into()
    }

    pub fn device(&self) -> Device {
        self.0.device.into()
    }

    pub fn shape(&self) -> Vec<usize> {
        self.0.shape[..self.0.rank as usize].iter().map(|&extent| extent as usize).collect()
    }

    /// The elements of an array on the host that is packed by rows.
    pub fn as_slice<T: Element>(&self) -> Result<&'a [T]> {
        let count = self.count_on_host::<T>()?;
        if count == 0 {
            return Ok(&[]);
        }
        let packed = layout::packed(self.0.data.cast::<T>(), &self.shape());
        if (0..self.0.rank as usize)
            .any(|axis| self.0.shape[axis] > 1 && self.0.strides[axis] != packed.strides[axis])
        {
            return Err(Error::invalid("the array is not packed by rows: copy it with to_vec"));
        }
        Ok(unsafe { slice(self.0.data.cast(), count) })
    }

    /// Copies the elements of an array on the host, by rows.
    pub fn to_vec<T: Element>(self) -> Result<Vec<T>> {
        let element = |mut index: i64| {
            let mut offset = 0;
            for axis in (0..self.0.rank as usize).rev() {
                offset += index % self.0.shape[axis] * self.0.strides[axis];
                index /= self.0.shape[axis];
            }
            unsafe { self.0.data.cast::<u8>().offset(offset as isize).cast::<T>().read() }
        };
        Ok((0..self.count_on_host::<T>()?).map(element).collect())
    }

    /// Of a matrix, where rank 1 is one column.
    pub(crate) fn columns(&self) -> usize {
        self.shape().get(1).copied().unwrap_or(1)
    }

    fn count_on_host<T: Element>(&self) -> Result<i64> {
        self.device().require_host("the array")?;
        if self.element_type() != T::TYPE {
            let held = self.element_type();
            return Err(Error::invalid(format!("the array holds {held}, not {}", T::TYPE)));
        }
        Ok(self.0.shape[..self.0.rank as usize].iter().fold(1, |n, &m| i64::saturating_mul(n, m)))
    }
}

impl<'a> ArrayMut<'a> {
    /// Elements that are packed by rows, in a shape of up to four axes.
    pub fn shaped<T: Element>(elements: &'a mut [T], shape: &[usize]) -> Result<Self> {
        Ok(Self(layout::shaped(elements.as_mut_ptr(), elements.len(), shape)?, PhantomData))
    }

    /// Any array, with any strides, on the host or a device.
    ///
    /// # Safety
    /// `raw` must be a valid descriptor, of memory that nothing else uses for `'a`.
    pub unsafe fn from_raw(raw: sys::alidade_array) -> Self {
        Self(raw, PhantomData)
    }
}

macro_rules! arrays_from {
    ($([$($generics:tt)*] $rows:ty),*) => {$(
        impl<'a, R: Row, $($generics)*> From<&'a $rows> for Array<'a> {
            fn from(rows: &'a $rows) -> Self {
                Self(layout::rows(rows.as_ptr(), rows.len()), PhantomData)
            }
        }

        impl<'a, R: Row, $($generics)*> From<&'a mut $rows> for ArrayMut<'a> {
            fn from(rows: &'a mut $rows) -> Self {
                Self(layout::rows(rows.as_mut_ptr(), rows.len()), PhantomData)
            }
        }
    )*};
}

arrays_from!([] [R], [] Vec<R>, [const N: usize] [R; N]);

pub(crate) fn input(array: &Option<Array>) -> *const sys::alidade_array {
    array.as_ref().map_or(null(), |array| &array.0)
}

pub(crate) fn output(array: &Option<ArrayMut>) -> *const sys::alidade_array {
    array.as_ref().map_or(null(), |array| &array.0)
}

/// A list that C reads `count` arrays from, or NULL if it is empty.
pub(crate) fn list(
    arrays: &[Array],
    count: usize,
    what: &str,
) -> Result<*const sys::alidade_array> {
    match arrays.len() {
        0 => Ok(null()),
        given if given == count => Ok(arrays.as_ptr().cast()),
        given => Err(Error::invalid(format!("{what} has {given} arrays, and needs {count}"))),
    }
}

/// Names and arrays as C takes them.
pub(crate) struct NamedArrays<'a> {
    pub raw: Vec<sys::alidade_named_array>,
    _names: Vec<CString>,
    _arrays: PhantomData<&'a Array<'a>>,
}

impl<'a> NamedArrays<'a> {
    pub fn new(fields: &'a [(impl AsRef<str>, Array<'a>)]) -> Result<Self> {
        let names: Vec<_> =
            fields.iter().map(|(name, _)| c_string(name.as_ref())).collect::<Result<_>>()?;
        let named = |(name, (_, values)): (&CString, &(_, Array))| sys::alidade_named_array {
            struct_size: struct_size::<sys::alidade_named_array>(),
            name: name.as_ptr(),
            values: &values.0,
        };
        let raw = names.iter().zip(fields).map(named).collect();
        Ok(Self { raw, _names: names, _arrays: PhantomData })
    }
}
