namespace Alidade;

/// <summary>The points of a PCD, PLY, LAS, KITTI or text file, in memory of their own.</summary>
public sealed unsafe class CloudFile : NativeObject
{
    private CloudFile(NativeHandle handle) : base(handle) { }

    /// <summary>The arrays are the file's own, and throw once it has been disposed of.</summary>
    public Fields Fields
    {
        get
        {
            using var call = new Call(this);
            var view = new alidade_cloud_view();
            call.Check(alidade_cloud_file_view(call.Self, &view, out call.Error));
            return Fields.LentBy(Handle, view);
        }
    }

    /// <summary>The options are those of "cloud_read".</summary>
    public static CloudFile Read(string path, Options? options = null)
    {
        using var call = new Call();
        Status status = alidade_cloud_file_read(call.Text(path), call.In(options), out nint made, out call.Error);
        return new(call.Own(status, made, alidade_cloud_file_release));
    }

    /// <summary>
    /// Writes a host cloud, whole or not at all, with the options of "cloud_write". What <paramref name="like"/>
    /// said beside its points is carried over.
    /// </summary>
    public static void Write(string path, Fields cloud, Options? options = null, CloudFile? like = null)
    {
        using var call = new Call();
        call.Check(alidade_cloud_file_write(
            call.Text(path), call.Cloud(cloud), call.Hold(like), call.In(options), out call.Error));
    }

    public CloudFileInfo Describe()
    {
        using var call = new Call(this);
        var info = new alidade_cloud_file_info();
        call.Check(alidade_cloud_file_describe(call.Self, &info, out call.Error));
        LasInfo? las = info.las_point_format < 0
            ? null
            : new(
                info.las_point_format, ReadValues(info.las_scale, 3), ReadValues(info.las_offset, 3), LasRecords(call));
        return new(ReadText(info.format), ReadText(info.encoding), ReadText(info.passed_over), info.width, info.height,
            ReadValues(info.viewpoint, 7), las);
    }

    private static List<LasRecord> LasRecords(Call call)
    {
        List<LasRecord> records = [];
        var record = new alidade_las_record();
        while (call.Found(alidade_cloud_file_las_record(call.Self, records.Count, &record, out call.Error)))
        {
            records.Add(new(ReadText(record.user), record.number, ReadText(record.description),
                ReadValues((byte*)record.data, record.size)));
        }
        return records;
    }
}

/// <summary>Height is 1 unless the cloud is organised. Viewpoint is x, y, z, qw, qx, qy, qz.</summary>
public sealed record CloudFileInfo(
    string Format, string Encoding, string PassedOver, long Width, long Height, IReadOnlyList<double> Viewpoint,
    LasInfo? Las);

/// <summary>The positions have the scale and the offset applied already.</summary>
public sealed record LasInfo(
    int PointFormat, IReadOnlyList<double> Scale, IReadOnlyList<double> Offset, IReadOnlyList<LasRecord> Records);

public sealed record LasRecord(string User, int Number, string Description, ReadOnlyMemory<byte> Data);
