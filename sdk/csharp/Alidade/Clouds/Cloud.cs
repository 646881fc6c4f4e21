namespace Alidade;

/// <summary>A filter's result, on the host or the context's device. Used again, it keeps its memory.</summary>
public sealed unsafe class Cloud(Context context, DeviceKind device = DeviceKind.Cpu)
    : NativeObject(Create(context, device))
{
    /// <summary>The arrays are the cloud's own, and throw once it has been filled again or disposed of.</summary>
    public Fields Fields
    {
        get
        {
            using var call = new Call(this);
            return Fields.LentBy(Handle, *Describe(call).view);
        }
    }

    /// <summary>
    /// Replaces the content by what a filter such as "voxel-grid" makes of the input, which may be its own.
    /// </summary>
    public void Filter(string filter, Fields input, Options? options = null)
    {
        using var call = new Call(this);
        Status status =
            alidade_filter_cloud(call.Text(filter), call.Cloud(input), call.In(options), call.Self, out call.Error);
        if (status == Status.Ok)
        {
            Handle.EndLoans();
        }
        call.Check(status);
    }

    public CloudInfo Describe()
    {
        using var call = new Call(this);
        alidade_cloud_info info = Describe(call);
        ArrayMemory? destinations = null;
        if (info.destinations != null)
        {
            alidade_array column = Layouts.Strided(ElementType.Int32, [info.points_in], [sizeof(int)]);
            int deviceIndex = info.view->field_count > 0 ? info.view->fields[0].values->device_index : 0;
            destinations =
                Handle.Lend(column with { data = info.destinations, device = info.device, device_index = deviceIndex });
        }
        return new(
            info.device, info.view->point_count, info.points_in, info.not_finite, info.reordered != 0, destinations);
    }

    private static alidade_cloud_info Describe(Call call)
    {
        var info = new alidade_cloud_info();
        call.Check(alidade_cloud_describe(call.Self, &info, out call.Error));
        return info;
    }

    private static NativeHandle Create(Context context, DeviceKind device)
    {
        using var call = new Call(context);
        return call.Own(
            alidade_cloud_create(call.Self, device, out nint made, out call.Error), made, alidade_cloud_release);
    }
}

/// <summary>Destinations, if an option asked for them, have the row that each input point went into, or -1.</summary>
public sealed record CloudInfo(
    DeviceKind Device, long Points, long PointsIn, long NotFinite, bool Reordered, ArrayMemory? Destinations);
