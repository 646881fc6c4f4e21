namespace Alidade;

/// <summary>Exact neighbour search, on a copy of a cloud's positions.</summary>
public sealed unsafe class PointIndex(Context context, Fields points) : NativeObject(Create(context, points))
{
    /// <summary>Finds each query's k nearest. Each result that is given has a row for each query.</summary>
    /// <param name="queries">Null for the points themselves.</param>
    /// <param name="k">0 only counts, without limit.</param>
    /// <param name="rows">k columns of int32, nearest first, filled up with -1.</param>
    /// <param name="distances">k columns of reals, filled up with infinity.</param>
    /// <param name="counts">A column of int32.</param>
    /// <param name="maxDistance">Inclusive.</param>
    public void Search(
        Fields? queries, int k, ArraySpan rows = default, ArraySpan distances = default, ArraySpan counts = default,
        double maxDistance = double.PositiveInfinity)
    {
        using var call = new Call(this);
        fixed (byte* rowData = rows, distanceData = distances, countData = counts)
        {
            call.Check(alidade_index_search(call.Self, call.Cloud(queries), k, maxDistance, call.Out(rows, rowData),
                call.Out(distances, distanceData), call.Out(counts, countData), out call.Error));
        }
    }

    private static NativeHandle Create(Context context, Fields points)
    {
        using var call = new Call(context);
        Status status = alidade_index_create(call.Self, call.Cloud(points), out nint made, out call.Error);
        return call.Own(status, made, alidade_index_release);
    }
}
