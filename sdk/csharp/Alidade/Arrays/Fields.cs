namespace Alidade;

/// <summary>Named arrays: a point cloud, or the constants of a set of factors.</summary>
public sealed class Fields : OrderedDictionary<string, ArrayMemory>
{
    /// <summary>The rows of the first field, which for a cloud are its points.</summary>
    public long Rows => Count == 0 ? 0 : GetAt(0).Value.Rows;

    /// <summary>A cloud whose x, y and z are a matrix's first three columns.</summary>
    public static Fields FromPositions(ArrayMemory positions) =>
        new() { ["x"] = positions.Column(0), ["y"] = positions.Column(1), ["z"] = positions.Column(2) };

    internal static unsafe Fields LentBy(NativeHandle owner, alidade_cloud_view view)
    {
        var fields = new Fields();
        foreach (alidade_named_array field in ReadValues(view.fields, view.field_count))
        {
            fields.Add(ReadText(field.name), owner.Lend(*field.values));
        }
        return fields;
    }
}
