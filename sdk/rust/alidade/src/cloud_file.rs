use std::path::Path;
use std::ptr::null;

use crate::call::{c_path, until_not_found};
use crate::from_c::{slice, FromC};
use crate::handle::Handle;
use crate::{sys, CloudView, Options, Result};

c_struct! {
    CloudFileInfo: alidade_cloud_file_info {
        las_point_format: Option<usize>,
        format: String,
        /// "ascii", "binary" or "compressed".
        encoding: String,
        /// For a message: what was not read, such as a mesh's faces.
        passed_over: String,
        width: usize,
        /// 1 if the cloud is not organised.
        height: usize,
        /// The sensor's pose in PCD's order: x, y, z, qw, qx, qy, qz.
        viewpoint: [f64; 7],
        las_scale: [f64; 3],
        las_offset: [f64; 3],
    }
}

/// A variable-length record of a LAS file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LasRecord<'a> {
    pub number: i32,
    pub user: String,
    pub description: String,
    pub data: &'a [u8],
}

/// The points of a PCD, PLY, LAS, KITTI or text file. A view cannot outlive them:
///
/// ```compile_fail,E0505
/// # fn stale(file: alidade::CloudFile) -> alidade::Result<()> {
/// let view = file.view()?;
/// drop(file);
/// println!("{view:?}");
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub struct CloudFile(Handle<sys::alidade_cloud_file>);

// It never changes.
unsafe impl Sync for CloudFile {}

impl CloudFile {
    /// `options` are those of the owner "cloud_read".
    pub fn read(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let (path, options) = (c_path(path)?, options.to_c()?);
        unsafe {
            let raw = fetch!(alidade_cloud_file_read(path.as_ptr(), options.raw))?;
            Ok(Self(Handle::new(raw, sys::alidade_cloud_file_release)))
        }
    }

    /// Writes a cloud in host memory, with what `like` said beside its points. `options` are those
    /// of the owner "cloud_write". The file appears whole or not at all.
    pub fn write(
        path: impl AsRef<Path>,
        cloud: &CloudView,
        like: Option<&Self>,
        options: &Options,
    ) -> Result<()> {
        let (path, cloud, options) = (c_path(path)?, cloud.to_c()?, options.to_c()?);
        let like = like.map_or(null(), |file| file.0.raw);
        unsafe { call!(alidade_cloud_file_write(path.as_ptr(), &cloud.raw, like, options.raw)) }
    }

    pub fn view(&self) -> Result<CloudView<'_>> {
        unsafe { Ok(CloudView::from_raw(&describe!(alidade_cloud_file_view(self.0.raw))?)) }
    }

    pub fn info(&self) -> Result<CloudFileInfo> {
        unsafe { copied!(alidade_cloud_file_describe(self.0.raw)) }
    }

    pub fn las_records(&self) -> Result<Vec<LasRecord<'_>>> {
        until_not_found(|index| unsafe {
            let raw = describe!(alidade_cloud_file_las_record(self.0.raw, index))?;
            Ok(LasRecord {
                number: raw.number,
                user: String::from_c(raw.user),
                description: String::from_c(raw.description),
                data: slice(raw.data.cast(), raw.size),
            })
        })
    }
}
