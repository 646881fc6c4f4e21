//! A graph's factors.

use std::ptr::null;

use crate::array::{input, output, NamedArrays};
use crate::call::{c_string, int32, struct_size};
use crate::{sys, Array, ArrayMut, Error, Graph, Result, VariableSet};

/// Sets are numbered from 0 in the order of adding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FactorSet(pub i32);

/// Factors of one type, for [`Graph::add_factors`].
#[derive(Clone, Debug)]
pub struct Factors<'a> {
    factor_type: &'a str,
    sets: &'a [VariableSet],
    variables: Array<'a>,
    constants: Vec<(&'a str, Array<'a>)>,
    residual_size: usize,
}

impl<'a> Factors<'a> {
    /// `variables` has a row for each factor, and a column of numbers in each of `sets`.
    pub fn new(
        factor_type: &'a str,
        sets: &'a [VariableSet],
        variables: impl Into<Array<'a>>,
    ) -> Self {
        let variables = variables.into();
        Self { factor_type, sets, variables, constants: Vec::new(), residual_size: 0 }
    }

    /// Fills a field of the type, with a row for each factor or one for all.
    #[must_use]
    pub fn constant(mut self, name: &'a str, values: impl Into<Array<'a>>) -> Self {
        self.constants.push((name, values.into()));
        self
    }

    /// For a type that leaves the size open.
    #[must_use]
    pub fn residual_size(self, residual_size: usize) -> Self {
        Self { residual_size, ..self }
    }
}

c_struct! {
    FactorSetInfo: alidade_factor_set_info {
        residual_size: usize,
        /// "prior" for one left by marginalising.
        factor_type = type_: String,
        /// As it was added.
        count: usize,
        removed_count: usize,
    }
}

c_struct! {
    /// The entry of a set's Jacobians that agrees least with differences.
    DerivativeReport: alidade_derivative_report {
        /// `None` for an empty set.
        factor: Option<usize>,
        slot: usize,
        row: usize,
        column: usize,
        given: f64,
        numeric: f64,
        /// Right Jacobians give less than 1e-6.
        error: f64,
    }
}

impl Graph<'_> {
    /// Adds a set, with the identity as its information, no loss and level 0.
    pub fn add_factors(&mut self, factors: &Factors) -> Result<FactorSet> {
        let (columns, sets) = (factors.variables.columns(), factors.sets.len());
        if columns != sets {
            return Err(Error::invalid(format!(
                "variables has {columns} columns and needs a set for each, but sets has {sets}"
            )));
        }
        let name = c_string(factors.factor_type)?;
        let constants = NamedArrays::new(&factors.constants)?;
        let batch = sys::alidade_factor_batch {
            struct_size: struct_size::<sys::alidade_factor_batch>(),
            residual_size: int32(factors.residual_size, "residual_size")?,
            type_: name.as_ptr(),
            variables: &factors.variables.0,
            sets: factors.sets.as_ptr().cast(),
            constants: constants.raw.as_ptr(),
            constant_count: constants.raw.len() as i64,
        };
        unsafe { on!(self, fetch!(alidade_graph_add_factors(&batch))).map(FactorSet) }
    }

    pub fn factor_set_info(&self, set: FactorSet) -> Result<FactorSetInfo> {
        unsafe { on!(self, copied!(alidade_graph_describe_factors(set.0))) }
    }

    /// Replaces the named fields.
    pub fn write_constants(&mut self, set: FactorSet, constants: &[(&str, Array)]) -> Result<()> {
        let constants = NamedArrays::new(constants)?;
        let (first, count) = (constants.raw.as_ptr(), constants.raw.len() as i64);
        unsafe { on!(self, call!(alidade_graph_write_constants(set.0, first, count))) }
    }

    /// A row for each factor or one for all: a matrix, its upper triangle, its diagonal or one
    /// number. `None` is the identity. Gives the number of rows with a negative eigenvalue.
    pub fn set_information(&mut self, set: FactorSet, information: Option<Array>) -> Result<usize> {
        unsafe { on!(self, fetch!(alidade_graph_set_information(set.0, input(&information)))) }
            .map(|indefinite| indefinite as usize)
    }

    /// `loss` is a plugin's, such as "huber".
    pub fn set_loss(&mut self, set: FactorSet, loss: &str, parameters: &[f64]) -> Result<()> {
        let (loss, first, count) = (c_string(loss)?, parameters.as_ptr(), parameters.len() as i64);
        unsafe { on!(self, call!(alidade_graph_set_loss(set.0, loss.as_ptr(), first, count))) }
    }

    pub fn clear_loss(&mut self, set: FactorSet) -> Result<()> {
        unsafe { on!(self, call!(alidade_graph_set_loss(set.0, null(), null(), 0))) }
    }

    /// An `i32` for each factor or one for all. A solve at level L uses the levels 0 to L.
    pub fn set_levels<'a>(&mut self, set: FactorSet, levels: impl Into<Array<'a>>) -> Result<()> {
        let levels = levels.into();
        unsafe { on!(self, call!(alidade_graph_set_levels(set.0, &levels.0))) }
    }

    /// Evaluates a set at the graph's state. A factor that was removed or has no value gives NaN.
    pub fn read_residuals(
        &self,
        set: FactorSet,
        residuals: Option<ArrayMut>,
        chi2: Option<ArrayMut>,
    ) -> Result<()> {
        let (residuals, chi2) = (output(&residuals), output(&chi2));
        unsafe { on!(self, call!(alidade_graph_read_residuals(set.0, residuals, chi2))) }
    }

    /// Removes the factors whose numbers are in `which`, or all. The others keep their numbers.
    pub fn remove_factors(&mut self, set: FactorSet, which: Option<Array>) -> Result<()> {
        unsafe { on!(self, call!(alidade_graph_remove_factors(set.0, input(&which)))) }
    }

    /// Checks every factor of a set at the graph's state.
    pub fn check_derivatives(&mut self, set: FactorSet) -> Result<DerivativeReport> {
        unsafe { on!(self, copied!(alidade_graph_check_derivatives(set.0))) }
    }
}
