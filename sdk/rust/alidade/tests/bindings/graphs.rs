use std::fs;

use alidade::{BlockRequest, ErrorKind, FactorSet, Factors, Problem, Result, VariableSet};

use crate::{assert_near, assert_refused, context, empty_folder, two_priors, DEFAULTS};

#[test]
fn a_solve_keeps_fixed_variables_and_bounds() -> Result<()> {
    let context = context()?;
    let (mut graph, set, _) = two_priors(&context)?;
    graph.fix(set, &[0])?;
    graph.set_bounds(set, None, None, Some((&[1.5]).into()))?;
    let summary = graph.solve(DEFAULTS)?;
    assert_near(&[summary.initial_cost, summary.final_cost], &[2.5, 0.625]);
    assert_near(&graph.variables::<1>(set)?.concat(), &[0.0, 1.5]);
    Ok(())
}

#[test]
fn the_cost_follows_constants_information_losses_and_levels() -> Result<()> {
    let context = context()?;
    let (mut graph, _, priors) = two_priors(&context)?;
    graph.write_constants(priors, &[("measurement", (&[1.0, 3.0]).into())])?;
    assert_eq!(graph.set_information(priors, Some((&[4.0]).into()))?, 0);
    let (mut residuals, mut chi2) = ([0.0; 2], [0.0; 2]);
    graph.read_residuals(priors, Some((&mut residuals).into()), Some((&mut chi2).into()))?;
    assert_eq!((residuals, chi2), ([-1.0, -3.0], [4.0, 36.0]));
    graph.set_levels(priors, &[-1, 0])?;
    graph.set_loss(priors, "huber", &[1.0])?;
    assert_near(&[graph.cost(DEFAULTS)?], &[5.5]);
    graph.clear_loss(priors)?;
    assert_eq!(graph.cost(DEFAULTS)?, 18.0);
    graph.remove_factors(priors, Some((&[1]).into()))?;
    assert_eq!(graph.factor_set_info(priors)?.removed_count, 1);
    Ok(())
}

#[test]
fn the_linear_model_is_that_of_the_priors() -> Result<()> {
    let context = context()?;
    let (mut graph, set, priors) = two_priors(&context)?;
    graph.set_information(priors, Some((&[2.0, 4.0]).into()))?;
    assert_eq!(graph.linearize(DEFAULTS)?.columns, 2);
    let [mut gradient, mut rows, mut columns, mut hessian, mut covariance] = [[0.0; 2]; 5];
    graph.gradient(Some((&mut gradient).into()), None)?;
    graph.multiply(&[5.0, 6.0], &mut rows)?;
    graph.multiply_transposed(&rows, &mut columns)?;
    graph.hessian_blocks(&mut [BlockRequest::diagonal(set, &mut hessian)])?;
    graph.covariance(&mut [BlockRequest::diagonal(set, &mut covariance)], DEFAULTS)?;
    assert_near(&[gradient, columns].concat(), &[-2.0, -8.0, 10.0, 24.0]);
    assert_near(&[hessian, covariance].concat(), &[2.0, 4.0, 0.5, 0.25]);
    graph.back_up()?;
    graph.apply_step(&[1.0, 2.0])?;
    assert_eq!(graph.cost(DEFAULTS)?, 0.0);
    graph.restore()?;
    assert_eq!(graph.cost(DEFAULTS)?, 9.0);
    Ok(())
}

#[test]
fn a_window_marginalises_and_reuses_numbers() -> Result<()> {
    let context = context()?;
    let (mut graph, set, _) = two_priors(&context)?;
    let sets = [set, set];
    let link = Factors::new("vector.difference", &sets, &[[0, 1]]).constant("measurement", &[1.0]);
    graph.add_factors(&link.residual_size(1))?;
    let prior = graph.marginalise(&[(set, Some((&[0]).into()))])?.unwrap();
    assert_eq!(graph.factor_set_info(prior)?.factor_type, "prior");
    assert_eq!(graph.append_variables(set, &[7.0, 8.0])?, [0, 2]);
    assert_eq!(graph.marginalise(&[(set, Some((&[2]).into()))])?, None);
    graph.remove_variables(set, None)?;
    assert_eq!(graph.variable_set_info(set)?.removed_count, 3);
    Ok(())
}

#[test]
fn a_batch_reports_each_problem() -> Result<()> {
    let context = context()?;
    let (mut graph, set, _) = two_priors(&context)?;
    graph.write_variables(set, &[0.0, 5.0])?;
    let outcomes = graph.solve_batch(2, &[(set, None)], DEFAULTS)?;
    let costs: Vec<_> = outcomes.iter().flat_map(|o| [o.initial_cost, o.final_cost]).collect();
    assert_near(&costs, &[0.5, 0.0, 4.5, 0.0]);
    Ok(())
}

#[test]
fn wrong_sizes_and_names_are_errors() -> Result<()> {
    let context = context()?;
    let (mut graph, set, _) = two_priors(&context)?;
    assert_refused(graph.add_factors(&Factors::new("se2.between", &[set], &[[0, 1]])), "sets");
    assert_refused(graph.read_variables(set, &mut [0.0]), "values");
    assert_eq!(graph.add_variables("se9", &[0.0]).unwrap_err().kind(), ErrorKind::NotFound);
    Ok(())
}

#[test]
fn a_problem_file_is_read_solved_and_written() -> Result<()> {
    let (context, folder) = (context()?, empty_folder("problem"));
    let path = folder.join("two.g2o");
    let text = "VERTEX_SE2 4 0 0 0\nVERTEX_SE2 7 3 0 0\nEDGE_SE2 4 7 1 0 0 1 0 0 1 0 1\n";
    fs::write(&path, text).unwrap();
    let mut problem = Problem::read(&path, Some(&context), DEFAULTS)?;
    assert_eq!(problem.info()?.format, "g2o");
    assert_eq!(problem.variables(VariableSet(0))?.ids, [4, 7]);
    let edges = problem.factors(FactorSet(0))?;
    assert_eq!((edges.sets, edges.lines), (&[VariableSet(0); 2][..], &[3][..]));
    assert!(problem.check_output(folder.join("no/such.g2o")).is_err());

    let mut graph = problem.make_graph(&context)?;
    graph.solve(DEFAULTS)?;
    problem.plot(&graph, &[], folder.join("plot.svg"))?;
    assert!(folder.join("plot.svg").exists());
    problem.update(&graph)?;
    problem.write(&path)?;
    let again = Problem::read(&path, None, DEFAULTS)?.make_graph(&context)?;
    assert_near(&again.variables::<3>(VariableSet(0))?[1], &[1.0, 0.0, 0.0]);
    Ok(())
}
