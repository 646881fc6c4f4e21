//! The types that arrays hold.

use std::fmt;

use crate::from_c::FromC;
use crate::sys;

c_enum! {
    ElementType: u32 {
        Int8 = ALIDADE_INT8,
        Int16 = ALIDADE_INT16,
        Int32 = ALIDADE_INT32,
        Int64 = ALIDADE_INT64,
        Uint8 = ALIDADE_UINT8,
        Uint16 = ALIDADE_UINT16,
        Uint32 = ALIDADE_UINT32,
        Uint64 = ALIDADE_UINT64,
        Float16 = ALIDADE_FLOAT16,
        BFloat16 = ALIDADE_BFLOAT16,
        Float32 = ALIDADE_FLOAT32,
        Float64 = ALIDADE_FLOAT64,
    }
}

impl ElementType {
    /// The bytes of one element.
    pub fn size(self) -> usize {
        unsafe { sys::alidade_element_size(self.into()) as usize }
    }
}

impl fmt::Display for ElementType {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&unsafe { String::from_c(sys::alidade_element_name((*self).into())) })
    }
}

/// The bits of an IEEE half.
#[derive(Clone, Copy, Debug, Default)]
#[repr(transparent)]
pub struct Float16(pub u16);

/// The upper half of a float's bits.
#[derive(Clone, Copy, Debug, Default)]
#[repr(transparent)]
pub struct BFloat16(pub u16);

// Arrays rely on what these traits say of memory, so no other crate may implement them.
mod private {
    pub trait Sealed {}
}

/// A number that an array can hold.
pub trait Element: Copy + private::Sealed {
    const TYPE: ElementType;
}

/// What a slice is made of: elements for an array of rank 1, or `[element; N]` for a matrix.
pub trait Row: Copy + private::Sealed {
    type Element: Element;
    const COLUMNS: Option<usize>;
}

impl<T: Element, const N: usize> private::Sealed for [T; N] {}

impl<T: Element, const N: usize> Row for [T; N] {
    type Element = T;
    const COLUMNS: Option<usize> = Some(N);
}

macro_rules! elements {
    ($($type:ty: $name:ident),*) => {$(
        impl private::Sealed for $type {}

        impl Element for $type {
            const TYPE: ElementType = ElementType::$name;
        }

        impl Row for $type {
            type Element = Self;
            const COLUMNS: Option<usize> = None;
        }
    )*};
}

elements!(i8: Int8, i16: Int16, i32: Int32, i64: Int64);
elements!(u8: Uint8, u16: Uint16, u32: Uint32, u64: Uint64);
elements!(Float16: Float16, BFloat16: BFloat16, f32: Float32, f64: Float64);
