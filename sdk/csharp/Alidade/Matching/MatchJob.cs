namespace Alidade;

/// <summary>What to match. The sets are the collection's, if any, and then those of Descriptors.</summary>
public sealed record MatchJob
{
    public Collection? Collection { get; init; }

    /// <summary>Sets that are only read during the call, each with a descriptor in each row.</summary>
    public IReadOnlyList<ArrayMemory> Descriptors { get; init; } = [];

    /// <summary>For guides: a row (x, y) for each row of each of Descriptors.</summary>
    public IReadOnlyList<ArrayMemory>? Keypoints { get; init; }

    /// <summary>A row (query set, train set) for each pair.</summary>
    public ArrayMemory? Pairs { get; init; }

    /// <summary>Without Pairs, each set is matched against so many of those after it; 0 is all.</summary>
    public int Overlap { get; init; }

    /// <summary>For each pair, null or flags of queries by train rows, where 0 forbids the match.</summary>
    public IReadOnlyList<ArrayMemory?>? Masks { get; init; }

    /// <summary>For the guides "epipolar" and "homography": a row of 9 for each pair, or one matrix for all.</summary>
    public ArrayMemory? Geometry { get; init; }

    internal unsafe alidade_match_job ToNative(Call call) => new()
    {
        overlap = Overlap,
        collection = call.Hold(Collection),
        set_count = Descriptors.Count,
        mask_count = Masks?.Count ?? 0,
        descriptors = call.In(Descriptors),
        keypoints = call.OneForEach(Keypoints, Descriptors),
        pairs = call.In(Pairs),
        masks = call.In(Masks),
        geometry = call.In(Geometry),
    };
}
