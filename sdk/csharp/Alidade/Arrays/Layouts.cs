namespace Alidade;

/// <summary>Shapes and strides, apart from the memory that they describe.</summary>
internal static unsafe class Layouts
{
    /// <summary>1 for an axis that the array lacks.</summary>
    public static long Extent(alidade_array layout, int axis) => axis < layout.rank ? layout.shape[axis] : 1;

    public static alidade_array Packed<T>(int length, int? columns) where T : unmanaged
    {
        if (columns is not int width)
        {
            return Strided(ElementTypes.Of<T>(), [length], [sizeof(T)]);
        }
        if (width < 1 || length % width != 0)
        {
            throw new ArgumentException($"{length} elements do not make rows of {width}.", nameof(columns));
        }
        return ByRows<T>(length / width, width);
    }

    public static alidade_array ByRows<T>(long rows, long columns) where T : unmanaged =>
        Strided(ElementTypes.Of<T>(), [rows, columns], [columns * sizeof(T), sizeof(T)]);

    public static alidade_array Strided(ElementType type, ReadOnlySpan<long> shape, ReadOnlySpan<long> strides)
    {
        if (shape.Length > ALIDADE_MAX_RANK || strides.Length != shape.Length)
        {
            throw new ArgumentException($"An array has up to {ALIDADE_MAX_RANK} axes, each with a stride.");
        }
        var layout = new alidade_array { type = type, rank = shape.Length };
        for (int axis = 0; axis < shape.Length; axis++)
        {
            ArgumentOutOfRangeException.ThrowIfNegative(shape[axis], nameof(shape));
            layout.shape[axis] = shape[axis];
            layout.strides[axis] = strides[axis];
        }
        return layout;
    }

    /// <summary>Whether every element lies within a buffer of so many bytes.</summary>
    public static bool Fits(alidade_array layout, long offset, long bytes)
    {
        Int128 lowest = offset;
        Int128 highest = offset;
        for (int axis = 0; axis < layout.rank; axis++)
        {
            if (layout.shape[axis] == 0)
            {
                return true;
            }
            Int128 reach = (Int128)(layout.shape[axis] - 1) * layout.strides[axis];
            lowest = checked(lowest + Int128.Min(reach, 0));
            highest = checked(highest + Int128.Max(reach, 0));
        }
        return lowest >= 0 && highest + layout.type.Size() <= bytes;
    }
}
