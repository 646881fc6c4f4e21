namespace Alidade;

/// <summary>A result, from Count elements. Exact is there when integers were summed exactly.</summary>
public readonly record struct Reduced(double Value, long Count, Int128? Exact)
{
    internal static Reduced From(alidade_reduced result) =>
        new(result.value, result.count, result.exact != 0 ? new Int128((ulong)result.high, result.low) : null);
}

/// <summary>A reduction, such as "dot", "sum", "norm" or "ncc", of each of the arrays A.</summary>
public sealed record ReduceJob(string Reduction, IReadOnlyList<ArrayMemory> A)
{
    /// <summary>For a reduction of two arrays: one for each of A, of its shape and type.</summary>
    public IReadOnlyList<ArrayMemory>? B { get; init; }

    /// <summary>For each of A, null or flags where 0 leaves an element out.</summary>
    public IReadOnlyList<ArrayMemory?>? Masks { get; init; }

    /// <summary>An array has a result for each index of its first so many axes.</summary>
    public int KeptAxes { get; init; }

    public long ResultCount => A.Sum(array => array.Shape.Take(KeptAxes).Aggregate(1L, (a, b) => checked(a * b)));
}

public static unsafe class Reduction
{
    public static Reduced Dot(this Context context, ArraySpan a, ArraySpan b)
    {
        using var call = new Call(context);
        alidade_reduced result;
        fixed (byte* aData = a, bData = b)
        {
            call.Check(alidade_dot(call.Self, call.In(a, aData), call.In(b, bData), &result, out call.Error));
        }
        return Reduced.From(result);
    }

    /// <summary>The results of the first array, then of the second, and so on.</summary>
    public static Reduced[] Reduce(this Context context, ReduceJob job)
    {
        var results = new alidade_reduced[job.ResultCount];
        fixed (alidade_reduced* data = results)
        {
            Run(context, job, DeviceKind.Cpu, data, results.Length);
        }
        return [.. results.Select(Reduced.From)];
    }

    /// <summary>
    /// Queues the job on a CUDA context's stream. <paramref name="results"/> is device memory with an
    /// <c>alidade_reduced</c> for each result. It and the job's device arrays must last until the work is done.
    /// </summary>
    public static void ReduceOnDevice(this Context context, ReduceJob job, nint results) =>
        Run(context, job, DeviceKind.Cuda, (alidade_reduced*)results, job.ResultCount);

    private static void Run(Context context, ReduceJob job, DeviceKind device, alidade_reduced* results, long count)
    {
        using var call = new Call(context);
        var native = new alidade_reduce_job
        {
            count = job.A.Count,
            reduction = call.Text(job.Reduction),
            a = call.In(job.A),
            b = call.OneForEach(job.B, job.A),
            masks = call.OneForEach(job.Masks, job.A),
            kept_axes = job.KeptAxes,
            result_device = device,
            results = results,
            result_count = count,
        };
        call.Check(alidade_reduce(call.Self, &native, out call.Error));
    }
}
