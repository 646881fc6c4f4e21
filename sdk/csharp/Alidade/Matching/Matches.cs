namespace Alidade;

/// <summary>Rows count from 0 in their sets.</summary>
public readonly record struct Match(int Query, int Train, float Distance);

/// <summary>Two sets, and where their matches lie among all.</summary>
public readonly record struct MatchedPair(int QuerySet, int TrainSet, long First, long Count);

/// <summary>A result of matching, on the host or the context's device. Used again, it keeps its memory.</summary>
public sealed unsafe class Matches(Context context, DeviceKind device = DeviceKind.Cpu)
    : NativeObject(Create(context, device))
{
    public long Count => Read(info => info.count);

    /// <summary>For device code: the matches' address, until this is next used or is disposed of.</summary>
    public nint Address => Read(info => (nint)info.matches);

    /// <summary>Matches two sets in one call. The options are those of "match".</summary>
    public static Match[] Between(Context context, ArraySpan queries, ArraySpan trains, Options? options = null)
    {
        using var matches = new Matches(context);
        using var call = new Call(matches);
        fixed (byte* queryData = queries, trainData = trains)
        {
            if (queries.IsAbsent || trains.IsAbsent)
            {
                throw new ArgumentException("Matching needs both queries and trains.");
            }
            alidade_array* sets = stackalloc[] { *call.In(queries, queryData), *call.In(trains, trainData) };
            var job = new alidade_match_job { set_count = 2, descriptors = sets };
            call.Check(alidade_match_descriptors(&job, call.In(options), call.Self, out call.Error));
        }
        return matches.ToArray();
    }

    /// <summary>Replaces the content. The options are those of "match".</summary>
    public void Find(MatchJob job, Options? options = null)
    {
        using var call = new Call(this);
        alidade_match_job native = job.ToNative(call);
        call.Check(alidade_match_descriptors(&native, call.In(options), call.Self, out call.Error));
    }

    public MatchedPair[] DescribePairs() => Read(info =>
    {
        var pairs = new MatchedPair[info.pair_count];
        for (long i = 0; i < pairs.Length; i++)
        {
            pairs[i] =
                new(info.pairs[2 * i], info.pairs[(2 * i) + 1], info.offsets[i], info.offsets[i + 1] - info.offsets[i]);
        }
        return pairs;
    });

    /// <summary>All the matches, in order of pair, query, distance and train row.</summary>
    public Match[] ToArray() => Read(info => OnHost(info, 0, info.count).ToArray());

    public Match[] ToArray(MatchedPair pair) => Read(info => OnHost(info, pair.First, pair.Count).ToArray());

    /// <summary>Fills a span with the matches from <paramref name="first"/> on.</summary>
    public void CopyTo(Span<Match> destination, long first = 0)
    {
        using var call = new Call(this);
        OnHost(Describe(call), first, destination.Length).CopyTo(destination);
    }

    internal static alidade_matches_info Describe(Call call)
    {
        var info = new alidade_matches_info();
        call.Check(alidade_matches_describe(call.Self, &info, out call.Error));
        return info;
    }

    private T Read<T>(Func<alidade_matches_info, T> read)
    {
        using var call = new Call(this);
        return read(Describe(call));
    }

    private static ReadOnlySpan<Match> OnHost(alidade_matches_info info, long first, long count)
    {
        if (info.device != DeviceKind.Cpu)
        {
            throw new InvalidOperationException("The matches are on the device. Make a result for DeviceKind.Cpu.");
        }
        ArgumentOutOfRangeException.ThrowIfNegative(first);
        ArgumentOutOfRangeException.ThrowIfGreaterThan(count, info.count - first);
        return new(info.matches + first, checked((int)count));
    }

    private static NativeHandle Create(Context context, DeviceKind device)
    {
        using var call = new Call(context);
        return call.Own(
            alidade_matches_create(call.Self, device, out nint made, out call.Error), made, alidade_matches_release);
    }
}
