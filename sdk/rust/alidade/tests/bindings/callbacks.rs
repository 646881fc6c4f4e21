use std::ops::ControlFlow::{Break, Continue};
use std::panic::{catch_unwind, AssertUnwindSafe};
use std::sync::mpsc::{channel, TryRecvError};

use alidade::{Graph, LogLevel, Result, Termination};

use crate::{assert_near, assert_refused, context, two_priors, DEFAULTS};

fn panic_of<T>(work: impl FnOnce() -> T) -> &'static str {
    *catch_unwind(AssertUnwindSafe(work)).err().unwrap().downcast().unwrap()
}

#[test]
fn progress_reads_the_state_and_cancels() -> Result<()> {
    let context = context()?;
    let (mut graph, set, _) = two_priors(&context)?;
    let mut state = [9.0; 2];
    let summary = graph.solve_with(DEFAULTS, |progress, solving| {
        assert_eq!((progress.iteration, progress.cost), (0, 2.5));
        solving.read_variables(set, &mut state).unwrap();
        Break(())
    })?;
    assert_eq!((summary.termination, state), (Termination::Cancelled, [0.0; 2]));
    Ok(())
}

#[test]
fn a_callback_cannot_use_its_context_but_may_drop_its_parts() -> Result<()> {
    let context = context()?;
    let (mut graph, ..) = two_priors(&context)?;
    let mut other = Some(two_priors(&context)?);
    graph.solve_with(DEFAULTS, |_, _| {
        assert_refused(Graph::new(&context), "callback");
        other = None;
        Continue(())
    })?;
    drop(graph);
    assert_eq!(context.info()?.bytes_in_use, 0);
    Ok(())
}

#[test]
fn a_panic_in_progress_reaches_the_caller_and_leaves_the_graph_usable() -> Result<()> {
    let context = context()?;
    let (mut graph, set, _) = two_priors(&context)?;
    assert_eq!(panic_of(|| graph.solve_with(DEFAULTS, |_, _| panic!("progress"))), "progress");
    graph.solve(DEFAULTS)?;
    assert_near(&graph.variables::<1>(set)?.concat(), &[1.0, 2.0]);
    Ok(())
}

#[test]
fn the_log_delivers_until_it_is_cleared_and_its_panic_reaches_the_caller() -> Result<()> {
    let context = context()?;
    context.set_log(LogLevel::Debug, |_, _| panic!("log"))?;
    assert_eq!(panic_of(|| two_priors(&context)?.0.solve(DEFAULTS)), "log");

    let (sender, lines) = channel();
    context.set_log(LogLevel::Debug, move |_, line| sender.send(line.to_owned()).unwrap())?;
    two_priors(&context)?.0.solve(DEFAULTS)?;
    context.clear_log()?;
    assert!(lines.try_iter().count() > 0);
    assert_eq!(lines.try_recv(), Err(TryRecvError::Disconnected));
    Ok(())
}
