using System.Runtime.InteropServices;

namespace Alidade;

/// <summary>
/// A factor graph on a context's device. Arrays are copied, or are complete, when a call returns, and a call that
/// fails changes nothing. One row of constants, information, levels, flags or bounds stands for a whole set.
/// </summary>
public sealed unsafe partial class Graph : NativeObject
{
    public Graph(Context context) : base(Create(context)) { }

    internal Graph(NativeHandle handle) : base(handle) { }

    /// <summary>
    /// Solves from the present state. However it ends, the graph holds the best state found. Progress is reported
    /// on the solving thread, where the variables may be read; an exception there ends the solve and is rethrown.
    /// </summary>
    /// <exception cref="OperationCanceledException">The token stopped the solve, between two iterations.</exception>
    public Summary Solve(
        Options? options = null, IProgress<SolveProgress>? progress = null,
        CancellationToken cancellationToken = default)
    {
        cancellationToken.ThrowIfCancellationRequested();
        using var call = new Call(this);
        var callback = new ProgressCallback(progress, cancellationToken);
        using var user = new GCHandle<ProgressCallback>(callback);
        var summary = new alidade_summary();
        call.Check(alidade_solve(call.Self, call.In(options), &ProgressCallback.Receive,
            (void*)GCHandle<ProgressCallback>.ToIntPtr(user), &summary, out call.Error));
        callback.Failure?.Throw();
        return summary.termination == Termination.Cancelled
            ? throw new OperationCanceledException(cancellationToken)
            : Summary.From(summary);
    }

    /// <summary><see cref="Solve"/> on a thread of its own.</summary>
    public Task<Summary> SolveAsync(
        Options? options = null, IProgress<SolveProgress>? progress = null,
        CancellationToken cancellationToken = default) =>
        Task.Factory.StartNew(() => Solve(options, progress, cancellationToken), cancellationToken,
            TaskCreationOptions.LongRunning | TaskCreationOptions.DenyChildAttach, TaskScheduler.Default);

    /// <summary>Solves many small independent problems. Variables of other sets are constants for all.</summary>
    public BatchResult[] SolveBatch(int problemCount, IReadOnlyList<BatchSet> sets, Options? options = null)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(problemCount);
        var (initialCosts, finalCosts) = (new double[problemCount], new double[problemCount]);
        var (iterations, terminations) = (new int[problemCount], new int[problemCount]);
        using var call = new Call(this);
        var batch = new alidade_batch
        {
            problem_count = problemCount,
            sets = call.List(
                sets, one => new alidade_batch_set { set = one.Set.Number, problems = call.In(one.Problems) }),
            set_count = sets.Count,
            initial_costs = call.Out(Matrix.Of(initialCosts)),
            final_costs = call.Out(Matrix.Of(finalCosts)),
            iterations = call.Out(Matrix.Of(iterations)),
            terminations = call.Out(Matrix.Of(terminations)),
        };
        call.Check(alidade_solve_batch(call.Self, call.In(options), &batch, out call.Error));
        return [.. terminations.Select((termination, i) =>
            new BatchResult((Termination)termination, initialCosts[i], finalCosts[i], iterations[i]))];
    }

    private static NativeHandle Create(Context context)
    {
        using var call = new Call(context);
        return call.Own(alidade_graph_create(call.Self, out nint made, out call.Error), made, alidade_graph_release);
    }
}
