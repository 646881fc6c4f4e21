using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Alidade.Interop;

/// <summary>Reports a solve's iterations, and stops it on a cancellation or an exception.</summary>
internal sealed unsafe class ProgressCallback(IProgress<SolveProgress>? progress, CancellationToken cancellation)
{
    public ExceptionDispatchInfo? Failure { get; private set; }

    /// <summary><paramref name="user"/> is a handle to an instance.</summary>
    [UnmanagedCallersOnly]
    public static int Receive(void* user, alidade_progress* now) =>
        GCHandle<ProgressCallback>.FromIntPtr((nint)user).Target.Continue(*now) ? 0 : 1;

    private bool Continue(alidade_progress now)
    {
        try
        {
            progress?.Report(SolveProgress.From(now));
        }
        catch (Exception exception)
        {
            Failure ??= ExceptionDispatchInfo.Capture(exception);
        }
        return Failure is null && !cancellation.IsCancellationRequested;
    }
}
