namespace Alidade;

public sealed record PluginInfo(string Name, string Version, string File, IReadOnlyList<ComponentInfo> Components);

/// <summary>Each shape is null unless the component is of its kind.</summary>
public sealed record ComponentInfo(
    ComponentKind Kind, string Name, IReadOnlyList<DeviceKind> Devices, FactorShape? Factor, VariableShape? Variable,
    LossShape? Loss, IReadOnlyList<ElementType> ElementTypes, long ArrayCount)
{
    internal static unsafe ComponentInfo From(alidade_component_info info) => new(
        info.kind, ReadText(info.name),
        [.. Enum.GetValues<DeviceKind>().Where(kind => (info.devices >> (int)kind & 1) != 0)],
        info.factor_shape == null ? null : FactorShape.From(*info.factor_shape),
        info.variable_shape == null ? null : VariableShape.From(*info.variable_shape),
        info.loss_shape == null ? null : LossShape.From(*info.loss_shape),
        [.. Enum.GetValues<ElementType>().Where(type => (info.element_types >> (int)type & 1) != 0)],
        info.array_count);
}

/// <summary>A null size is one that each set of factors settles. Without a count, one slot stands for each.</summary>
public sealed record FactorShape(
    int? ResidualSize, int? SlotCount, IReadOnlyList<SlotShape> Slots, IReadOnlyList<FieldShape> Constants,
    IReadOnlyList<FieldShape> Shared, string? G2oTag)
{
    internal static unsafe FactorShape From(alidade_factor_shape shape)
    {
        int? slotCount = Settled(shape.slot_count);
        var slots = ReadStrided(shape.slots, slotCount ?? 1)
            .Select(slot => new SlotShape(ReadText(slot.variable_type), Settled(slot.size), slot.tangent_size));
        return new(Settled(shape.residual_size), slotCount, [.. slots], FieldsOf(*shape.constants),
            FieldsOf(*shape.shared), ReadOptionalText(shape.g2o_tag));
    }

    private static int? Settled(long size) => size == ALIDADE_DYNAMIC ? null : (int)size;

    private static unsafe FieldShape[] FieldsOf(alidade_record record) =>
        [.. ReadStrided(record.fields, record.field_count)
            .Select(field => new FieldShape(ReadText(field.name), field.type, Settled(field.count)))];

    // A plugin may come from later headers, so the stride is its own struct_size.
    private static unsafe T[] ReadStrided<T>(T* first, long count) where T : unmanaged
    {
        var all = new T[count];
        for (int i = 0; i < count; i++)
        {
            all[i] = *(T*)((byte*)first + (i * *(uint*)first));
        }
        return all;
    }
}

/// <summary>TangentSize is 0 if the Jacobian is by the value's own coordinates.</summary>
public sealed record SlotShape(string VariableType, int? Size, long TangentSize);

public sealed record FieldShape(string Name, ElementType Type, int? Count);

/// <summary>Identity is empty if the type has none.</summary>
public sealed record VariableShape(
    int Size, int TangentSize, int AdditiveSize, IReadOnlyList<double> Identity, string? G2oTag)
{
    internal static unsafe VariableShape From(alidade_variable_shape shape) => new(
        shape.size, shape.tangent_size, shape.additive_size, ReadValues(shape.identity, shape.size),
        ReadOptionalText(shape.g2o_tag));
}

/// <summary>Each parameter must be above its limit, if there are limits.</summary>
public sealed record LossShape(int ParameterCount, IReadOnlyList<double> Limits)
{
    internal static unsafe LossShape From(alidade_loss_shape shape) =>
        new(shape.parameter_count, ReadValues(shape.limits, shape.parameter_count));
}
