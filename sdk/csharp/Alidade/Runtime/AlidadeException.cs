namespace Alidade;

/// <summary>A failure of the library. The message says what was wrong, and the cure.</summary>
public sealed class AlidadeException(Status status, string message) : Exception(message)
{
    public Status Status { get; } = status;
}
