namespace Alidade;

/// <summary>
/// One of the library's objects. They may be disposed of in any order and from any thread; one that is in a
/// call is released when that returns.
/// </summary>
public abstract class NativeObject : IDisposable
{
    private protected NativeObject(NativeHandle handle) => Handle = handle;

    internal NativeHandle Handle { get; }

    public void Dispose()
    {
        Handle.Dispose();
        GC.SuppressFinalize(this);
    }
}
