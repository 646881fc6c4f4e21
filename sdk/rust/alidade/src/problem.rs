use std::path::Path;
use std::ptr::null;

use crate::call::c_path;
use crate::from_c::{slice, FromC};
use crate::handle::Handle;
use crate::{sys, Array, Context, FactorSet, Graph, Options, Result, VariableSet};

c_struct! {
    ProblemInfo: alidade_problem_info {
        /// "bal", "bundler", "colmap" or "g2o".
        format: String,
        /// What else a user should know, a sentence on each line.
        notes: String,
        variable_set_count: usize,
        factor_set_count: usize,
        /// Poses that the reader fixed, one for each unconnected part.
        anchor_count: usize,
        /// Variables with no value in the file, which were given a start.
        guessed_count: usize,
        /// Observations that are switched off, as their camera cannot see.
        unused_count: usize,
        /// Information matrices that were projected; 0 until a graph is made.
        indefinite_count: usize,
        variable_count: usize,
        factor_count: usize,
    }
}

/// What a variable set of a problem's graph stands for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProblemVariables<'a> {
    /// "camera", "image", "point", or a g2o tag.
    pub name: String,
    pub variable_type: String,
    /// Each variable's id in the file, or its place there if it has none.
    pub ids: &'a [u64],
}

/// What a factor set of a problem's graph stands for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProblemFactors<'a> {
    /// "observation", or a g2o tag.
    pub name: String,
    pub factor_type: String,
    pub sets: &'a [VariableSet],
    /// Of `i32`: a row for each factor, in the file's order.
    pub variables: Array<'a>,
    /// Each factor's line in a g2o file; else empty.
    pub lines: &'a [i64],
}

/// A BAL, Bundler or g2o file, or a COLMAP folder, held in host memory.
#[derive(Debug)]
pub struct Problem(Handle<sys::alidade_problem>);

impl Problem {
    /// `context` supplies the plugins that declare g2o's tags; without one they come from the
    /// default search path. `options` are those of the owner "problem".
    pub fn read(
        path: impl AsRef<Path>,
        context: Option<&Context>,
        options: &Options,
    ) -> Result<Self> {
        let (path, options) = (c_path(path)?, options.to_c()?);
        let (_turn, context) = Context::take_optional_turn(context)?;
        unsafe {
            let raw = fetch!(alidade_problem_read(path.as_ptr(), context, options.raw))?;
            Ok(Self(Handle::new(raw, sys::alidade_problem_release)))
        }
    }

    pub fn info(&self) -> Result<ProblemInfo> {
        unsafe { copied!(alidade_problem_describe(self.0.raw)) }
    }

    pub fn variables(&self, set: VariableSet) -> Result<ProblemVariables<'_>> {
        unsafe {
            let raw = describe!(alidade_problem_describe_variables(self.0.raw, set.0))?;
            Ok(ProblemVariables {
                name: String::from_c(raw.name),
                variable_type: String::from_c(raw.type_),
                ids: slice(raw.ids, raw.count.into()),
            })
        }
    }

    pub fn factors(&self, set: FactorSet) -> Result<ProblemFactors<'_>> {
        unsafe {
            let raw = describe!(alidade_problem_describe_factors(self.0.raw, set.0))?;
            let variables = Array::from_raw(*raw.variables);
            Ok(ProblemFactors {
                name: String::from_c(raw.name),
                factor_type: String::from_c(raw.type_),
                sets: slice(raw.sets.cast(), variables.columns() as i64),
                variables,
                lines: slice(raw.lines, raw.count.into()),
            })
        }
    }

    /// Makes a graph at the problem's state.
    pub fn make_graph<'c>(&mut self, context: &'c Context) -> Result<Graph<'c>> {
        unsafe {
            let raw = fetch!(alidade_problem_make_graph(self.0.raw, context.as_raw()), context)?;
            Ok(Graph::own(context, raw))
        }
    }

    /// Takes the state of the graph that was last made from this problem.
    pub fn update(&mut self, graph: &Graph) -> Result<()> {
        unsafe { call!(alidade_problem_update(self.0.raw, graph.0.raw), graph.0.context) }
    }

    /// Writes the format that was read. The file or folder appears whole or not at all.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        unsafe { call!(alidade_problem_write(self.0.raw, c_path(path)?.as_ptr())) }
    }

    /// Fails where [`write`](Self::write) is bound to, so that no solve is lost to a wrong name.
    pub fn check_output(&self, path: impl AsRef<Path>) -> Result<()> {
        unsafe { call!(alidade_problem_check_output(self.0.raw, c_path(path)?.as_ptr())) }
    }

    /// The same for one file, such as a plot.
    pub fn check_output_file(path: impl AsRef<Path>) -> Result<()> {
        unsafe { call!(alidade_problem_check_output(null(), c_path(path)?.as_ptr())) }
    }

    /// Draws an SVG file. `costs` has one for the start and one for each step taken, or none.
    pub fn plot(&self, graph: &Graph, costs: &[f64], path: impl AsRef<Path>) -> Result<()> {
        let (path, first, count) = (c_path(path)?, costs.as_ptr(), costs.len() as i64);
        let (raw, context) = (graph.0.raw, graph.0.context);
        unsafe {
            call!(alidade_problem_plot(self.0.raw, raw, first, count, path.as_ptr()), context)
        }
    }
}
