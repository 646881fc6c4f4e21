//! Descriptors for Rust's memory. Each stays within what it was made from.

use std::mem::size_of;

use crate::call::struct_size;
use crate::{sys, Element, Error, Result, Row};

const MAX_RANK: usize = sys::ALIDADE_MAX_RANK as usize;

/// Elements packed by rows. `shape` has at most MAX_RANK axes.
pub fn packed<T: Element>(first: *const T, shape: &[usize]) -> sys::alidade_array {
    let mut array = sys::alidade_array {
        struct_size: struct_size::<sys::alidade_array>(),
        type_: T::TYPE.into(),
        data: first as *mut _,
        device: sys::ALIDADE_CPU,
        device_index: 0,
        rank: shape.len() as i64,
        shape: [0; MAX_RANK],
        strides: [0; MAX_RANK],
    };
    let mut stride = size_of::<T>() as i64;
    for (axis, &extent) in shape.iter().enumerate().rev() {
        array.shape[axis] = extent as i64;
        array.strides[axis] = stride;
        stride = stride.saturating_mul(extent as i64);
    }
    array
}

pub fn rows<R: Row>(first: *const R, count: usize) -> sys::alidade_array {
    match R::COLUMNS {
        Some(columns) => packed(first.cast::<R::Element>(), &[count, columns]),
        None => packed(first.cast::<R::Element>(), &[count]),
    }
}

pub fn shaped<T: Element>(
    first: *const T,
    count: usize,
    shape: &[usize],
) -> Result<sys::alidade_array> {
    if shape.len() > MAX_RANK {
        return Err(Error::invalid(format!("the shape {shape:?} has more than {MAX_RANK} axes")));
    }
    let product = shape.iter().try_fold(1usize, |product, &extent| {
        product.checked_mul(extent).filter(|_| i64::try_from(extent).is_ok())
    });
    if product != Some(count) {
        return Err(Error::invalid(format!("{count} elements do not have the shape {shape:?}")));
    }
    Ok(packed(first, shape))
}

/// `member` is asked about every item, since an enum may keep a number in some and not in others.
pub fn members<S, R: Row>(items: &[S], member: impl Fn(&S) -> &R) -> Result<sys::alidade_array> {
    let offset_in =
        |item: &S| (member(item) as *const R as usize).wrapping_sub(item as *const S as usize);
    let offset = items.first().map_or(0, offset_in);
    let inside = offset.checked_add(size_of::<R>()).map_or(false, |end| end <= size_of::<S>());
    if !items.iter().all(|item| inside && offset_in(item) == offset) {
        return Err(Error::invalid("the member must lie at the same place inside every item"));
    }
    let mut array = rows(items.as_ptr().cast::<u8>().wrapping_add(offset).cast::<R>(), items.len());
    array.strides[0] = size_of::<S>() as i64;
    Ok(array)
}
