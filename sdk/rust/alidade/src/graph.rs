use crate::handle::Part;
use crate::{sys, Context, Result};

/// Sets of variables and of factors, held on a context's device. Arrays are copied by the call
/// that takes them, and a call that fails leaves the graph unchanged.
///
/// It cannot outlive its context:
///
/// ```compile_fail,E0505
/// let context = alidade::Context::new(&Default::default()).unwrap();
/// let mut graph = alidade::Graph::new(&context).unwrap();
/// drop(context);
/// graph.back_up().unwrap();
/// ```
#[derive(Debug)]
pub struct Graph<'c>(pub(crate) Part<'c, sys::alidade_graph>);

impl<'c> Graph<'c> {
    pub fn new(context: &'c Context) -> Result<Self> {
        unsafe { Ok(Self::own(context, fetch!(alidade_graph_create(context.as_raw()), context)?)) }
    }

    pub(crate) unsafe fn own(context: &'c Context, raw: *mut sys::alidade_graph) -> Self {
        Self(Part::new(context, raw, sys::alidade_graph_release))
    }
}
