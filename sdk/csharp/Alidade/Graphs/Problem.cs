namespace Alidade;

/// <summary>A BAL, Bundler or g2o file, or a COLMAP folder, in host memory and tied to no context.</summary>
public sealed unsafe class Problem : NativeObject
{
    // A call that needs a context too takes the context's turn first, as one from a progress handler does.
    private Problem(NativeHandle handle) : base(handle) { }

    /// <summary>The options are those of "problem". The context supplies the plugins that declare g2o's tags.</summary>
    public static Problem Read(string path, Context? context = null, Options? options = null)
    {
        using var call = new Call(context);
        Status status =
            alidade_problem_read(call.Text(path), call.Self, call.In(options), out nint made, out call.Error);
        return new(call.Own(status, made, alidade_problem_release, new Gate()));
    }

    /// <summary>Throws where writing a problem, or else one file such as a plot, is bound to fail.</summary>
    public static void CheckOutput(string path, Problem? problem = null)
    {
        using var call = new Call(problem);
        call.Check(alidade_problem_check_output(call.Self, call.Text(path), out call.Error));
    }

    public ProblemInfo Describe()
    {
        using var call = new Call(this);
        var info = new alidade_problem_info();
        call.Check(alidade_problem_describe(call.Self, &info, out call.Error));
        return new(ReadText(info.format), ReadText(info.notes), info.variable_set_count, info.factor_set_count,
            info.anchor_count, info.guessed_count, info.unused_count, info.indefinite_count, info.variable_count,
            info.factor_count);
    }

    public ProblemVariables Describe(VariableSet set)
    {
        using var call = new Call(this);
        var info = new alidade_problem_variables();
        call.Check(alidade_problem_describe_variables(call.Self, set.Number, &info, out call.Error));
        return new(ReadText(info.name), ReadText(info.type), ReadValues(info.ids, info.count));
    }

    public ProblemFactors Describe(FactorSet set)
    {
        using var call = new Call(this);
        var info = new alidade_problem_factors();
        call.Check(alidade_problem_describe_factors(call.Self, set.Number, &info, out call.Error));
        var sets = ReadValues(info.sets, Layouts.Extent(*info.variables, 1)).Select(number => new VariableSet(number));
        return new(ReadText(info.name), ReadText(info.type), [.. sets], Handle.Lend(*info.variables),
            ReadValues(info.lines, info.count));
    }

    /// <summary>Makes a graph at the problem's state.</summary>
    public Graph MakeGraph(Context context)
    {
        using var call = new Call(context);
        using var problem = new Call(this);
        Status status = alidade_problem_make_graph(problem.Self, call.Self, out nint made, out call.Error);
        return new(call.Own(status, made, alidade_graph_release));
    }

    /// <summary>Takes the state of the graph that was last made from this problem.</summary>
    public void Update(Graph graph)
    {
        using var call = new Call(graph);
        using var problem = new Call(this);
        call.Check(alidade_problem_update(problem.Self, call.Self, out call.Error));
    }

    /// <summary>Writes in the format that was read. The file appears whole or not at all.</summary>
    public void Write(string path)
    {
        using var call = new Call(this);
        call.Check(alidade_problem_write(call.Self, call.Text(path), out call.Error));
    }

    /// <summary>Draws an SVG file of the problem before and after, with the curve of any costs.</summary>
    public void Plot(Graph graph, string path, ReadOnlySpan<double> costs = default)
    {
        using var call = new Call(graph);
        using var problem = new Call(this);
        fixed (double* data = costs)
        {
            call.Check(
                alidade_problem_plot(problem.Self, call.Self, data, costs.Length, call.Text(path), out call.Error));
        }
    }
}

public sealed record ProblemInfo(
    string Format, string Notes, int VariableSetCount, int FactorSetCount, long AnchorCount, long GuessedCount,
    long UnusedCount, long IndefiniteCount, long VariableCount, long FactorCount);

/// <summary>Ids are the file's, or places in it.</summary>
public sealed record ProblemVariables(string Name, string Type, IReadOnlyList<ulong> Ids);

/// <summary>
/// Variables has a row of int32 for each factor, and lasts as long as the problem. Only g2o has Lines.
/// </summary>
public sealed record ProblemFactors(
    string Name, string Type, IReadOnlyList<VariableSet> Sets, ArrayMemory Variables, IReadOnlyList<long> Lines);
