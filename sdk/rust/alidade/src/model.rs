//! A graph's linear model, for those who write their own optimiser. `model.h` defines its terms.

use crate::array::output;
use crate::{Array, ArrayMut, Graph, Options, Result};

c_struct! {
    ModelInfo: alidade_model_info {
        rows: usize,
        columns: usize,
        cost: f64,
    }
}

impl Graph<'_> {
    /// NaN if a factor in use has no value. `options` are those of the owner "model".
    pub fn cost(&self, options: &Options) -> Result<f64> {
        unsafe { on!(self, fetch!(alidade_graph_cost(options.to_c()?.raw))) }
    }

    /// Makes the model at the graph's state. It lasts while only the state changes.
    pub fn linearize(&mut self, options: &Options) -> Result<ModelInfo> {
        unsafe { on!(self, copied!(alidade_graph_linearize(options.to_c()?.raw))) }
    }

    /// Writes J'Pr and the diagonal of J'PJ.
    pub fn gradient(
        &mut self,
        gradient: Option<ArrayMut>,
        hessian_diagonal: Option<ArrayMut>,
    ) -> Result<()> {
        let (gradient, diagonal) = (output(&gradient), output(&hessian_diagonal));
        unsafe { on!(self, call!(alidade_graph_gradient(gradient, diagonal))) }
    }

    /// rows = J columns
    pub fn multiply<'a>(
        &mut self,
        columns: impl Into<Array<'a>>,
        rows: impl Into<ArrayMut<'a>>,
    ) -> Result<()> {
        let (columns, rows) = (columns.into(), rows.into());
        unsafe { on!(self, call!(alidade_graph_multiply(&columns.0, &rows.0))) }
    }

    /// columns = J'P rows
    pub fn multiply_transposed<'a>(
        &mut self,
        rows: impl Into<Array<'a>>,
        columns: impl Into<ArrayMut<'a>>,
    ) -> Result<()> {
        let (rows, columns) = (rows.into(), columns.into());
        unsafe { on!(self, call!(alidade_graph_multiply_transposed(&rows.0, &columns.0))) }
    }

    /// Moves the state along its manifolds. Fixed coordinates stay, and bounds hold.
    pub fn apply_step<'a>(&mut self, step: impl Into<Array<'a>>) -> Result<()> {
        let step = step.into();
        unsafe { on!(self, call!(alidade_graph_apply_step(&step.0))) }
    }

    /// Keeps one copy of the state on the device, until variables are added or removed.
    pub fn back_up(&mut self) -> Result<()> {
        unsafe { on!(self, call!(alidade_graph_back_up())) }
    }

    /// Returns to that copy.
    pub fn restore(&mut self) -> Result<()> {
        unsafe { on!(self, call!(alidade_graph_restore())) }
    }
}
