using System.Numerics;

namespace Alidade.Tests;

internal static class ArrayTests
{
    public static void ViewsReadStructsInPlace()
    {
        Memory<Vector3> points = new Vector3[] { new(1, 2, 3), new(4, 5, 6) };
        ArrayMemory reversed = Matrix.Strided(points, ElementType.Float32, 12, [2, 3], [-12, 4]);
        Expect.Same([4, 5, 6, 1, 2, 3], reversed.ToArray<float>());
        points.Span[0].Y = 9;
        Expect.Same([5, 9], reversed.Column(1).ToArray<float>());
        Expect.Throws<InvalidOperationException>(() => reversed.ToArray<double>());
    }

    public static void NoViewReachesOutsideItsBuffer()
    {
        Memory<float> six = new float[6];
        Expect.Throws<ArgumentException>(() => Matrix.Strided(six, ElementType.Float32, 4, [2, 3], [12, 4]));
        Expect.Throws<ArgumentException>(() => Matrix.Strided(six, ElementType.Float32, 0, [2], [-4]));
        Expect.Throws<ArgumentException>(() => Matrix.Strided(six, ElementType.Float32, 0, [5], [1L << 62]));
        Expect.Throws<ArgumentException>(() => Matrix.Of(six, 4));
        Expect.Throws<ArgumentException>(() => Matrix.Of(six, 3).Column(3));
        Expect.Throws<ArgumentException>(() => Matrix.Of(new Vector3[1]));
    }

    public static void ADLPackTensorStaysPinned()
    {
        short[,] values = { { 1, 2 }, { 3, 4 } };
        using var tensor = new DLPackTensor(Matrix.Of(values).Column(1));
        GC.Collect();
        values[1, 1] = 5;
        Expect.Same<short>([2, 5], Matrix.FromDLPack(tensor.Address).ToArray<short>());
    }

    public static void AnNpyFileIsReadAndConverted(Fixture fixture)
    {
        byte[] header = "{'descr': '|u1', 'fortran_order': True, 'shape': (2, 2), }\n"u8.ToArray();
        File.WriteAllBytes(
            fixture.PathOf("a.npy"), [0x93, .. "NUMPY"u8, 1, 0, (byte)header.Length, 0, .. header, 1, 2, 3, 4]);
        using NpyFile file = NpyFile.Read(fixture.PathOf("a.npy"));
        ArrayMemory bytes = file.Array;
        Expect.Same<byte>([1, 3, 2, 4], bytes.ToArray<byte>());
        file.Convert(ElementType.Float32);
        Expect.Same([1, 3, 2, 4], file.Array.ToArray<float>());
        Expect.Throws<InvalidOperationException>(() => bytes.ToArray<byte>());
    }

    public static void ADotProductOfIntegersIsExactBeyond64Bits(Fixture fixture)
    {
        int[] lowest = [.. Enumerable.Repeat(int.MinValue, 9)], highest = [.. Enumerable.Repeat(int.MaxValue, 9)];
        Expect.Equal(
            (Int128)9 * int.MinValue * int.MaxValue, fixture.Context.Dot(Matrix.Of(lowest), Matrix.Of(highest)).Exact);
        Expect.Equal(new Reduced(6, 1, null), fixture.Context.Dot(Matrix.Of([(Half)2]), Matrix.Of([(Half)3])));
    }

    public static void ReductionsKeepAxesAndObeyMasks(Fixture fixture)
    {
        ArrayMemory values = Matrix.Of(new double[,] { { 1, 2 }, { 3, 4 } });
        ArrayMemory firstColumn = Matrix.Of(new[,] { { true, false } });
        var job = new ReduceJob("sum", [values, values]) { KeptAxes = 1, Masks = [null, firstColumn] };
        Expect.Same([3, 7, 1, 3], fixture.Context.Reduce(job).Select(result => result.Value));
        Expect.Throws<ArgumentException>(() => fixture.Context.Reduce(job with { Masks = [null] }));
    }
}
