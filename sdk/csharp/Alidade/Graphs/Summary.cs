namespace Alidade;

/// <summary>How a solve ended. A limit is no failure, so look at Termination.</summary>
public sealed record Summary(
    Termination Termination, string Reason, string LinearSolver, string JacobianPrecision, string Initialiser,
    double InitialCost, double FinalCost, int Iterations, int AcceptedIterations, long LinearIterations,
    long ReducedSize, TimeSpan PlanTime, TimeSpan SolveTime)
{
    internal static unsafe Summary From(alidade_summary summary) => new(
        summary.termination, ReadText(summary.reason), ReadText(summary.linear_solver),
        ReadText(summary.jacobian_precision), ReadText(summary.initialiser), summary.initial_cost, summary.final_cost,
        summary.iterations, summary.accepted_iterations, summary.linear_iterations, summary.reduced_size,
        TimeSpan.FromSeconds(summary.plan_seconds), TimeSpan.FromSeconds(summary.solve_seconds));
}

/// <summary>Iteration 0 is the stored state. Quality is the cost's fall over the fall that was predicted.</summary>
public readonly record struct SolveProgress(
    int Iteration, bool Accepted, int LinearIterations, double Cost, double Damping, double Quality, TimeSpan Elapsed)
{
    internal static SolveProgress From(alidade_progress now) => new(
        now.iteration, now.accepted != 0, now.linear_iterations, now.cost, now.damping, now.quality,
        TimeSpan.FromSeconds(now.seconds));
}

/// <summary>
/// A set that a batch shares out, with each variable's problem. By default variable i is in problem i.
/// </summary>
public readonly record struct BatchSet(VariableSet Set, ArrayMemory? Problems = null);

public readonly record struct BatchResult(
    Termination Termination, double InitialCost, double FinalCost, int Iterations);
