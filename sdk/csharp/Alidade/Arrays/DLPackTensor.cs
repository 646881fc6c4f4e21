namespace Alidade;

/// <summary>
/// Shows an array to another library as a <c>DLTensor</c>. It stays pinned until this is disposed of.
/// </summary>
public sealed unsafe class DLPackTensor : IDisposable
{
    internal const int TensorBytes = 48;
    private readonly Arguments kept = new();

    public DLPackTensor(ArrayMemory array)
    {
        using var call = new Call();
        try
        {
            Address = (nint)kept.Allocate<byte>(TensorBytes);
            call.Check(alidade_array_to_dlpack(
                kept.In(array), (void*)Address, kept.Allocate<long>(2 * ALIDADE_MAX_RANK), out call.Error));
        }
        catch
        {
            Dispose();
            throw;
        }
    }

    /// <summary>Of the <c>DLTensor</c>; 0 after disposal.</summary>
    public nint Address { get; private set; }

    public void Dispose()
    {
        Address = 0;
        kept.Dispose();
    }
}
