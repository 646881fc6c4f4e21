use crate::array::list;
use crate::call::int32;
use crate::handle::Part;
use crate::{sys, Array, Context, Options, Result};

c_struct! {
    CollectionInfo: alidade_collection_info {
        set_count: usize,
        device_bytes: usize,
        /// Of the sets that found no room on the device, and are streamed to it.
        host_bytes: usize,
    }
}

/// Sets of descriptors, one for each image, that are uploaded once and matched many times.
#[derive(Debug)]
pub struct Collection<'c>(pub(crate) Part<'c, sys::alidade_collection>);

impl<'c> Collection<'c> {
    /// `options` are those of the owner "collection".
    pub fn new(context: &'c Context, options: &Options) -> Result<Self> {
        let options = options.to_c()?;
        unsafe {
            let raw = fetch!(alidade_collection_create(context.as_raw(), options.raw), context)?;
            Ok(Self(Part::new(context, raw, sys::alidade_collection_release)))
        }
    }

    /// Copies sets to the numbers from `first` on, which is at most the present number of sets.
    /// `keypoints` is empty, or has an array for each set.
    pub fn put(&mut self, first: usize, descriptors: &[Array], keypoints: &[Array]) -> Result<()> {
        let (first, count) = (int32(first, "first")?, int32(descriptors.len(), "the set count")?);
        let keypoints = list(keypoints, descriptors.len(), "keypoints")?;
        let descriptors = descriptors.as_ptr().cast();
        unsafe { on!(self, call!(alidade_collection_put(first, count, descriptors, keypoints))) }
    }

    pub fn info(&self) -> Result<CollectionInfo> {
        unsafe { on!(self, copied!(alidade_collection_describe())) }
    }
}
