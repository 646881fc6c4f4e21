using System.Buffers;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Alidade;

/// <summary>
/// Describes memory as an array, without a copy. With columns it is stored by rows; without, of rank 1.
/// </summary>
public static unsafe class Matrix
{
    public static ArrayMemory Of<T>(T[] values, int? columns = null) where T : unmanaged =>
        Of((values ?? throw new ArgumentNullException(nameof(values))).AsMemory(), columns);

    public static ArrayMemory Of<T>(Memory<T> values, int? columns = null) where T : unmanaged =>
        new(Layouts.Packed<T>(values.Length, columns), 0, writable: true, values.Pin);

    public static ArrayMemory Of<T>(ReadOnlyMemory<T> values, int? columns = null) where T : unmanaged =>
        new(Layouts.Packed<T>(values.Length, columns), 0, writable: false, values.Pin);

    public static ArrayMemory Of<T>(T[,] values) where T : unmanaged =>
        new(Layouts.ByRows<T>(values.GetLength(0), values.GetLength(1)), 0, writable: true, () =>
        {
            var pin = GCHandle.Alloc(values, GCHandleType.Pinned);
            return new MemoryHandle((void*)pin.AddrOfPinnedObject(), pin);
        });

    public static ArraySpan Of<T>(Span<T> values, int? columns = null) where T : unmanaged =>
        Lend<T>(values, columns, writable: true);

    public static ArraySpan Of<T>(ReadOnlySpan<T> values, int? columns = null) where T : unmanaged =>
        Lend(values, columns, writable: false);

    /// <summary>Any view within a buffer, such as one member of its structs. Offset and strides are in bytes.</summary>
    public static ArrayMemory Strided<T>(
        Memory<T> buffer, ElementType type, long offset, ReadOnlySpan<long> shape, ReadOnlySpan<long> strides)
        where T : unmanaged
    {
        alidade_array layout = Layouts.Strided(type, shape, strides);
        return Layouts.Fits(layout, offset, (long)buffer.Length * sizeof(T))
            ? new(layout, offset, writable: true, buffer.Pin)
            : throw new ArgumentException("The view reaches outside its buffer.");
    }

    /// <summary>Native or device memory, which is not checked and which the caller keeps valid.</summary>
    public static ArrayMemory FromPointer(
        nint data, ElementType type, ReadOnlySpan<long> shape, ReadOnlySpan<long> strides,
        DeviceKind device = DeviceKind.Cpu, int deviceIndex = 0) =>
        Unowned(Layouts.Strided(type, shape, strides) with { device = device, device_index = deviceIndex }, data);

    /// <summary>The memory of a <c>DLTensor</c>, which the caller keeps valid.</summary>
    public static ArrayMemory FromDLPack(nint tensor)
    {
        using var call = new Call();
        var array = new alidade_array();
        call.Check(alidade_array_from_dlpack((void*)tensor, &array, out call.Error));
        return Unowned(array, (nint)array.data);
    }

    private static ArrayMemory Unowned(alidade_array layout, nint data) =>
        new(layout, 0, writable: true, () => new MemoryHandle((void*)data));

    private static ArraySpan Lend<T>(ReadOnlySpan<T> values, int? columns, bool writable) where T : unmanaged => new(
        ref Unsafe.As<T, byte>(ref MemoryMarshal.GetReference(values)), Layouts.Packed<T>(values.Length, columns),
        writable);
}
