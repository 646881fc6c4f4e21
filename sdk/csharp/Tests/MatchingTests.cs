using System.Numerics;

namespace Alidade.Tests;

internal static class MatchingTests
{
    private static readonly ArrayMemory Queries = Matrix.Of(new byte[] { 0x00, 0xFF }, 1);
    private static readonly ArrayMemory Trains = Matrix.Of(new byte[] { 0xFE, 0x03 }, 1);

    public static void MatchesAreThoseOfComparingEveryPair(Fixture fixture)
    {
        var random = new Random(1);
        byte[] queries = new byte[50 * 8], trains = new byte[70 * 8];
        random.NextBytes(queries);
        random.NextBytes(trains);
        Match[] expected = [.. Enumerable.Range(0, 50).Select(q => Enumerable.Range(0, 70)
            .Select(t => new Match(q, t, BitOperations.PopCount(
                BitConverter.ToUInt64(queries, 8 * q) ^ BitConverter.ToUInt64(trains, 8 * t))))
            .MinBy(match => match.Distance))];
        Expect.Same(expected, Matches.Between(fixture.Context, Matrix.Of(queries.AsSpan(), 8), Matrix.Of(trains, 8)));
        Expect.Same([], Matches.Between(fixture.Context, Matrix.Of(Span<byte>.Empty, 8), Matrix.Of(trains, 8)));
    }

    public static void AJobJoinsACollectionPairsAndMasks(Fixture fixture)
    {
        using var collection = new Collection(fixture.Context);
        collection.Put(0, [Queries]);
        Expect.Equal(1, collection.Describe().SetCount);
        Expect.Throws<ArgumentException>(() => collection.Put(1, [Trains], keypoints: []));
        using var matches = new Matches(fixture.Context);
        matches.Find(new()
        {
            Collection = collection,
            Descriptors = [Trains],
            Pairs = Matrix.Of(new[,] { { 0, 1 }, { 1, 0 } }),
            Masks = [null, Matrix.Of(new[,] { { true, false } })],
        });
        MatchedPair[] pairs = matches.DescribePairs();
        Expect.Same([new(0, 1, 0, 2), new(1, 0, 2, 2)], pairs);
        Expect.Same([new(0, 0, 7), new(1, 0, 2)], matches.ToArray(pairs[1]));
        var two = new Match[2];
        matches.CopyTo(two);
        Expect.Same([new(0, 1, 2), new(1, 0, 1)], two);
        Expect.Throws<ArgumentOutOfRangeException>(() => matches.CopyTo(two, first: 3));
        Expect.Throws<ArgumentOutOfRangeException>(() => matches.ToArray(pairs[0] with { Count = -1 }));
    }

    public static void AGuideUsesKeypointsAndGeometry(Fixture fixture)
    {
        using var matches = new Matches(fixture.Context);
        matches.Find(new()
        {
            Descriptors = [Queries, Trains],
            Keypoints = [Matrix.Of(new float[] { 0, 0, 500, 500 }, 2), Matrix.Of(new float[] { 100, 0, 0, 0 }, 2)],
            Geometry = Matrix.Of(new double[,] { { 1, 0, 100 }, { 0, 1, 0 }, { 0, 0, 1 } }),
        }, new() { ["guide"] = "homography" });
        Expect.Same([new(0, 0, 7)], matches.ToArray());
    }

    public static void AListOfPairsIsMatchedIntoAFile(Fixture fixture)
    {
        File.WriteAllText(fixture.PathOf("a.npy"), "");
        File.WriteAllText(fixture.PathOf("b.npy"), "");
        File.WriteAllText(fixture.PathOf("pairs.txt"), "b a\n");
        Expect.True(PairList.Read(fixture.Folder) is { Names: ["a", "b"], Pairs.Shape: [0, 2] });
        PairList list = PairList.Read(fixture.Folder, fixture.PathOf("pairs.txt"));
        Expect.Same(["b.npy", "a.npy"], list.Files.Select(Path.GetFileName));

        using var matches = new Matches(fixture.Context);
        matches.Find(new() { Descriptors = [Queries, Trains], Pairs = list.Pairs });
        string path = fixture.PathOf("matches.csv");
        using var writer = new MatchWriter(path, list.Names);
        writer.Add(matches);
        Expect.True(!File.Exists(path));
        writer.Finish();
        Expect.Same(["query_set,train_set,query,train,distance", "b,a,0,1,2", "b,a,1,0,1"], File.ReadAllLines(path));
    }
}
