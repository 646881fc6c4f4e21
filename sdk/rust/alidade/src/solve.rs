use std::ffi::c_void;
use std::ops::ControlFlow;
use std::panic::{catch_unwind, resume_unwind, AssertUnwindSafe};
use std::ptr::null_mut;

use crate::from_c::FromC;
use crate::log::Panic;
use crate::{sys, ArrayMut, Graph, Options, Result, VariableSet};

c_enum! {
    Termination: u32 {
        Converged = ALIDADE_CONVERGED,
        IterationLimit = ALIDADE_ITERATION_LIMIT,
        TimeLimit = ALIDADE_TIME_LIMIT,
        Cancelled = ALIDADE_CANCELLED,
        /// No step lowers the cost, though the derivatives say that one should.
        Stalled = ALIDADE_STALLED,
        /// In a batch: the cost is not finite at the start.
        NoValue = ALIDADE_NO_VALUE,
    }
}

c_struct! {
    Progress: alidade_progress {
        /// 0 reports the stored state, and once more if an initialiser then replaces that.
        iteration: usize,
        accepted: bool,
        linear_iterations: usize,
        cost: f64,
        damping: f64,
        /// The cost's fall over the fall that was predicted.
        quality: f64,
        seconds: f64,
    }
}

c_struct! {
    Summary: alidade_summary {
        termination: Termination,
        termination_name: String,
        /// A sentence on which test ended the solve.
        reason: String,
        linear_solver: String,
        jacobian_precision: String,
        initialiser: String,
        initial_cost: f64,
        final_cost: f64,
        iterations: usize,
        accepted_iterations: usize,
        linear_iterations: usize,
        /// The unknowns left after elimination.
        reduced_size: usize,
        plan_seconds: f64,
        solve_seconds: f64,
    }
}

/// What a progress callback may do with the graph. It cannot leave the callback:
///
/// ```compile_fail,E0521
/// # fn solve(graph: &mut alidade::Graph) {
/// let mut kept = None;
/// graph.solve_with(&Default::default(), |_, solving| {
///     kept = Some(solving);
///     std::ops::ControlFlow::Continue(())
/// });
/// # }
/// ```
#[derive(Debug)]
pub struct Solving(*mut sys::alidade_graph);

impl Solving {
    /// As [`Graph::read_variables`].
    pub fn read_variables<'a>(
        &self,
        set: VariableSet,
        values: impl Into<ArrayMut<'a>>,
    ) -> Result<()> {
        unsafe { call!(alidade_graph_read_variables(self.0, set.0, &values.into().0)) }
    }
}

struct Observer<'a> {
    callback: &'a mut dyn FnMut(&Progress, &Solving) -> ControlFlow<()>,
    graph: Solving,
    panic: Option<Panic>,
}

unsafe extern "C" fn report(observer: *mut c_void, progress: *const sys::alidade_progress) -> i32 {
    let Observer { callback, graph, panic } = &mut *observer.cast::<Observer>();
    let progress = Progress::from_c(*progress);
    match catch_unwind(AssertUnwindSafe(|| callback(&progress, graph))) {
        Ok(flow) => flow.is_break().into(),
        Err(payload) => {
            *panic = Some(payload);
            1
        }
    }
}

impl Graph<'_> {
    /// Solves from the present state. A limit is no error, so look at the summary's termination.
    pub fn solve(&mut self, options: &Options) -> Result<Summary> {
        unsafe { on!(self, copied!(alidade_solve(options.to_c()?.raw, None, null_mut()))) }
    }

    /// Calls `progress` after each iteration, and `Break` cancels the solve. So does a panic,
    /// which goes on from this call. Either way the graph holds the best state found.
    pub fn solve_with(
        &mut self,
        options: &Options,
        mut progress: impl FnMut(&Progress, &Solving) -> ControlFlow<()>,
    ) -> Result<Summary> {
        let mut observer =
            Observer { callback: &mut progress, graph: Solving(self.0.raw), panic: None };
        let user = (&mut observer as *mut Observer).cast();
        let summary =
            unsafe { on!(self, copied!(alidade_solve(options.to_c()?.raw, Some(report), user))) };
        observer.panic.map_or(summary, |payload| resume_unwind(payload))
    }
}
