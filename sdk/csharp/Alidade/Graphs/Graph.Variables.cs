namespace Alidade;

/// <summary>A graph's variable sets are numbered from 0, in the order of adding.</summary>
public readonly record struct VariableSet(int Number);

/// <summary>Count is the rows of the set's arrays, of which RemovedCount are not in use.</summary>
public sealed record VariableSetInfo(string Type, int Size, int TangentSize, int Count, long RemovedCount);

/// <summary>Some variables of one set, or by default all.</summary>
public readonly record struct VariableList(VariableSet Set, ArrayMemory? Which = null);

// "which" is always a column of variables' numbers, and by default all in order.
public sealed unsafe partial class Graph
{
    /// <summary>Adds a set with a variable for each row, of plain vectors or of a type such as "se3".</summary>
    public VariableSet AddVariables(ArraySpan values, string type = ALIDADE_VECTOR)
    {
        using var call = new Call(this);
        int set;
        fixed (byte* data = values)
        {
            call.Check(
                alidade_graph_add_variables(call.Self, call.Text(type), call.In(values, data), &set, out call.Error));
        }
        return new(set);
    }

    /// <summary>Adds to a set, and returns the new numbers: the lowest that were not in use.</summary>
    public int[] AppendVariables(VariableSet set, ArraySpan values)
    {
        using var call = new Call(this);
        int[] numbers = new int[values.Rows];
        fixed (byte* data = values)
        {
            call.Check(alidade_graph_append_variables(
                call.Self, set.Number, call.In(values, data), call.Out(Matrix.Of(numbers)), out call.Error));
        }
        return numbers;
    }

    public VariableSetInfo Describe(VariableSet set)
    {
        using var call = new Call(this);
        var info = new alidade_variable_set_info();
        call.Check(alidade_graph_describe_variables(call.Self, set.Number, &info, out call.Error));
        return new(ReadText(info.type), info.size, info.tangent_size, info.count, info.removed_count);
    }

    /// <summary>A set's state in a new array, by rows.</summary>
    public double[] ReadVariables(VariableSet set)
    {
        VariableSetInfo info = Describe(set);
        double[] values = new double[(long)info.Count * info.Size];
        ReadVariables(set, Matrix.Of(values, info.Size));
        return values;
    }

    public void ReadVariables(VariableSet set, ArraySpan values)
    {
        using var call = new Call(this);
        fixed (byte* data = values)
        {
            call.Check(alidade_graph_read_variables(call.Self, set.Number, call.Out(values, data), out call.Error));
        }
    }

    /// <summary>Replaces a set's state, and keeps the solver's plan.</summary>
    public void WriteVariables(VariableSet set, ArraySpan values)
    {
        using var call = new Call(this);
        fixed (byte* data = values)
        {
            call.Check(alidade_graph_write_variables(call.Self, set.Number, call.In(values, data), out call.Error));
        }
    }

    /// <summary>Holds the listed variables whole.</summary>
    public void Fix(VariableSet set, ReadOnlySpan<int> which) => SetFixed(set, Matrix.Of([true]), Matrix.Of(which));

    /// <summary>Lets the listed variables move again.</summary>
    public void Free(VariableSet set, ReadOnlySpan<int> which) => SetFixed(set, Matrix.Of([false]), Matrix.Of(which));

    /// <summary>The flags, of bool or byte, have a column for each coordinate of a step, or one for all.</summary>
    public void SetFixed(VariableSet set, ArraySpan flags, ArraySpan which = default)
    {
        using var call = new Call(this);
        fixed (byte* flagData = flags, whichData = which)
        {
            call.Check(alidade_graph_set_fixed(
                call.Self, set.Number, call.In(which, whichData), call.In(flags, flagData), out call.Error));
        }
    }

    /// <summary>Bounds a vector's coordinates, or a pose's position. A side that is left out has no bound.</summary>
    public void SetBounds(
        VariableSet set, ArraySpan lower = default, ArraySpan upper = default, ArraySpan which = default)
    {
        using var call = new Call(this);
        fixed (byte* lowerData = lower, upperData = upper, whichData = which)
        {
            call.Check(alidade_graph_set_bounds(call.Self, set.Number, call.In(which, whichData),
                call.In(lower, lowerData), call.In(upper, upperData), out call.Error));
        }
    }

    /// <summary>Removes variables, by default all, with every factor on them. The others keep their numbers.</summary>
    public void RemoveVariables(VariableSet set, ArraySpan which = default)
    {
        using var call = new Call(this);
        fixed (byte* data = which)
        {
            call.Check(alidade_graph_remove_variables(call.Self, set.Number, call.In(which, data), out call.Error));
        }
    }

    /// <summary>Removes variables, and returns the prior that holds what their factors knew, if anything.</summary>
    public FactorSet? Marginalise(params IReadOnlyList<VariableList> lists)
    {
        using var call = new Call(this);
        var native =
            call.List(lists, list => new alidade_variable_list { set = list.Set.Number, which = call.In(list.Which) });
        int prior;
        call.Check(alidade_graph_marginalise(call.Self, native, lists.Count, &prior, out call.Error));
        return prior < 0 ? null : new FactorSet(prior);
    }
}
