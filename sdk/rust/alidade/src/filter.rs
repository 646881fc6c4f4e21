use crate::call::c_string;
use crate::from_c::{slice, FromC};
use crate::handle::Part;
use crate::{sys, CloudView, Context, Device, Options, Result};

c_struct! {
    CloudInfo: alidade_cloud_info {
        device: Device,
        points_in: usize,
        /// The points that were dropped because x, y or z was not finite.
        not_finite: usize,
        /// Whether the points need not be in the input's order.
        reordered: bool,
    }
}

/// A filter's result, which keeps its memory when it is used again. A view ends with the next use:
///
/// ```compile_fail,E0502
/// # fn stale(cloud: &mut alidade::Cloud) -> alidade::Result<()> {
/// let earlier = cloud.view()?;
/// cloud.filter_in_place("finite", &Default::default())?;
/// println!("{earlier:?}");
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub struct Cloud<'c>(Part<'c, sys::alidade_cloud>);

impl<'c> Cloud<'c> {
    /// An empty cloud on the host.
    pub fn new(context: &'c Context) -> Result<Self> {
        Self::on_device(context, Device::Cpu)
    }

    /// With the kind of the context's device, the points stay there.
    pub fn on_device(context: &'c Context, device: Device) -> Result<Self> {
        unsafe {
            let raw = fetch!(alidade_cloud_create(context.as_raw(), device.into()), context)?;
            Ok(Self(Part::new(context, raw, sys::alidade_cloud_release)))
        }
    }

    /// Replaces the content by what a filter, such as "voxel-grid", makes of `input`.
    pub fn filter(&mut self, filter: &str, input: &CloudView, options: &Options) -> Result<()> {
        unsafe { self.run(filter, &input.to_c()?.raw, options) }
    }

    /// Filters the cloud's own points, so that filters chain.
    pub fn filter_in_place(&mut self, filter: &str, options: &Options) -> Result<()> {
        unsafe { self.run(filter, self.raw_info()?.view, options) }
    }

    /// A packed array for each field.
    pub fn view(&self) -> Result<CloudView<'_>> {
        unsafe { Ok(CloudView::from_raw(&*self.raw_info()?.view)) }
    }

    pub fn info(&self) -> Result<CloudInfo> {
        unsafe { Ok(CloudInfo::from_c(self.raw_info()?)) }
    }

    /// For each input point, the row that it went into, or -1. Empty unless an option asked for it.
    pub fn destinations(&self) -> Result<&[i32]> {
        let info = self.raw_info()?;
        Device::from(info.device).require_host("the cloud")?;
        Ok(unsafe { slice(info.destinations, info.points_in) })
    }

    /// Counts and pointers, also for a cloud on a device. They last until the next use.
    pub fn raw_info(&self) -> Result<sys::alidade_cloud_info> {
        unsafe { on!(self, describe!(alidade_cloud_describe())) }
    }

    unsafe fn run(
        &mut self,
        filter: &str,
        input: *const sys::alidade_cloud_view,
        options: &Options,
    ) -> Result<()> {
        let (filter, options) = (c_string(filter)?, options.to_c()?);
        call!(alidade_filter_cloud(filter.as_ptr(), input, options.raw, self.0.raw), self.0.context)
    }
}
