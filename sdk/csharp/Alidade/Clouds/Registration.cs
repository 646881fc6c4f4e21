namespace Alidade;

/// <summary>Lays any number of source clouds on one target. The options are those of "registration".</summary>
public sealed unsafe class Registration(Context context, Options? options = null)
    : NativeObject(Create(context, options))
{
    /// <summary>Replaces the target by a copy of a cloud.</summary>
    public void SetTarget(Fields target)
    {
        using var call = new Call(this);
        call.Check(alidade_registration_set_target(call.Self, call.Cloud(target), out call.Error));
    }

    /// <summary>
    /// A guess is a 4 x 4 matrix by rows. An ending other than Aligned throws nothing, so look at it.
    /// </summary>
    public Alignment Register(Fields source, ReadOnlySpan<double> guess = default)
    {
        if (guess.Length is not (0 or 16))
        {
            throw new ArgumentException($"A guess has 16 numbers, not {guess.Length}.", nameof(guess));
        }
        using var call = new Call(this);
        var found = new alidade_alignment();
        fixed (double* data = guess)
        {
            call.Check(alidade_register(call.Self, call.Cloud(source), data, &found, out call.Error));
        }
        return new(found.ending, ReadText(found.reason), ReadValues(found.transform, 16), ReadValues(found.pose, 7),
            ReadValues(found.information, 36), found.points, found.inliers, found.rmse, found.overlap, found.constraint,
            found.leaf, found.max_distance, found.iterations);
    }

    /// <summary>Writes a row of 6 for each of the last alignment's inliers: its position, and its partner's.</summary>
    public void ReadInliers(ArraySpan pairs)
    {
        using var call = new Call(this);
        fixed (byte* data = pairs)
        {
            call.Check(alidade_registration_read_inliers(call.Self, call.Out(pairs, data), out call.Error));
        }
    }

    private static NativeHandle Create(Context context, Options? options)
    {
        using var call = new Call(context);
        Status status = alidade_registration_create(call.Self, call.In(options), out nint made, out call.Error);
        return call.Own(status, made, alidade_registration_release);
    }
}

/// <summary>
/// Transform is target_from_source by rows, and serves as the next guess. Pose and Information are as a factor
/// "se3.between" from the target to the source takes them.
/// </summary>
public sealed record Alignment(
    Ending Ending, string Reason, double[] Transform, double[] Pose, double[] Information, long Points, long Inliers,
    double Rmse, double Overlap, double Constraint, double Leaf, double MaxDistance, long Iterations);
