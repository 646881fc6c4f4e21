//! A graph's variables. `which` is a column of variables' numbers, or `None` for all in order.

use crate::array::input;
use crate::call::{c_string, filled, struct_size};
use crate::{sys, Array, ArrayMut, FactorSet, Graph, Result};

/// The variable type whose values are plain vectors of any size.
pub const VECTOR: &str = "vector";

/// Sets are numbered from 0 in the order of adding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct VariableSet(pub i32);

c_struct! {
    VariableSetInfo: alidade_variable_set_info {
        size: usize,
        tangent_size: usize,
        /// The rows of the set's arrays: the most variables it has held at once.
        count: usize,
        variable_type = type_: String,
        removed_count: usize,
    }
}

impl Graph<'_> {
    /// Adds a set with a variable for each row, of [`VECTOR`] or a plugin's type such as "se3".
    pub fn add_variables<'a>(
        &mut self,
        variable_type: &str,
        values: impl Into<Array<'a>>,
    ) -> Result<VariableSet> {
        let (name, values) = (c_string(variable_type)?, values.into());
        unsafe { on!(self, fetch!(alidade_graph_add_variables(name.as_ptr(), &values.0))) }
            .map(VariableSet)
    }

    /// Adds variables to a set, and gives their numbers: the lowest that were not in use.
    pub fn append_variables<'a>(
        &mut self,
        set: VariableSet,
        values: impl Into<Array<'a>>,
    ) -> Result<Vec<i32>> {
        let values = values.into();
        let mut numbers = filled(0, values.0.shape[0] as usize)?;
        let room = ArrayMut::from(&mut numbers);
        unsafe { on!(self, call!(alidade_graph_append_variables(set.0, &values.0, &room.0)))? };
        Ok(numbers)
    }

    pub fn variable_set_info(&self, set: VariableSet) -> Result<VariableSetInfo> {
        unsafe { on!(self, copied!(alidade_graph_describe_variables(set.0))) }
    }

    /// Copies a set's state to `count` rows of `size`.
    pub fn read_variables<'a>(
        &self,
        set: VariableSet,
        values: impl Into<ArrayMut<'a>>,
    ) -> Result<()> {
        let values = values.into();
        unsafe { on!(self, call!(alidade_graph_read_variables(set.0, &values.0))) }
    }

    /// The state of a set whose size is `N`.
    pub fn variables<const N: usize>(&self, set: VariableSet) -> Result<Vec<[f64; N]>> {
        let mut values = filled([0.0; N], self.variable_set_info(set)?.count)?;
        self.read_variables(set, &mut values)?;
        Ok(values)
    }

    /// Replaces a set's state, and keeps the solver's plan.
    pub fn write_variables<'a>(
        &mut self,
        set: VariableSet,
        values: impl Into<Array<'a>>,
    ) -> Result<()> {
        let values = values.into();
        unsafe { on!(self, call!(alidade_graph_write_variables(set.0, &values.0))) }
    }

    /// Holds coordinates where `fixed` is not 0, and frees the others. It is of `u8`, with a row
    /// for each of `which` or one for all, and `tangent_size` columns or one.
    pub fn set_fixed<'a>(
        &mut self,
        set: VariableSet,
        which: Option<Array>,
        fixed: impl Into<Array<'a>>,
    ) -> Result<()> {
        let fixed = fixed.into();
        unsafe { on!(self, call!(alidade_graph_set_fixed(set.0, input(&which), &fixed.0))) }
    }

    /// Holds whole variables.
    pub fn fix(&mut self, set: VariableSet, which: &[i32]) -> Result<()> {
        self.set_fixed(set, Some(which.into()), &[1u8])
    }

    /// Each bound has `size` columns, and a row for each of `which` or one for all.
    pub fn set_bounds(
        &mut self,
        set: VariableSet,
        which: Option<Array>,
        lower: Option<Array>,
        upper: Option<Array>,
    ) -> Result<()> {
        let (which, lower, upper) = (input(&which), input(&lower), input(&upper));
        unsafe { on!(self, call!(alidade_graph_set_bounds(set.0, which, lower, upper))) }
    }

    /// Removes variables with every factor on them. The others keep their numbers.
    pub fn remove_variables(&mut self, set: VariableSet, which: Option<Array>) -> Result<()> {
        unsafe { on!(self, call!(alidade_graph_remove_variables(set.0, input(&which)))) }
    }

    /// Removes variables, and gives the prior that keeps what their factors knew, if anything.
    pub fn marginalise(
        &mut self,
        variables: &[(VariableSet, Option<Array>)],
    ) -> Result<Option<FactorSet>> {
        let list = |(set, which): &(VariableSet, _)| sys::alidade_variable_list {
            struct_size: struct_size::<sys::alidade_variable_list>(),
            set: set.0,
            which: input(which),
        };
        let lists: Vec<_> = variables.iter().map(list).collect();
        let count = lists.len() as i64;
        let prior = unsafe { on!(self, fetch!(alidade_graph_marginalise(lists.as_ptr(), count)))? };
        Ok((prior >= 0).then_some(FactorSet(prior)))
    }
}
