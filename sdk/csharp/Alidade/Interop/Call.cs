namespace Alidade.Interop;

/// <summary>One use of the library. It takes its object's turn, and makes exceptions of failures.</summary>
internal sealed unsafe class Call : Arguments
{
    /// <summary>Goes last in each function that can fail.</summary>
    public nint Error;

    private readonly Gate? gate;
    private NativeHandle? options;

    public Call(NativeObject? self = null)
    {
        LogCallback.RefuseCallsFromWithin();
        Self = Hold(self);
        gate = self?.Handle.Gate;
        gate?.Enter();
    }

    public nint Self { get; }

    public void Check(Status status)
    {
        AlidadeException? failure = status == Status.Ok ? null : TakeError();
        gate?.ThrowKept();
        if (failure is not null)
        {
            throw failure;
        }
    }

    /// <summary>Checks a call that makes an object, which is released if a callback has thrown.</summary>
    public NativeHandle Own(Status status, nint made, Action<nint> release, Gate? ownGate = null)
    {
        var handle = new NativeHandle(status == Status.Ok ? made : 0, release, ownGate ?? gate);
        try
        {
            Check(status);
            return handle;
        }
        catch
        {
            handle.Dispose();
            throw;
        }
    }

    /// <summary>False past the end of one of the library's lists.</summary>
    public bool Found(Status status)
    {
        if (status == Status.NotFound)
        {
            alidade_error_release(Error);
            return false;
        }
        Check(status);
        return true;
    }

    public nint In(Options? given)
    {
        if (given is null)
        {
            return 0;
        }
        options = Own(alidade_options_create(out nint set, out Error), set, alidade_options_release);
        foreach ((string name, OptionValue value) in given)
        {
            Check(value.Value switch
            {
                long integer => alidade_options_set_integer(set, Text(name), integer, out Error),
                double real => alidade_options_set_real(set, Text(name), real, out Error),
                var text => alidade_options_set_text(set, Text(name), Text((string?)text), out Error),
            });
        }
        return set;
    }

    public override void Dispose()
    {
        options?.Dispose();
        base.Dispose();
        gate?.Exit();
    }

    private AlidadeException TakeError()
    {
        var exception = new AlidadeException(alidade_error_status(Error), ReadText(alidade_error_message(Error)));
        alidade_error_release(Error);
        return exception;
    }
}
