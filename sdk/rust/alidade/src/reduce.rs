//! Reductions of arrays to numbers.

use crate::array::list;
use crate::call::{c_string, filled, int32, struct_size};
use crate::{sys, Array, Context, Device, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reduced {
    pub value: f64,
    /// Of the elements that went into it.
    pub count: usize,
    /// The result itself, where integers were summed.
    pub exact: Option<i128>,
}

impl From<sys::alidade_reduced> for Reduced {
    fn from(raw: sys::alidade_reduced) -> Self {
        let exact = (raw.exact != 0).then(|| (i128::from(raw.high) << 64) + i128::from(raw.low));
        Self { value: raw.value, count: raw.count as usize, exact }
    }
}

/// Leave what is not needed to `..Default::default()`.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReduceJob<'a> {
    /// "dot", "sum", "norm", "ncc" or a plugin's.
    pub reduction: &'a str,
    pub a: &'a [Array<'a>],
    /// For a reduction of two arrays: one for each of `a`, of its shape and type.
    pub b: &'a [Array<'a>],
    /// Empty, or one of `u8` for each of `a`, where 0 leaves an element out.
    pub masks: &'a [Array<'a>],
    /// An array has a result for each index of its first so many axes.
    pub kept_axes: usize,
}

impl ReduceJob<'_> {
    pub fn result_count(&self) -> usize {
        let results =
            |a: &Array| a.shape().into_iter().take(self.kept_axes).fold(1, usize::saturating_mul);
        self.a.iter().map(results).fold(0, usize::saturating_add)
    }
}

impl Context {
    pub fn dot<'a>(&self, a: impl Into<Array<'a>>, b: impl Into<Array<'a>>) -> Result<Reduced> {
        let (a, b) = (a.into(), b.into());
        unsafe { fetch!(alidade_dot(self.as_raw(), &a.0, &b.0), self).map(Reduced::from) }
    }

    /// Gives the results of the first array, then of the second, and so on.
    pub fn reduce(&self, job: &ReduceJob) -> Result<Vec<Reduced>> {
        unsafe {
            let mut results = filled(std::mem::zeroed(), job.result_count())?;
            self.reduce_into(job, Device::Cpu, results.as_mut_ptr())?;
            Ok(results.into_iter().map(Reduced::from).collect())
        }
    }

    /// Leaves the results on `device`. For CUDA the work is only queued on the context's stream.
    ///
    /// # Safety
    /// `results` must have room there for [`ReduceJob::result_count`]. It and the job's arrays on
    /// the device must last until the work is done.
    pub unsafe fn reduce_into(
        &self,
        job: &ReduceJob,
        device: Device,
        results: *mut sys::alidade_reduced,
    ) -> Result<()> {
        let reduction = c_string(job.reduction)?;
        let job = sys::alidade_reduce_job {
            struct_size: struct_size::<sys::alidade_reduce_job>(),
            count: int32(job.a.len(), "the array count")?,
            reduction: reduction.as_ptr(),
            a: job.a.as_ptr().cast(),
            b: list(job.b, job.a.len(), "b")?,
            masks: list(job.masks, job.a.len(), "masks")?,
            kept_axes: int32(job.kept_axes, "kept_axes")?,
            result_device: device.into(),
            results,
            result_count: job.result_count() as i64,
        };
        call!(alidade_reduce(self.as_raw(), &job), self)
    }
}
