using System.Globalization;

namespace Alidade;

/// <summary>Named options. The call that takes them refuses a name or a value that it does not know.</summary>
public sealed unsafe class Options : Dictionary<string, OptionValue>
{
    /// <summary>Lists the options of an owner such as "solve". A filter's need a context.</summary>
    public static IReadOnlyList<OptionInfo> Describe(string owner, Context? context = null)
    {
        using var call = new Call(context);
        byte* name = call.Text(owner);
        List<OptionInfo> all = [];
        var info = new alidade_option_info();
        while (call.Found(alidade_describe_option(call.Self, name, all.Count, &info, out call.Error)))
        {
            all.Add(new(ReadText(info.name), info.type, ReadText(info.help), ReadText(info.default_value),
                ReadText(info.choices).Split('|', StringSplitOptions.RemoveEmptyEntries), info.minimum, info.maximum));
        }
        return all;
    }

    /// <summary>Throws as the call that takes these options would.</summary>
    public void Check(string owner, Context? context = null)
    {
        using var call = new Call(context);
        call.Check(alidade_options_check(call.In(this), call.Self, call.Text(owner), out call.Error));
    }
}

/// <summary>An integer, a real, a flag, a text or a list of reals.</summary>
public readonly record struct OptionValue
{
    private OptionValue(object value) => Value = value;

    /// <summary>A long, a double or a string.</summary>
    public object? Value { get; }

    public static implicit operator OptionValue(long value) => new(value);

    public static implicit operator OptionValue(double value) => new(value);

    public static implicit operator OptionValue(bool value) => new(value ? 1L : 0L);

    public static implicit operator OptionValue(string value) => new(value);

    public static implicit operator OptionValue(double[] values) =>
        new(string.Join(',', values.Select(value => value.ToString(CultureInfo.InvariantCulture))));
}

/// <summary>There are no choices if any text is allowed. The limits of a number are inclusive.</summary>
public sealed record OptionInfo(
    string Name, OptionType Type, string Help, string Default, IReadOnlyList<string> Choices,
    double Minimum, double Maximum);
