using System.Globalization;

namespace Alidade.Tests;

internal static class CloudTests
{
    public static void AVoxelGridAveragesAndTellsDestinations(Fixture fixture)
    {
        using var cloud = new Cloud(fixture.Context);
        Expect.Equal(0, cloud.Fields.Rows);
        cloud.Filter(
            "voxel-grid", OnALine(5, 0.25f, float.NaN, 0.75f), new() { ["leaf"] = 1, ["destinations"] = true });
        Expect.Same([0.5f, 5], cloud.Fields["x"].ToArray<float>());
        CloudInfo info = cloud.Describe();
        Expect.True(info is { Points: 2, PointsIn: 4, NotFinite: 1, Reordered: true });
        Expect.Same([1, 0, -1, 0], info.Destinations!.ToArray<int>());
    }

    public static void AListOfRealsDoesNotDependOnTheCulture(Fixture fixture)
    {
        var commas = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        commas.NumberFormat.NumberDecimalSeparator = ",";
        CultureInfo.CurrentCulture = commas;
        Options box = new() { ["min"] = new[] { 0.5, -1, -1 }, ["max"] = 1.5 };
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        using var cloud = new Cloud(fixture.Context);
        cloud.Filter("crop-box", OnALine(0, 1, 2), box);
        Expect.Same([1], cloud.Fields["x"].ToArray<float>());
    }

    public static void AViewEndsWhenItsCloudChanges(Fixture fixture)
    {
        var cloud = new Cloud(fixture.Context);
        cloud.Filter("finite", OnALine(1, 9));
        Fields first = cloud.Fields;
        Expect.Fails(Status.NotFound, () => cloud.Filter("absent", first));
        cloud.Filter("range", first, new() { ["max"] = 5 });
        Expect.Throws<InvalidOperationException>(() => cloud.Filter("finite", first));
        ArrayMemory x = cloud.Fields["x"];
        Expect.Same([1], x.ToArray<float>());
        cloud.Dispose();
        Expect.Throws<ObjectDisposedException>(() => x.ToArray<float>());
    }

    public static void AFileKeepsItsPointsWhileTheyAreInUse(Fixture fixture)
    {
        string path = fixture.PathOf("line.pcd");
        CloudFile.Write(path, OnALine(1, 2), new() { ["encoding"] = "ascii" });
        Fields forgotten = CloudFile.Read(path).Fields;
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Expect.Same(["x", "y", "z"], forgotten.Keys);
        Expect.Same([1, 2], forgotten["x"].ToArray<float>());
        using CloudFile file = CloudFile.Read(path);
        Expect.True(file.Describe()
            is { Format: "pcd", Encoding: "ascii", Width: 2, Viewpoint: [0, 0, 0, 1, 0, 0, 0], Las: null });
    }

    public static void ALasFileShowsItsRecords(Fixture fixture)
    {
        string path = fixture.PathOf("line.las");
        Fields line = OnALine(1, 2);
        line["ring"] = Matrix.Of(new ushort[] { 3, 4 });
        CloudFile.Write(path, line);
        using CloudFile file = CloudFile.Read(path);
        Expect.Near([1, 2], file.Fields["x"].ToArray<double>());
        // The LAS standard describes each extra field in 192 bytes of this record.
        Expect.True(file.Describe().Las
            is { Scale: [> 0, > 0, > 0], Records: [{ User: "LASF_Spec", Number: 4, Data.Length: 192 }] });
    }

    public static void AnIndexFindsTheNearest(Fixture fixture)
    {
        using var index = new PointIndex(fixture.Context, OnALine(0, 10, 3));
        int[] rows = new int[3], counts = [0];
        float[] distances = new float[3];
        index.Search(OnALine(2), 3, Matrix.Of(rows, 3), Matrix.Of(distances, 3), Matrix.Of(counts), maxDistance: 5);
        Expect.Same([2, 0, -1, 2], [.. rows, .. counts]);
        Expect.Same([1, 2, float.PositiveInfinity], distances);
        index.Search(null, 1, Matrix.Of(rows));
        Expect.Same([0, 1, 2], rows);
    }

    public static void RegistrationFindsAShift(Fixture fixture)
    {
        using var registration = new Registration(fixture.Context);
        registration.SetTarget(Corner(5));
        double[] guess = [1, 0, 0, 4.97, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
        Alignment found = registration.Register(Corner(0), guess);
        Expect.Equal(Ending.Aligned, found.Ending);
        Expect.Near([5, 0, 0, 0, 0, 0, 1, 5], [.. found.Pose, found.Transform[3]], 0.01);
        double[] pairs = new double[found.Inliers * 6];
        registration.ReadInliers(Matrix.Of(pairs, 6));
        Expect.Near([5], [pairs.Chunk(6).Average(pair => pair[3] - pair[0])], 0.01);
        Expect.Throws<ArgumentException>(() => registration.Register(Corner(0), guess.AsSpan(0, 12)));
    }

    private static Fields OnALine(params float[] xs) =>
        Fields.FromPositions(Matrix.Of(xs.SelectMany(x => new[] { x, 0, 0 }).ToArray(), 3));

    /// <summary>Three walls that meet at (x, 0, 0).</summary>
    private static Fields Corner(double x) => Fields.FromPositions(Matrix.Of(Enumerable.Range(0, 1600).SelectMany(i =>
    {
        var (u, v) = (0.05 * (i % 40), 0.05 * (i / 40));
        return new[] { x + u, v, 0, x + u, 0, v, x, u, v };
    }).ToArray(), 3));
}
