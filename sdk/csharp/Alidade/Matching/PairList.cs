namespace Alidade;

/// <summary>
/// The sets of descriptors in a folder of <c>.npy</c> files, and a row of int32 for each pair to match.
/// </summary>
public sealed record PairList(IReadOnlyList<string> Names, IReadOnlyList<string> Files, ArrayMemory Pairs)
{
    /// <summary>
    /// Reads a text with two names a line. Without one there are no pairs, and all the folder's sets.
    /// </summary>
    public static unsafe PairList Read(string folder, string? path = null)
    {
        using var call = new Call();
        Status status = alidade_pair_list_read(call.Text(folder), call.Text(path), out nint list, out call.Error);
        using NativeHandle owner = call.Own(status, list, alidade_pair_list_release);
        var info = new alidade_pair_list_info();
        call.Check(alidade_pair_list_describe(list, &info, out call.Error));
        return new(Texts(info.names, info.set_count), Texts(info.files, info.set_count),
            Matrix.Of(ReadValues(info.pairs, 2 * info.pair_count), 2));
    }

    private static unsafe string[] Texts(byte** texts, int count) =>
        [.. ReadValues((nint*)texts, count).Select(text => ReadText((byte*)text))];
}
