//! Turning what the C API hands out into Rust's own values.

use std::ffi::CStr;
use std::os::raw::c_char;

pub trait FromC<C> {
    /// # Safety
    /// The pointers in `value` are valid, as the library handed them out.
    unsafe fn from_c(value: C) -> Self;
}

macro_rules! plain_conversions {
    ($($from:ty => $to:ty: $convert:expr;)*) => {$(
        impl FromC<$from> for $to {
            unsafe fn from_c(value: $from) -> Self {
                $convert(value)
            }
        }
    )*};
}

plain_conversions! {
    f64 => f64: |value| value;
    i32 => i32: |value| value;
    i32 => usize: |count| count as usize;
    i64 => usize: |count| count as usize;
    i32 => bool: |flag| flag != 0;
    i64 => bool: |flag| flag != 0;
    i32 => Option<usize>: |count| usize::try_from(count).ok();
    *const c_char => String: |text| CStr::from_ptr(text).to_string_lossy().into_owned();
}

impl<const N: usize> FromC<[f64; N]> for [f64; N] {
    unsafe fn from_c(value: [f64; N]) -> Self {
        value
    }
}

impl FromC<*const c_char> for Option<String> {
    unsafe fn from_c(text: *const c_char) -> Self {
        (!text.is_null()).then(|| String::from_c(text))
    }
}

/// Unlike `from_raw_parts`, this takes NULL, for no items.
pub unsafe fn slice<'a, T>(first: *const T, count: i64) -> &'a [T] {
    if first.is_null() {
        return &[];
    }
    std::slice::from_raw_parts(first, count as usize)
}

/// Converts an array of structs whose stride is their `struct_size`, as another release set it.
pub unsafe fn structs<C: Copy, T: FromC<C>>(first: *const C, count: i64) -> Vec<T> {
    let nth = |i| first.cast::<u8>().add(i * *first.cast::<u32>() as usize).cast::<C>();
    (0..count as usize).map(|i| T::from_c(*nth(i))).collect()
}

/// Declares an enum for constants of `sys`.
macro_rules! c_enum {
    ($(#[$doc:meta])* $name:ident: $raw:ty {
        $($(#[$variant_doc:meta])* $variant:ident = $constant:ident,)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
            /// A value from a later release of the library.
            Other($raw),
        }

        impl From<$raw> for $name {
            fn from(raw: $raw) -> Self {
                match raw {
                    $(crate::sys::$constant => Self::$variant,)*
                    other => Self::Other(other),
                }
            }
        }

        impl From<$name> for $raw {
            fn from(value: $name) -> Self {
                match value {
                    $($name::$variant => crate::sys::$constant,)*
                    $name::Other(raw) => raw,
                }
            }
        }

        impl crate::from_c::FromC<$raw> for $name {
            unsafe fn from_c(raw: $raw) -> Self {
                raw.into()
            }
        }
    };
}

/// Declares an owned copy of a struct of `sys`. A field's C name follows `=` where it differs.
macro_rules! c_struct {
    (@member $raw:ident, $field:ident) => { $raw.$field };
    (@member $raw:ident, $field:ident, $member:ident) => { $raw.$member };
    ($(#[$doc:meta])* $name:ident: $raw:ident {
        $($(#[$field_doc:meta])* $field:ident $(= $member:ident)?: $type:ty,)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $type,)*
        }

        impl crate::from_c::FromC<crate::sys::$raw> for $name {
            unsafe fn from_c(raw: crate::sys::$raw) -> Self {
                Self {
                    $($field: crate::from_c::FromC::from_c(
                        c_struct!(@member raw, $field $(, $member)?)
                    ),)*
                }
            }
        }
    };
}

/// As `describe!`, and gives the struct's owned copy.
macro_rules! copied {
    ($($call:tt)*) => {
        describe!($($call)*).map(|raw| crate::from_c::FromC::from_c(raw))
    };
}
