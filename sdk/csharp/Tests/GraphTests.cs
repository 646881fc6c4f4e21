namespace Alidade.Tests;

internal static class GraphTests
{
    public static void ASolveFindsTheMinimum(Fixture fixture)
    {
        var (graph, numbers, _, difference) = fixture.Chain();
        Summary summary = graph.Solve();
        Expect.Equal(Termination.Converged, summary.Termination);
        Expect.Near([2.5, 0], [summary.InitialCost, summary.FinalCost]);
        Span<float> values = stackalloc float[2];
        graph.ReadVariables(numbers, Matrix.Of(values));
        Expect.Near([1, 3], [values[0], values[1]]);
        Expect.True(graph.CheckDerivatives(difference) is { Factor: 0, Error: < 1e-6 });
    }

    public static void WeightsConstantsAndLevelsChangeTheCost(Fixture fixture)
    {
        var (graph, _, prior, difference) = fixture.Chain();
        Expect.Equal(1, graph.SetInformation(prior, Matrix.Of([-1.0])));
        Expect.Equal(0, graph.SetInformation(difference, Matrix.Of([4.0])));
        Expect.Near([16], graph.ReadChi2(difference));
        graph.SetLoss(difference, "huber", 1);
        Expect.Near([3.5], [graph.Cost()]);
        graph.SetInformation(prior, default);
        graph.WriteConstants(prior, Fixture.Measurements(3));
        graph.SetLevels(difference, Matrix.Of([Graph.Off]));
        Expect.Near([4.5], [graph.Cost()]);
        double[] residual = [0];
        graph.ReadResiduals(prior, Matrix.Of(residual));
        Expect.Near([-3], residual);
    }

    public static void FixingAndBoundsHoldVariables(Fixture fixture)
    {
        var (graph, numbers, _, _) = fixture.Chain();
        graph.WriteVariables(numbers, Matrix.Of([5.0, 0]));
        graph.Fix(numbers, [0]);
        graph.Fix(numbers, []);
        graph.Solve();
        Expect.Near([5, 7], graph.ReadVariables(numbers));
        graph.Free(numbers, [0]);
        graph.SetBounds(numbers, upper: Matrix.Of([2.0]), which: Matrix.Of([1]));
        graph.Solve();
        Expect.Near([0.5, 2], graph.ReadVariables(numbers), 1e-3);
    }

    public static void AWindowKeepsWhatItMarginalises(Fixture fixture)
    {
        var (graph, numbers, _, _) = fixture.Chain();
        FactorSet prior = graph.Marginalise(new VariableList(numbers, Matrix.Of(new[] { 0 })))!.Value;
        Expect.Equal(new FactorSetInfo("prior", 1, 1, 0), graph.Describe(prior));
        Expect.Equal(new VariableSetInfo("vector", 1, 1, 2, 1), graph.Describe(numbers));
        Expect.Same([0, 2], graph.AppendVariables(numbers, Matrix.Of([8.0, 9.0])));
        graph.Solve();
        Expect.Near([8, 3, 9], graph.ReadVariables(numbers));
        graph.RemoveFactors(prior);
        Expect.Fails(Status.NotFound, () => graph.Describe(prior));
        graph.RemoveVariables(numbers, Matrix.Of([2]));
        Expect.Equal(1, graph.Describe(numbers).RemovedCount);
        Expect.Equal(null, graph.Marginalise(new VariableList(numbers)));
    }

