using System.Buffers;

namespace Alidade;

/// <summary>
/// A typed, strided array that can be stored, as in a list of sets or a cloud's fields. It refers to its memory
/// and does not copy it. <see cref="Matrix"/> makes them.
/// </summary>
public sealed unsafe class ArrayMemory
{
    internal ArrayMemory(alidade_array layout, long offset, bool writable, Func<MemoryHandle> pin)
    {
        Layout = layout;
        Offset = offset;
        IsWritable = writable;
        Pin = pin;
        Shape = ReadValues(layout.shape, layout.rank).AsReadOnly();
        Strides = ReadValues(layout.strides, layout.rank).AsReadOnly();
    }

    public ElementType Type => Layout.type;

    public DeviceKind Device => Layout.device;

    public IReadOnlyList<long> Shape { get; }

    /// <summary>In bytes.</summary>
    public IReadOnlyList<long> Strides { get; }

    public bool IsWritable { get; }

    internal alidade_array Layout { get; }

    /// <summary>The bytes from the pinned address to the first element.</summary>
    internal long Offset { get; }

    internal Func<MemoryHandle> Pin { get; }

    internal long Rows => Layouts.Extent(Layout, 0);

    /// <summary>One column of a matrix, in the same memory.</summary>
    public ArrayMemory Column(int column)
    {
        if (Shape.Count != 2 || column < 0 || column >= Shape[1])
        {
            throw new ArgumentOutOfRangeException(
                nameof(column), $"An array of the shape ({string.Join(", ", Shape)}) has no column {column}.");
        }
        return new(Layout with { rank = 1 }, Offset + (column * Strides[1]), IsWritable, Pin);
    }

    /// <summary>Copies a host array's elements, by rows. <typeparamref name="T"/> must be their type.</summary>
    public T[] ToArray<T>() where T : unmanaged
    {
        if (ElementTypes.Of<T>() != Type || Device != DeviceKind.Cpu)
        {
            throw new InvalidOperationException(
                $"The array has {Type.Name()} on {Device}, not {ElementTypes.Of<T>().Name()} on the host.");
        }
        var copy = new T[Shape.Aggregate(1L, (count, extent) => checked(count * extent))];
        using MemoryHandle pinned = Pin();
        if (copy.Length > 0)
        {
            Gather<T>((byte*)pinned.Pointer + Offset, 0, copy);
        }
        return copy;
    }

    private void Gather<T>(byte* from, int axis, Span<T> to) where T : unmanaged
    {
        if (axis == Shape.Count || (axis == Shape.Count - 1 && Strides[axis] == sizeof(T)))
        {
            new ReadOnlySpan<T>(from, to.Length).CopyTo(to);
            return;
        }
        int each = to.Length / (int)Shape[axis];
        for (int done = 0; done < to.Length; done += each, from += Strides[axis])
        {
            Gather(from, axis + 1, to.Slice(done, each));
        }
    }
}
