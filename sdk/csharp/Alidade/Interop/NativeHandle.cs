using System.Buffers;
using System.Runtime.InteropServices;

namespace Alidade.Interop;

/// <summary>Owns one of the library's objects, and lends out its memory.</summary>
internal sealed unsafe class NativeHandle : SafeHandle
{
    private readonly Action<nint> release;
    private long generation;

    public NativeHandle(nint pointer, Action<nint> release, Gate? gate = null) : base(0, ownsHandle: true)
    {
        this.release = release;
        Gate = gate ?? new Gate();
        SetHandle(pointer);
    }

    public Gate Gate { get; }

    public override bool IsInvalid => handle == 0;

    /// <summary>Keeps the object from being released until the result is disposed of.</summary>
    public MemoryHandle Hold() => Hold(handle);

    /// <summary>Wraps an array of this object's, which is refused after a release or <see cref="EndLoans"/>.</summary>
    public ArrayMemory Lend(alidade_array array)
    {
        long lentIn = generation;
        nint data = (nint)array.data;
        return new ArrayMemory(array, 0, writable: false, () => lentIn == generation
            ? Hold(data)
            : throw new InvalidOperationException("The array's owner has been filled again. Ask it for a new view."));
    }

    public void EndLoans() => generation++;

    protected override bool ReleaseHandle()
    {
        nint pointer = handle;
        Gate.Release(() => release(pointer));
        return true;
    }

    private MemoryHandle Hold(nint pointer) => new((void*)pointer, default, new Reference(this));

    private sealed class Reference : IPinnable
    {
        private readonly NativeHandle owner;

        public Reference(NativeHandle owner)
        {
            bool added = false;
            owner.DangerousAddRef(ref added);
            this.owner = owner;
        }

        public MemoryHandle Pin(int elementIndex) => throw new NotSupportedException();

        public void Unpin() => owner.DangerousRelease();
    }
}
