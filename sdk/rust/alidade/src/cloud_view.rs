use crate::array::NamedArrays;
use crate::call::{int32, struct_size};
use crate::from_c::{structs, FromC};
use crate::{layout, sys, Array, Element, Error, ErrorKind, Result};

/// A point cloud, as named fields with a row for each point. It borrows their memory.
#[derive(Clone, Debug, Default)]
pub struct CloudView<'a> {
    fields: Vec<(String, Array<'a>)>,
}

impl<'a> CloudView<'a> {
    pub fn new() -> Self {
        Self::default()
    }

    /// The fields "x", "y" and "z".
    pub fn from_points<T: Element>(points: &'a [[T; 3]]) -> Self {
        let field = |(axis, name): (usize, &str)| {
            let first = points.as_ptr().cast::<T>().wrapping_add(axis);
            let mut column = layout::packed(first, &[points.len(), 3]);
            column.rank = 1;
            (name.into(), unsafe { Array::from_raw(column) })
        };
        Self { fields: ["x", "y", "z"].into_iter().enumerate().map(field).collect() }
    }

    /// Adds a field, or replaces the one of that name.
    #[must_use]
    pub fn with(mut self, name: &str, values: impl Into<Array<'a>>) -> Self {
        self.fields.retain(|(earlier, _)| earlier != name);
        self.fields.push((name.into(), values.into()));
        self
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.fields.first().map_or(0, |(_, values)| values.0.shape[0] as usize)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn fields(&self) -> &[(String, Array<'a>)] {
        &self.fields
    }

    pub fn field(&self, name: &str) -> Result<Array<'a>> {
        let found = self.fields.iter().find(|(candidate, _)| candidate == name);
        found.map(|(_, values)| *values).ok_or_else(|| {
            Error::new(ErrorKind::NotFound, format!("the cloud has no field '{name}'"))
        })
    }

    /// Copies the positions, which must be on the host and of the type `T`.
    pub fn points<T: Element>(&self) -> Result<Vec<[T; 3]>> {
        let axis = |name| self.field(name)?.to_vec::<T>();
        let (x, y, z) = (axis("x")?, axis("y")?, axis("z")?);
        Ok(x.into_iter().zip(y).zip(z).map(|((x, y), z)| [x, y, z]).collect())
    }

    pub(crate) unsafe fn from_raw(view: &sys::alidade_cloud_view) -> Self {
        Self { fields: structs(view.fields, view.field_count.into()) }
    }

    pub(crate) fn to_c(&self) -> Result<RawView<'_>> {
        let fields = NamedArrays::new(&self.fields)?;
        let raw = sys::alidade_cloud_view {
            struct_size: struct_size::<sys::alidade_cloud_view>(),
            field_count: int32(self.fields.len(), "the field count")?,
            point_count: self.len() as i64,
            fields: fields.raw.as_ptr(),
        };
        Ok(RawView { raw, _fields: fields })
    }
}

pub(crate) struct RawView<'a> {
    pub raw: sys::alidade_cloud_view,
    _fields: NamedArrays<'a>,
}

impl FromC<sys::alidade_named_array> for (String, Array<'_>) {
    unsafe fn from_c(field: sys::alidade_named_array) -> Self {
        (String::from_c(field.name), Array::from_raw(*field.values))
    }
}
