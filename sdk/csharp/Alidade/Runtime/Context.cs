using System.Runtime.InteropServices;

namespace Alidade;

/// <summary>
/// One device with its threads, its pool of memory and its plugins. Calls on it, and on all that is made from
/// it, take turns. Separate contexts run at once.
/// </summary>
public sealed unsafe partial class Context : NativeObject
{
    private readonly GCHandle logTarget;

    /// <summary>The options are those of "context", such as "device". A request for CUDA never falls back.</summary>
    public Context(Options? options = null) : base(Create(options, out GCHandle target)) => logTarget = target;

    public ContextInfo Describe()
    {
        using var call = new Call(this);
        var info = new alidade_context_info();
        call.Check(alidade_context_describe(call.Self, &info, out call.Error));
        return new(info.device_kind, info.device_index, info.threads, ReadText(info.device),
            ReadText(info.device_model), ReadText(info.cuda_failure), info.bytes_in_use, info.bytes_reserved,
            info.peak_bytes_reserved, info.allocations);
    }

    /// <summary>
    /// Sends messages to a handler, or nowhere. It may run on any thread, and must not call Alidade. What it
    /// throws comes out of the call that logged, once that has done its work.
    /// </summary>
    public void SetLog(Action<LogLevel, string>? handler, LogLevel least = LogLevel.Info)
    {
        using var call = new Call(this);
        call.Check(alidade_context_set_log(call.Self, least, handler is null ? null : &LogCallback.Receive,
            (void*)GCHandle.ToIntPtr(logTarget), out call.Error));
        Handle.Gate.Log = handler;
    }

    /// <summary>Puts later work on a <c>cudaStream_t</c>, which must outlive its use; 0 is the context's own.</summary>
    public void SetStream(nint stream)
    {
        using var call = new Call(this);
        call.Check(alidade_context_set_stream(call.Self, (void*)stream, out call.Error));
    }

    /// <summary>Gives the pool's unused memory back to the system.</summary>
    public void Trim()
    {
        using var call = new Call(this);
        call.Check(alidade_context_trim(call.Self, out call.Error));
    }

    private static NativeHandle Create(Options? options, out GCHandle logTarget)
    {
        using var call = new Call();
        call.Check(alidade_context_create(call.In(options), out nint made, out call.Error));
        var gate = new Gate();
        // Weak, so that a handler which refers to its context does not keep it for ever.
        GCHandle target = logTarget = GCHandle.Alloc(gate, GCHandleType.Weak);
        return new NativeHandle(made, context =>
        {
            alidade_context_release(context);
            target.Free();
        }, gate);
    }
}

/// <summary>Bytes are those of the pool. CudaFailure says why the device "auto" could not use CUDA.</summary>
public sealed record ContextInfo(
    DeviceKind DeviceKind, int DeviceIndex, int Threads, string Device, string DeviceModel, string CudaFailure,
    long BytesInUse, long BytesReserved, long PeakBytesReserved, long Allocations);
