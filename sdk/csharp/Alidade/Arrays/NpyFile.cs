namespace Alidade;

/// <summary>The array of a NumPy <c>.npy</c> file, in memory of its own.</summary>
public sealed unsafe class NpyFile : NativeObject
{
    private NpyFile(NativeHandle handle) : base(handle) { }

    /// <summary>It lasts until the file is converted or disposed of.</summary>
    public ArrayMemory Array
    {
        get
        {
            using var call = new Call(this);
            var array = new alidade_array();
            call.Check(alidade_npy_describe(call.Self, &array, out call.Error));
            return Handle.Lend(array);
        }
    }

    public static NpyFile Read(string path)
    {
        using var call = new Call();
        return new(
            call.Own(alidade_npy_read(call.Text(path), out nint made, out call.Error), made, alidade_npy_release));
    }

    /// <summary>Changes the elements to float32, float64 or uint8. A value that does not fit changes nothing.</summary>
    public void Convert(ElementType type)
    {
        using var call = new Call(this);
        call.Check(alidade_npy_convert(call.Self, type, out call.Error));
        Handle.EndLoans();
    }
}