    // J is [1 0; -1 1], and r is (-1, -2).
    public static void TheModelIsThatOfTheJacobian(Fixture fixture)
    {
        var (graph, numbers, _, _) = fixture.Chain();
        Expect.Equal(new ModelInfo(2, 2, 2.5), graph.Linearize());
        double[] a = new double[2], b = new double[2];
        graph.Gradient(Matrix.Of(a), Matrix.Of(b));
        Expect.Near([1, -2, 2, 1], [.. a, .. b]);
        graph.Multiply(Matrix.Of([3.0, 5]), Matrix.Of(a));
        graph.MultiplyTransposed(Matrix.Of([3.0, 5]), Matrix.Of(b));
        Expect.Near([3, 2, -2, 5], [.. a, .. b]);
        graph.HessianBlocks([new(numbers, numbers, Matrix.Of(a), Matrix.Of(new[,] { { 0, 1 }, { 0, 0 } }))]);
        Expect.Near([-1, 2], a);
        graph.BackUp();
        graph.ApplyStep(Matrix.Of([1.0, 3]));
        Expect.Equal(0, graph.Cost());
        graph.Restore();
        Expect.Equal(2.5, graph.Cost());
        Expect.Equal(new CovarianceInfo(0, 2), graph.Covariance([new(numbers, numbers, Matrix.Of(a))]));
        Expect.Near([1, 2], a);
    }

    public static void ABatchSolvesEachProblem(Fixture fixture)
    {
        using var graph = new Graph(fixture.Context);
        VariableSet numbers = graph.AddVariables(Matrix.Of([0.0, 0.0]));
        graph.AddFactors("vector.prior", [numbers], Matrix.Of([0, 1]), Fixture.Measurements(2, 4), residualSize: 1);
        BatchResult[] results = graph.SolveBatch(2, [new(numbers, Matrix.Of(new[] { 1, 0 }))]);
        Expect.Same([8, 2], results.Select(result => result.InitialCost));
        Expect.True(results.All(result => result
            is { Termination: Termination.Converged, FinalCost: < 1e-6, Iterations: > 0 }));
        Expect.Near([2, 4], graph.ReadVariables(numbers));
    }

    public static void ArgumentsThatCCannotCheckAreRefused(Fixture fixture)
    {
        var (graph, numbers, _, _) = fixture.Chain();
        Expect.Throws<ArgumentException>(() => graph.AddFactors("vector.difference", [numbers], Matrix.Of([0, 1], 2)));
        Expect.Throws<ArgumentException>(() => graph.ReadVariables(numbers, Matrix.Of((ReadOnlySpan<double>)[0, 0])));
        Expect.Throws<ArgumentException>(() => graph.AddVariables(Matrix.Of([0.0]), "so2\0x"));
        Expect.Fails(Status.InvalidArgument, () => graph.ReadVariables(numbers, Matrix.Of(new double[1])));
    }

    public static void AProblemFileIsSolvedAndWritten(Fixture fixture)
    {
        string path = fixture.PathOf("größe.g2o");
        File.WriteAllText(path, "VERTEX_SE2 7 0 0 0\nVERTEX_SE2 9 1 0 0\nEDGE_SE2 7 9 2 0 0 1 0 0 1 0 1\n");
        using Problem problem = Problem.Read(path, fixture.Context);
        Expect.True(problem.Describe() is { Format: "g2o", VariableCount: 2, FactorCount: 1, AnchorCount: 1 });
        Expect.Same([7UL, 9UL], problem.Describe(new VariableSet(0)).Ids);
        ProblemFactors edges = problem.Describe(new FactorSet(0));
        Expect.True(edges is { Type: "se2.between", Lines: [3], Sets: [{ Number: 0 }, { Number: 0 }] });
        Expect.Same([0, 1], edges.Variables.ToArray<int>());
        Expect.Fails(Status.NotFound, () => Problem.CheckOutput(fixture.PathOf("absent/out.g2o"), problem));

        using Graph graph = problem.MakeGraph(fixture.Context);
        graph.Solve();
        problem.Plot(graph, fixture.PathOf("plot.svg"), [0.5, 0]);
        Expect.True(File.ReadAllText(fixture.PathOf("plot.svg")).Contains("<svg", StringComparison.Ordinal));
        problem.Update(graph);
        problem.Write(path);
        using Problem solved = Problem.Read(path);
        using Graph again = solved.MakeGraph(fixture.Context);
        Expect.Near([0, 0, 0, 2, 0, 0], again.ReadVariables(new VariableSet(0)));
    }
}
