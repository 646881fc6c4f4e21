namespace Alidade.Tests;

/// <summary>A context and an empty folder for one test.</summary>
internal sealed class Fixture : IDisposable
{
    public static string Checkout { get; set; } = "";

    public static string Device => Environment.GetEnvironmentVariable("ALIDADE_TEST_DEVICE") ?? "cpu";

    public Context Context { get; } = new(new() { ["device"] = Device });

    public string Folder { get; } = Directory.CreateTempSubdirectory("alidade-").FullName;

    public string PathOf(string name) => Path.Combine(Folder, name);

    /// <summary>Two numbers a and b at 0, with the residuals a - 1 and b - a - 2.</summary>
    public (Graph Graph, VariableSet Numbers, FactorSet Prior, FactorSet Difference) Chain()
    {
        var graph = new Graph(Context);
        VariableSet numbers = graph.AddVariables(Matrix.Of([0.0, 0.0]));
        return (graph, numbers,
            graph.AddFactors("vector.prior", [numbers], Matrix.Of([0]), Measurements(1), residualSize: 1),
            graph.AddFactors(
                "vector.difference", [numbers, numbers], Matrix.Of([0, 1], 2), Measurements(2), residualSize: 1));
    }

    public static Fields Measurements(params double[] values) => new() { ["measurement"] = Matrix.Of(values) };

    public void Dispose()
    {
        Context.Dispose();
        Directory.Delete(Folder, recursive: true);
    }
}
