using System.Runtime.InteropServices;

namespace Alidade.Interop;

internal static unsafe class LogCallback
{
    [ThreadStatic]
    private static bool running;

    /// <summary><paramref name="user"/> is a weak handle to the context's gate.</summary>
    [UnmanagedCallersOnly]
    public static void Receive(void* user, LogLevel level, byte* message)
    {
        if (GCHandle.FromIntPtr((nint)user).Target is not Gate gate)
        {
            return;
        }
        running = true;
        try
        {
            gate.Log?.Invoke(level, ReadText(message));
        }
        catch (Exception exception)
        {
            gate.Keep(exception);
        }
        running = false;
    }

    /// <summary>The C API forbids such a call, and on a worker thread it would wait for ever.</summary>
    public static void RefuseCallsFromWithin()
    {
        if (running)
        {
            throw new InvalidOperationException("A log handler must not call Alidade.");
        }
    }
}
