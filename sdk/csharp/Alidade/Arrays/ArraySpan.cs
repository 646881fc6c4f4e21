using System.ComponentModel;

namespace Alidade;

/// <summary>
/// An array that is lent for one call: a span from <see cref="Matrix"/>, or any <see cref="ArrayMemory"/>.
/// The default value leaves an optional argument out.
/// </summary>
public readonly ref struct ArraySpan
{
    private readonly ref byte start;

    internal ArraySpan(ref byte start, alidade_array layout, bool writable)
    {
        this.start = ref start;
        Layout = layout;
        IsWritable = writable;
    }

    private ArraySpan(ArrayMemory memory)
    {
        Memory = memory;
        Layout = memory.Layout;
        IsWritable = memory.IsWritable;
    }

    internal ArrayMemory? Memory { get; }

    internal alidade_array Layout { get; }

    internal bool IsWritable { get; }

    internal bool IsAbsent => Layout.struct_size == 0;

    internal long Rows => Layouts.Extent(Layout, 0);

    internal long Columns => Layouts.Extent(Layout, 1);

    public static implicit operator ArraySpan(ArrayMemory? memory) => memory is null ? default : new(memory);

    [EditorBrowsable(EditorBrowsableState.Never)]
    public ref readonly byte GetPinnableReference() => ref start;
}
