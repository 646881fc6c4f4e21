//! Alidade's C API and plugin tables under their C names. The headers in `abi/alidade` hold the
//! contract of each. The crate `alidade` is the safe interface.

#![allow(non_camel_case_types)]

// Written by "sdk/rust/dev generate".
mod generated;

pub use generated::*;
