namespace Alidade;

/// <summary>Asks for blocks of the Hessian or of its inverse.</summary>
/// <param name="RowSet">The set of the blocks' rows.</param>
/// <param name="ColumnSet">The set of their columns.</param>
/// <param name="Blocks">Receives a row for each block, with its entries by rows.</param>
/// <param name="Variables">
/// Each block's two variables. Within one set, one column or none asks for diagonal blocks.
/// </param>
public readonly record struct BlockRequest(
    VariableSet RowSet, VariableSet ColumnSet, ArrayMemory Blocks, ArrayMemory? Variables = null);

/// <summary>Unless RankDefect is 0 there is no covariance, and the blocks are NaN.</summary>
public readonly record struct CovarianceInfo(int RankDefect, long Unknowns);

public readonly record struct ModelInfo(long Rows, long Columns, double Cost);

// The linear model of alidade/model.h. Options are those of the owner "model".
public sealed unsafe partial class Graph
{
    /// <summary>NaN if a factor in use has no value.</summary>
    public double Cost(Options? options = null)
    {
        using var call = new Call(this);
        double cost;
        call.Check(alidade_graph_cost(call.Self, call.In(options), &cost, out call.Error));
        return cost;
    }

    /// <summary>Marginal covariances, in the coordinates of a step.</summary>
    public CovarianceInfo Covariance(IReadOnlyList<BlockRequest> requests, Options? options = null)
    {
        using var call = new Call(this);
        var info = new alidade_covariance_info();
        call.Check(alidade_graph_covariance(
            call.Self, call.In(options), ToNative(call, requests), requests.Count, &info, out call.Error));
        return new(info.rank_defect, info.unknowns);
    }

    /// <summary>Makes the model, which lasts while the state is only stepped, written or restored.</summary>
    public ModelInfo Linearize(Options? options = null)
    {
        using var call = new Call(this);
        var info = new alidade_model_info();
        call.Check(alidade_graph_linearize(call.Self, call.In(options), &info, out call.Error));
        return new(info.rows, info.columns, info.cost);
    }

    /// <summary>Writes J'Pr and the diagonal of J'PJ.</summary>
    public void Gradient(ArraySpan gradient = default, ArraySpan hessianDiagonal = default)
    {
        using var call = new Call(this);
        fixed (byte* gradientData = gradient, diagonalData = hessianDiagonal)
        {
            call.Check(alidade_graph_gradient(
                call.Self, call.Out(gradient, gradientData), call.Out(hessianDiagonal, diagonalData), out call.Error));
        }
    }

    public void HessianBlocks(IReadOnlyList<BlockRequest> requests)
    {
        using var call = new Call(this);
        call.Check(alidade_graph_hessian_blocks(call.Self, ToNative(call, requests), requests.Count, out call.Error));
    }

    /// <summary>rows = J columns</summary>
    public void Multiply(ArraySpan columns, ArraySpan rows)
    {
        using var call = new Call(this);
        fixed (byte* from = columns, to = rows)
        {
            call.Check(alidade_graph_multiply(call.Self, call.In(columns, from), call.Out(rows, to), out call.Error));
        }
    }

    /// <summary>columns = J'P rows</summary>
    public void MultiplyTransposed(ArraySpan rows, ArraySpan columns)
    {
        using var call = new Call(this);
        fixed (byte* from = rows, to = columns)
        {
            call.Check(alidade_graph_multiply_transposed(
                call.Self, call.In(rows, from), call.Out(columns, to), out call.Error));
        }
    }

    /// <summary>Moves the state along its manifolds. Fixed coordinates stay, and bounds hold.</summary>
    public void ApplyStep(ArraySpan step)
    {
        using var call = new Call(this);
        fixed (byte* data = step)
        {
            call.Check(alidade_graph_apply_step(call.Self, call.In(step, data), out call.Error));
        }
    }

    /// <summary>Keeps one copy of the state for <see cref="Restore"/>, until variables are added or removed.</summary>
    public void BackUp()
    {
        using var call = new Call(this);
        call.Check(alidade_graph_back_up(call.Self, out call.Error));
    }

    public void Restore()
    {
        using var call = new Call(this);
        call.Check(alidade_graph_restore(call.Self, out call.Error));
    }

    private static alidade_block_request* ToNative(Call call, IReadOnlyList<BlockRequest> requests) =>
        call.List(requests, request => new alidade_block_request
        {
            row_set = request.RowSet.Number,
            column_set = request.ColumnSet.Number,
            variables = call.In(request.Variables),
            blocks = call.Out(request.Blocks),
        });
}
