use std::ptr::null;

use crate::handle::Part;
use crate::{sys, ArrayMut, CloudView, Context, Options, Result};

c_enum! {
    Ending: u32 {
        Aligned = ALIDADE_ALIGNED,
        /// After `max_iterations`.
        StillMoving = ALIDADE_STILL_MOVING,
        /// Too little of the source lies on the target.
        NoOverlap = ALIDADE_NO_OVERLAP,
        /// What does leaves a motion free, as one plane or a corridor does.
        Degenerate = ALIDADE_DEGENERATE,
    }
}

c_struct! {
    /// All of it describes `transform`, whatever the ending. Points are counted after thinning.
    #[must_use = "an alignment may have failed: look at its ending"]
    Alignment: alidade_alignment {
        ending: Ending,
        ending_name: String,
        /// A sentence on the ending, with the cure.
        reason: String,
        /// target_from_source, by rows.
        transform: [f64; 16],
        /// The same as a value of the variable type "se3".
        pose: [f64; 7],
        /// As a factor "se3.between" from the target to the source takes it.
        information: [f64; 36],
        points: usize,
        inliers: usize,
        rmse: f64,
        overlap: f64,
        /// How firmly the freest motion is held: from 0, not at all, to 1/3.
        constraint: f64,
        leaf: f64,
        max_distance: f64,
        iterations: usize,
    }
}

/// Lays any number of source clouds on one target, by iterative closest points.
#[derive(Debug)]
pub struct Registration<'c>(Part<'c, sys::alidade_registration>);

impl<'c> Registration<'c> {
    /// `options` are those of the owner "registration".
    pub fn new(context: &'c Context, options: &Options) -> Result<Self> {
        let options = options.to_c()?;
        unsafe {
            let raw = fetch!(alidade_registration_create(context.as_raw(), options.raw), context)?;
            Ok(Self(Part::new(context, raw, sys::alidade_registration_release)))
        }
    }

    /// Replaces the target by a copy of `cloud`.
    pub fn set_target(&mut self, cloud: &CloudView) -> Result<()> {
        unsafe { on!(self, call!(alidade_registration_set_target(&cloud.to_c()?.raw))) }
    }

    /// `guess` is like [`Alignment::transform`].
    pub fn register(&mut self, source: &CloudView, guess: Option<&[f64; 16]>) -> Result<Alignment> {
        let guess = guess.map_or(null(), |guess| guess.as_ptr());
        unsafe { on!(self, copied!(alidade_register(&source.to_c()?.raw, guess))) }
    }

    /// Writes six reals for each of the last inliers: the source's point, then the target's.
    pub fn read_inliers<'a>(&self, pairs: impl Into<ArrayMut<'a>>) -> Result<()> {
        let pairs = pairs.into();
        unsafe { on!(self, call!(alidade_registration_read_inliers(&pairs.0))) }
    }
}
