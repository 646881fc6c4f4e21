// Solves a pose graph, matches descriptors and thins a point cloud. The argument is a device, such as "cuda".
using Alidade;

using var context = new Context(new() { ["device"] = args.FirstOrDefault("auto") });
Console.WriteLine($"Alidade {Library.Version} on {context.Describe().Device}");

// A robot drives round a square of 1 m. Its estimates of (x, y, angle) have drifted.
double[,] estimates = { { 0, 0, 0 }, { 1.1, 0.1, 1.5 }, { 1.2, 1.2, 3.0 }, { 0.2, 1.3, -1.7 } };
int[,] edges = { { 0, 1 }, { 1, 2 }, { 2, 3 }, { 3, 0 } };
double[,] forwardAndLeft = { { 1, 0, Math.PI / 2 } };

using var graph = new Graph(context);
VariableSet poses = graph.AddVariables(Matrix.Of(estimates), "se2");
graph.AddFactors(
    "se2.between", [poses, poses], Matrix.Of(edges), new() { ["measurement"] = Matrix.Of(forwardAndLeft) });
graph.Fix(poses, [0]);
Summary summary = graph.Solve();
graph.ReadVariables(poses, Matrix.Of(estimates));
Console.WriteLine($"{summary.Termination}: the far corner is at ({estimates[2, 0]:F3}, {estimates[2, 1]:F3})");

// Binary descriptors, with Lowe's ratio test.
byte[,] queries = { { 0x0F, 0x00 }, { 0xFF, 0xF0 }, { 0x0F, 0xF0 } };
byte[,] trains = { { 0xFF, 0xF1 }, { 0x0F, 0x01 } };
foreach (Match match in Matches.Between(context, Matrix.Of(queries), Matrix.Of(trains), new() { ["ratio"] = 0.8 }))
{
    Console.WriteLine(match);
}

// One point for each occupied cube of 1 m.
float[,] scan = { { 0.25f, 0, 0 }, { 0.75f, 0, 0 }, { 3, 0, 0 } };
using var thinned = new Cloud(context);
thinned.Filter("voxel-grid", Fields.FromPositions(Matrix.Of(scan)), new() { ["leaf"] = 1.0 });
Console.WriteLine($"Voxels at x = {string.Join(" and ", thinned.Fields["x"].ToArray<float>())}");
