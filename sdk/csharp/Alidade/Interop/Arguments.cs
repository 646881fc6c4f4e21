using System.Buffers;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

namespace Alidade.Interop;

/// <summary>Puts arguments in C's form, and keeps them in place until it is disposed of.</summary>
internal unsafe class Arguments : IDisposable
{
    private readonly List<MemoryHandle> pins = [];
    private readonly List<nint> allocations = [];

    public T* Allocate<T>(int count) where T : unmanaged
    {
        allocations.Add((nint)NativeMemory.AllocZeroed((nuint)count, (nuint)sizeof(T)));
        return (T*)allocations[^1];
    }

    /// <summary>A C array, or NULL for a null list.</summary>
    public TNative* List<T, TNative>(IReadOnlyList<T>? items, Func<T, TNative> convert) where TNative : unmanaged
    {
        if (items is null)
        {
            return null;
        }
        int count = items.Count;
        TNative* list = Allocate<TNative>(count);
        for (int i = 0; i < count; i++)
        {
            list[i] = convert(items[i]);
        }
        return list;
    }

    public byte* Text(string? text)
    {
        if (text is null)
        {
            return null;
        }
        if (text.Contains('\0', StringComparison.Ordinal))
        {
            throw new ArgumentException("A name, path or option cannot hold the character U+0000.");
        }
        int size = Encoding.UTF8.GetByteCount(text);
        byte* bytes = Allocate<byte>(size + 1);
        Encoding.UTF8.GetBytes(text, new Span<byte>(bytes, size));
        return bytes;
    }

    public nint Hold(NativeObject? item) => item is null ? 0 : (nint)Keep(item.Handle.Hold());

    /// <summary><paramref name="pinned"/> is what <c>fixed</c> gave for the array.</summary>
    public alidade_array* In(ArraySpan array, byte* pinned)
    {
        if (array.Memory is not null)
        {
            return In(array.Memory);
        }
        return array.IsAbsent ? null : Place(array.Layout with { data = pinned });
    }

    public alidade_array* In(ArrayMemory? array) => array is null ? null : Place(Pin(array));

    public alidade_array* Out(ArraySpan array, byte* pinned) =>
        array.IsAbsent || array.IsWritable
            ? In(array, pinned)
            : throw new ArgumentException("A read-only array cannot receive a result.");

    public alidade_array* Out(ArrayMemory array) => Out(array, null);

    /// <summary>A null entry becomes an array of rank 0, which stands for no mask.</summary>
    public alidade_array* In(IReadOnlyList<ArrayMemory?>? arrays) =>
        List(arrays, array => array is null ? new alidade_array { type = ElementType.UInt8 } : Pin(array));

    /// <summary>An optional list that C takes to be as long as another.</summary>
    public alidade_array* OneForEach(
        IReadOnlyList<ArrayMemory?>? arrays, IReadOnlyList<ArrayMemory> others,
        [CallerArgumentExpression(nameof(arrays))] string name = "") =>
        arrays is null || arrays.Count == others.Count
            ? In(arrays)
            : throw new ArgumentException($"There are {arrays.Count} arrays, but there must be {others.Count}.", name);

    public alidade_named_array* In(Fields? fields) =>
        List<KeyValuePair<string, ArrayMemory>, alidade_named_array>(
            fields, field => new() { name = Text(field.Key), values = In(field.Value) });

    public alidade_cloud_view* Cloud(Fields? fields) => fields is null
        ? null
        : Place(new alidade_cloud_view { field_count = fields.Count, point_count = fields.Rows, fields = In(fields) });

    public virtual void Dispose()
    {
        pins.ForEach(pin => pin.Dispose());
        pins.Clear();
        allocations.ForEach(allocation => NativeMemory.Free((void*)allocation));
        allocations.Clear();
    }

    private alidade_array Pin(ArrayMemory array) => array.Layout with { data = Keep(array.Pin()) + array.Offset };

    private byte* Keep(MemoryHandle pin)
    {
        pins.Add(pin);
        return (byte*)pin.Pointer;
    }

    private T* Place<T>(T value) where T : unmanaged
    {
        T* place = Allocate<T>(1);
        *place = value;
        return place;
    }
}
