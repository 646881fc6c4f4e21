namespace Alidade;

/// <summary>Writes results as CSV, one after another. Without <see cref="Finish"/>, the file stays as it was.</summary>
/// <param name="path">Null for standard output.</param>
/// <param name="setNames">With these, each row leads with the names of its two sets.</param>
/// <param name="threads">The most to use; 0 is one for each core.</param>
public sealed unsafe class MatchWriter(string? path, IReadOnlyList<string>? setNames = null, int threads = 0)
    : NativeObject(Create(path, setNames, threads))
{
    /// <summary>The matches must be on the host.</summary>
    public void Add(Matches matches)
    {
        using var source = new Call(matches);
        using var call = new Call(this);
        alidade_matches_info info = Matches.Describe(source);
        call.Check(alidade_match_writer_add(call.Self, &info, out call.Error));
    }

    /// <summary>Makes the file appear, whole.</summary>
    public void Finish()
    {
        using var call = new Call(this);
        call.Check(alidade_match_writer_finish(call.Self, out call.Error));
    }

    private static NativeHandle Create(string? path, IReadOnlyList<string>? setNames, int threads)
    {
        using var call = new Call();
        var names = (byte**)call.List(setNames, name => (nint)call.Text(name));
        Status status = alidade_match_writer_create(
            call.Text(path), names, setNames?.Count ?? 0, threads, out nint made, out call.Error);
        return call.Own(status, made, alidade_match_writer_release);
    }
}
