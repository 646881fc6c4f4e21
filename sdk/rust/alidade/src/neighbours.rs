use std::ptr::null;

use crate::array::output;
use crate::call::int32;
use crate::handle::Part;
use crate::{sys, ArrayMut, CloudView, Context, Result};

/// Where a search writes, with a row for each query. Leave what is not needed to `Default`.
#[derive(Debug, Default)]
pub struct Neighbours<'a> {
    /// k columns of `i32`, nearest first, filled up with -1.
    pub rows: Option<ArrayMut<'a>>,
    /// k columns of reals, filled up with infinity.
    pub distances: Option<ArrayMut<'a>>,
    /// A column of `i32`.
    pub counts: Option<ArrayMut<'a>>,
}

/// Exact neighbour search, in its own copy of a cloud's positions.
#[derive(Debug)]
pub struct PointIndex<'c>(Part<'c, sys::alidade_index>);

impl<'c> PointIndex<'c> {
    pub fn new(context: &'c Context, points: &CloudView) -> Result<Self> {
        unsafe {
            let raw = fetch!(alidade_index_create(context.as_raw(), &points.to_c()?.raw), context)?;
            Ok(Self(Part::new(context, raw, sys::alidade_index_release)))
        }
    }

    /// Finds each query's `k` nearest within `max_distance`, which may be infinite. Without
    /// `queries` they are the points themselves. A `k` of 0 only counts, without limit.
    pub fn search(
        &self,
        queries: Option<&CloudView>,
        k: usize,
        max_distance: f64,
        found: Neighbours,
    ) -> Result<()> {
        let (queries, k) = (queries.map(CloudView::to_c).transpose()?, int32(k, "k")?);
        let queries = queries.as_ref().map_or(null(), |view| &view.raw);
        let [rows, distances, counts] = [&found.rows, &found.distances, &found.counts].map(output);
        unsafe {
            on!(
                self,
                call!(alidade_index_search(queries, k, max_distance, rows, distances, counts))
            )
        }
    }
}
