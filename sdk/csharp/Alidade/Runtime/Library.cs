namespace Alidade;

/// <summary>What needs no context.</summary>
public static unsafe class Library
{
    public const int AbiVersion = ALIDADE_ABI_VERSION;

    /// <summary>The release of the libalidade that is loaded.</summary>
    public static Version Version => new(ReadText(alidade_version()));

    /// <summary>Starts the driver. Where there is no device, <paramref name="whyNone"/> says why.</summary>
    public static int CountCudaDevices(out string? whyNone)
    {
        using var call = new Call();
        int count = 0;
        whyNone = null;
        try
        {
            call.Check(alidade_count_cuda_devices(&count, out call.Error));
        }
        catch (AlidadeException exception) when (exception.Status == Status.DeviceError)
        {
            whyNone = exception.Message;
        }
        return count;
    }
}
