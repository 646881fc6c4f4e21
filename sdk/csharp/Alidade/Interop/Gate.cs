using System.Collections.Concurrent;
using System.Runtime.ExceptionServices;

namespace Alidade.Interop;

/// <summary>
/// Enforces "one thread per context" for a context and all that is made from it. Even a program with one
/// thread needs that, since finalisers run on another.
/// </summary>
internal sealed class Gate
{
    private readonly Lock turn = new();
    private readonly ConcurrentQueue<Action> releases = new();
    private ExceptionDispatchInfo? callbackFailure;

    public Action<LogLevel, string>? Log { get; set; }

    public void Enter() => turn.Enter();

    public void Exit()
    {
        turn.Exit();
        RunReleases();
    }

    /// <summary>Releases now, or else when the present call ends, so that no finaliser waits for a solve.</summary>
    public void Release(Action release)
    {
        releases.Enqueue(release);
        RunReleases();
    }

    /// <summary>Keeps the first exception of a callback until the library has returned.</summary>
    public void Keep(Exception exception) =>
        Interlocked.CompareExchange(ref callbackFailure, ExceptionDispatchInfo.Capture(exception), null);

    public void ThrowKept() => Interlocked.Exchange(ref callbackFailure, null)?.Throw();

    private void RunReleases()
    {
        while (!releases.IsEmpty && !turn.IsHeldByCurrentThread && turn.TryEnter())
        {
            while (releases.TryDequeue(out Action? release))
            {
                release();
            }
            turn.Exit();
        }
    }
}
