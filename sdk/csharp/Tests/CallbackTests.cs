using System.Runtime.CompilerServices;
using Alidade.Interop;

namespace Alidade.Tests;

/// <summary>What crosses between C and .NET while a call runs: reports, exceptions, cancels and releases.</summary>
internal static class CallbackTests
{
    public static void ProgressSeesEachIterationAndMayReadTheState(Fixture fixture)
    {
        var (graph, numbers, _, _) = fixture.Chain();
        List<SolveProgress> reports = [];
        double[] last = [];
        Summary summary = graph.SolveAsync(progress: new AtOnce(now =>
        {
            reports.Add(now);
            GC.Collect();
            last = graph.ReadVariables(numbers);
        })).Result;
        Expect.Same([.. Enumerable.Range(0, summary.Iterations + 1)], reports.Select(now => now.Iteration));
        Expect.Equal(2.5, reports[0].Cost);
        Expect.Near([1, 3], last);
    }

    public static void ACancelKeepsTheBestState(Fixture fixture)
    {
        Graph graph = fixture.Chain().Graph;
        using var source = new CancellationTokenSource();
        Task<Summary> solve = graph.SolveAsync(new() { ["initial_damping"] = 1 }, new AtOnce(now =>
        {
            if (now.Iteration == 1)
            {
                source.Cancel();
            }
        }), source.Token);
        Expect.Throws<AggregateException>(solve.Wait);
        Expect.True(solve.IsCanceled);
        Expect.True(graph.Cost() is > 0.1 and < 2.5);
        Expect.Equal(source.Token,
            Expect.Throws<OperationCanceledException>(
                () => graph.Solve(cancellationToken: source.Token)).CancellationToken);
    }

    public static void AnExceptionInProgressEndsTheSolve(Fixture fixture)
    {
        Graph graph = fixture.Chain().Graph;
        var thrown = new FormatException();
        Expect.Equal(
            thrown, Expect.Throws<FormatException>(() => graph.Solve(progress: new AtOnce(_ => throw thrown))));
        Expect.Equal(2.5, graph.Cost());
        Expect.Equal(Termination.Converged, graph.Solve().Termination);
    }

    public static void ALogHandlerIsCalledAndItsExceptionComesOut(Fixture fixture)
    {
        List<string> lines = [];
        fixture.Context.SetLog((_, line) => lines.Add(line), LogLevel.Debug);
        GC.Collect();
        Graph graph = fixture.Chain().Graph;
        graph.Solve();
        Expect.True(lines is [{ Length: > 0 }, ..]);
        fixture.Context.SetLog((_, _) => graph.Cost(), LogLevel.Debug);
        string message = Expect.Throws<InvalidOperationException>(() => fixture.Chain().Graph.Solve()).Message;
        Expect.Equal("A log handler must not call Alidade.", message);
        fixture.Context.SetLog(null);
        Expect.Equal(Termination.Converged, fixture.Chain().Graph.Solve().Termination);
    }

    public static void ObjectsMayBeDisposedOfDuringASolve(Fixture fixture)
    {
        Graph graph = fixture.Chain().Graph;
        Summary summary = graph.Solve(progress: new AtOnce(_ =>
        {
            fixture.Context.Dispose();
            graph.Dispose();
        }));
        Expect.Equal(Termination.Converged, summary.Termination);
        Expect.Throws<ObjectDisposedException>(() => graph.Cost());
        Expect.Throws<ObjectDisposedException>(() => _ = new Graph(fixture.Context));
    }

    public static void AReleaseWaitsForTheCallButNotItsThread()
    {
        var gate = new Gate();
        int releases = 0;
        gate.Enter();
        gate.Release(() => releases++);
        var other = new Thread(() => gate.Release(() => releases++)) { IsBackground = true };
        other.Start();
        Expect.True(other.Join(TimeSpan.FromSeconds(30)) && releases == 0);
        gate.Exit();
        Expect.Equal(2, releases);
    }

    public static void AForgottenGraphGivesItsMemoryBack(Fixture fixture)
    {
        long before = fixture.Context.Describe().BytesInUse;
        Expect.True(BytesWithAGraph(fixture.Context) > before);
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Expect.Equal(before, fixture.Context.Describe().BytesInUse);
    }

    public static void ThreadsTakeTurnsOnAContext(Fixture fixture) => Parallel.For(0, 200, _ =>
    {
        var (graph, numbers, _, _) = fixture.Chain();
        graph.Solve();
        Expect.Near([1, 3], graph.ReadVariables(numbers));
        GC.Collect(0);
    });

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static long BytesWithAGraph(Context context)
    {
        var graph = new Graph(context);
        graph.AddVariables(Matrix.Of(new double[3000], 3));
        long bytes = context.Describe().BytesInUse;
        GC.KeepAlive(graph);
        return bytes;
    }

    private sealed class AtOnce(Action<SolveProgress> report) : IProgress<SolveProgress>
    {
        public void Report(SolveProgress value) => report(value);
    }
}
