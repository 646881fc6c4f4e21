namespace Alidade;

/// <summary>A graph's factor sets are numbered from 0, in the order of adding.</summary>
public readonly record struct FactorSet(int Number);

public sealed record FactorSetInfo(string Type, int ResidualSize, int Count, int RemovedCount);

/// <summary>The entry of a Jacobian that agrees least with differences. Right ones have an Error below 1e-6.</summary>
public sealed record DerivativeReport(
    int Factor, int Slot, int Row, long Column, double Given, double Numeric, double Error);

public sealed unsafe partial class Graph
{
    /// <summary>The level of a factor that no solve uses.</summary>
    public const int Off = ALIDADE_OFF;

    /// <summary>Adds a set of factors of one type.</summary>
    /// <param name="type">Such as "se3.between".</param>
    /// <param name="sets">For each column of <paramref name="variables"/>, the set that it counts in.</param>
    /// <param name="variables">A row for each factor, and a column for each slot of the type.</param>
    /// <param name="constants">An array for each field of the type.</param>
    /// <param name="residualSize">Only for a type that leaves it open.</param>
    public FactorSet AddFactors(
        string type, ReadOnlySpan<VariableSet> sets, ArraySpan variables, Fields? constants = null,
        int residualSize = 0)
    {
        if (sets.Length != variables.Columns)
        {
            throw new ArgumentException($"{variables.Columns} columns of variables need as many sets.", nameof(sets));
        }
        using var call = new Call(this);
        int set;
        fixed (byte* data = variables)
        {
            var batch = new alidade_factor_batch
            {
                residual_size = residualSize,
                type = call.Text(type),
                variables = call.In(variables, data),
                sets = call.List(sets.ToArray(), one => one.Number),
                constants = call.In(constants),
                constant_count = constants?.Count ?? 0,
            };
            call.Check(alidade_graph_add_factors(call.Self, &batch, &set, out call.Error));
        }
        return new(set);
    }

    public FactorSetInfo Describe(FactorSet set)
    {
        using var call = new Call(this);
        var info = new alidade_factor_set_info();
        call.Check(alidade_graph_describe_factors(call.Self, set.Number, &info, out call.Error));
        return new(ReadText(info.type), info.residual_size, info.count, info.removed_count);
    }

    /// <summary>Replaces the fields that are named.</summary>
    public void WriteConstants(FactorSet set, Fields constants)
    {
        using var call = new Call(this);
        call.Check(
            alidade_graph_write_constants(call.Self, set.Number, call.In(constants), constants.Count, out call.Error));
    }

    /// <summary>
    /// A row is a matrix, its upper triangle, its diagonal or one number. The default is the identity.
    /// </summary>
    /// <returns>The number of rows whose negative eigenvalues were set to 0.</returns>
    public long SetInformation(FactorSet set, ArraySpan information)
    {
        using var call = new Call(this);
        long indefinite = 0;
        fixed (byte* data = information)
        {
            call.Check(alidade_graph_set_information(
                call.Self, set.Number, call.In(information, data), &indefinite, out call.Error));
        }
        return indefinite;
    }

    /// <summary>Sets a loss such as "huber", or none.</summary>
    public void SetLoss(FactorSet set, string? loss, params ReadOnlySpan<double> parameters)
    {
        using var call = new Call(this);
        fixed (double* data = parameters)
        {
            call.Check(alidade_graph_set_loss(
                call.Self, set.Number, call.Text(loss), data, parameters.Length, out call.Error));
        }
    }

    /// <summary>A solve at level L uses the factors of levels 0 to L, and none that is <see cref="Off"/>.</summary>
    public void SetLevels(FactorSet set, ArraySpan levels)
    {
        using var call = new Call(this);
        fixed (byte* data = levels)
        {
            call.Check(alidade_graph_set_levels(call.Self, set.Number, call.In(levels, data), out call.Error));
        }
    }

    /// <summary>Evaluates a set, whatever its levels. A factor that was removed or has no value gives NaN.</summary>
    public void ReadResiduals(FactorSet set, ArraySpan residuals = default, ArraySpan chi2 = default)
    {
        using var call = new Call(this);
        fixed (byte* residualData = residuals, chi2Data = chi2)
        {
            call.Check(alidade_graph_read_residuals(
                call.Self, set.Number, call.Out(residuals, residualData), call.Out(chi2, chi2Data), out call.Error));
        }
    }

    /// <summary>Each factor's weighted, squared residual, in a new array.</summary>
    public double[] ReadChi2(FactorSet set)
    {
        double[] chi2 = new double[Describe(set).Count];
        ReadResiduals(set, chi2: Matrix.Of(chi2));
        return chi2;
    }

    /// <summary>Removes factors, by default all. The others keep their numbers.</summary>
    public void RemoveFactors(FactorSet set, ArraySpan which = default)
    {
        using var call = new Call(this);
        fixed (byte* data = which)
        {
            call.Check(alidade_graph_remove_factors(call.Self, set.Number, call.In(which, data), out call.Error));
        }
    }

    public DerivativeReport CheckDerivatives(FactorSet set)
    {
        using var call = new Call(this);
        var worst = new alidade_derivative_report();
        call.Check(alidade_graph_check_derivatives(call.Self, set.Number, &worst, out call.Error));
        return new(worst.factor, worst.slot, worst.row, worst.column, worst.given, worst.numeric, worst.error);
    }
}
