//! Many small independent problems, held in one graph and solved in one call.

use crate::array::input;
use crate::call::{filled, int32, struct_size};
use crate::{sys, Array, ArrayMut, Graph, Options, Result, Termination, VariableSet};

/// How one problem of a batch ended.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BatchOutcome {
    pub initial_cost: f64,
    pub final_cost: f64,
    pub iterations: usize,
    pub termination: Termination,
}

impl Graph<'_> {
    /// Each of `sets` comes with a column of its variables' problems, or `None` if variable i is in
    /// problem i. Variables of other sets are constants. `options` are those of the owner "batch".
    pub fn solve_batch(
        &mut self,
        problem_count: usize,
        sets: &[(VariableSet, Option<Array>)],
        options: &Options,
    ) -> Result<Vec<BatchOutcome>> {
        let shared_out = |(set, problems): &(VariableSet, _)| sys::alidade_batch_set {
            struct_size: struct_size::<sys::alidade_batch_set>(),
            set: set.0,
            problems: input(problems),
        };
        let sets: Vec<_> = sets.iter().map(shared_out).collect();
        let count = int32(problem_count, "problem_count")?;
        let (mut before, mut after) = (filled(0.0, problem_count)?, filled(0.0, problem_count)?);
        let (mut steps, mut ends) = (filled(0i32, problem_count)?, filled(0i32, problem_count)?);
        let columns: [ArrayMut; 4] =
            [(&mut before).into(), (&mut after).into(), (&mut steps).into(), (&mut ends).into()];
        let batch = sys::alidade_batch {
            struct_size: struct_size::<sys::alidade_batch>(),
            problem_count: count,
            sets: sets.as_ptr(),
            set_count: sets.len() as i64,
            initial_costs: &columns[0].0,
            final_costs: &columns[1].0,
            iterations: &columns[2].0,
            terminations: &columns[3].0,
        };
        unsafe { on!(self, call!(alidade_solve_batch(options.to_c()?.raw, &batch)))? };
        let outcome = |i: usize| BatchOutcome {
            initial_cost: before[i],
            final_cost: after[i],
            iterations: steps[i] as usize,
            termination: (ends[i] as u32).into(),
        };
        Ok((0..problem_count).map(outcome).collect())
    }
}
