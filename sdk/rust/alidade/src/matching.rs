//! Exact matching of descriptors, in any number of pairs of sets at once.

use std::ptr::null;

use crate::array::{input, list};
use crate::call::{int32, struct_size};
use crate::from_c::slice;
use crate::handle::Part;
use crate::{sys, Array, Collection, Context, Device, Error, Options, Result};

/// What to match. Leave what is not needed to `..Default::default()`.
#[derive(Clone, Copy, Debug, Default)]
pub struct MatchJob<'a> {
    /// The job's sets are those of the collection, and then `descriptors`.
    pub collection: Option<&'a Collection<'a>>,
    /// A matrix for each set, with a descriptor in each row.
    pub descriptors: &'a [Array<'a>],
    /// For guides: a row (x, y) for each descriptor, in an array for each of `descriptors`.
    pub keypoints: &'a [Array<'a>],
    /// A row (query set, train set) for each pair.
    pub pairs: Option<Array<'a>>,
    /// Without `pairs`, each set is the query set against so many of those after it; 0 is all.
    pub overlap: usize,
    /// For each pair, `u8` by query and train row, where 0 forbids the match.
    pub masks: &'a [Array<'a>],
    /// For the guides "epipolar" and "homography": 9 numbers for each pair, or for all.
    pub geometry: Option<Array<'a>>,
}

/// Rows count from 0 in their sets.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)] // As alidade_match, which never grows.
pub struct Match {
    pub query: u32,
    pub train: u32,
    pub distance: f32,
}

/// A result, which keeps its memory when it is used again. What it lends ends with the next use:
///
/// ```compile_fail,E0502
/// # fn stale(matches: &mut alidade::Matches) -> alidade::Result<()> {
/// let earlier = matches.as_slice()?;
/// matches.find(&Default::default(), &Default::default())?;
/// println!("{earlier:?}");
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub struct Matches<'c>(Part<'c, sys::alidade_matches>);

impl<'c> Matches<'c> {
    /// An empty result on the host.
    pub fn new(context: &'c Context) -> Result<Self> {
        Self::on_device(context, Device::Cpu)
    }

    /// With the kind of the context's device, the matches stay there.
    pub fn on_device(context: &'c Context, device: Device) -> Result<Self> {
        unsafe {
            let raw = fetch!(alidade_matches_create(context.as_raw(), device.into()), context)?;
            Ok(Self(Part::new(context, raw, sys::alidade_matches_release)))
        }
    }

    /// Replaces the content. `options` are those of the owner "match".
    pub fn find(&mut self, job: &MatchJob, options: &Options) -> Result<()> {
        let context = self.0.context;
        if job.collection.map_or(false, |sets| !std::ptr::eq(sets.0.context, context)) {
            return Err(Error::invalid("the collection and the matches are of different contexts"));
        }
        let job = sys::alidade_match_job {
            struct_size: struct_size::<sys::alidade_match_job>(),
            overlap: int32(job.overlap, "overlap")?,
            collection: job.collection.map_or(null(), |collection| collection.0.raw),
            set_count: int32(job.descriptors.len(), "the set count")?,
            mask_count: int32(job.masks.len(), "the mask count")?,
            descriptors: job.descriptors.as_ptr().cast(),
            keypoints: list(job.keypoints, job.descriptors.len(), "keypoints")?,
            pairs: input(&job.pairs),
            masks: list(job.masks, job.masks.len(), "masks")?,
            geometry: input(&job.geometry),
        };
        unsafe { call!(alidade_match_descriptors(&job, options.to_c()?.raw, self.0.raw), context) }
    }

    /// All matches, in order of pair, query, distance and train row. They must be on the host.
    pub fn as_slice(&self) -> Result<&[Match]> {
        let info = self.raw_info()?;
        Device::from(info.device).require_host("the matches")?;
        Ok(unsafe { slice(info.matches.cast(), info.count) })
    }

    /// Each pair's query set and train set, with its matches. They must be on the host.
    pub fn by_pair(&self) -> Result<impl Iterator<Item = ([i32; 2], &[Match])>> {
        let (info, matches) = (self.raw_info()?, self.as_slice()?);
        let pairs = unsafe { slice(info.pairs.cast::<[i32; 2]>(), info.pair_count) };
        let offsets = unsafe { slice(info.offsets, info.pair_count + 1) };
        let ranges = offsets.windows(2).map(|ends| ends[0] as usize..ends[1] as usize);
        Ok(pairs.iter().copied().zip(ranges.map(move |range| &matches[range])))
    }

    /// Counts and pointers, also for matches on a device. They last until the next use.
    pub fn raw_info(&self) -> Result<sys::alidade_matches_info> {
        unsafe { on!(self, describe!(alidade_matches_describe())) }
    }
}
