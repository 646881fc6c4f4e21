namespace Alidade;

/// <summary>Sets of descriptors that are uploaded once and matched many times.</summary>
public sealed unsafe class Collection(Context context, Options? options = null) : NativeObject(Create(context, options))
{
    /// <summary>Copies sets to the numbers from <paramref name="first"/> on, which appends or replaces.</summary>
    public void Put(int first, IReadOnlyList<ArrayMemory> descriptors, IReadOnlyList<ArrayMemory>? keypoints = null)
    {
        using var call = new Call(this);
        call.Check(alidade_collection_put(call.Self, first, descriptors.Count, call.In(descriptors),
            call.OneForEach(keypoints, descriptors), out call.Error));
    }

    public CollectionInfo Describe()
    {
        using var call = new Call(this);
        var info = new alidade_collection_info();
        call.Check(alidade_collection_describe(call.Self, &info, out call.Error));
        return new(info.set_count, info.device_bytes, info.host_bytes);
    }

    private static NativeHandle Create(Context context, Options? options)
    {
        using var call = new Call(context);
        Status status = alidade_collection_create(call.Self, call.In(options), out nint made, out call.Error);
        return call.Own(status, made, alidade_collection_release);
    }
}

/// <summary>HostBytes are of the sets that found no room on the device.</summary>
public readonly record struct CollectionInfo(int SetCount, long DeviceBytes, long HostBytes);
