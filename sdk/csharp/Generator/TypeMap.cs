namespace Alidade.Generator;

/// <summary>Spells C's types in C#.</summary>
internal sealed class TypeMap
{
    private readonly HashSet<string> opaque;

    private readonly Dictionary<string, string> names = new()
    {
        ["void"] = "void",
        ["char"] = "byte",
        ["float"] = "float",
        ["double"] = "double",
        ["int32_t"] = "int",
        ["int64_t"] = "long",
        ["uint32_t"] = "uint",
        ["uint64_t"] = "ulong",
    };

    public TypeMap(Header[] headers)
    {
        opaque = [.. headers.SelectMany(header => header.OpaqueTypes)];
        foreach (Alias alias in headers.SelectMany(header => header.Aliases))
        {
            names[alias.Name] = alias.Values.Length > 0 ? PascalCase(alias.Name) : names[alias.Type];
        }
        foreach (Structure structure in headers.SelectMany(header => header.Structures))
        {
            names[structure.Name] = structure.Name;
        }
        foreach (Signature callback in headers.SelectMany(header => header.Callbacks))
        {
            var types = callback.Parameters.Select(parameter => parameter.Type).Append(callback.Result);
            names[callback.Name] = $"delegate* unmanaged<{string.Join(", ", types.Select(Spell))}>";
        }
    }

    public string Spell(string type)
    {
        string name = type.TrimEnd('*');
        string stars = type[name.Length..];
        if (opaque.Contains(name))
        {
            return stars == "*" ? "nint" : "out nint";
        }
        return names[name] + stars;
    }

    /// <summary>ALIDADE_LOG_INFO becomes Info, and alidade_log_level LogLevel.</summary>
    public static string PascalCase(string name) =>
        string.Concat(name.Split('_').Skip(1).Where(word => word is not ("LOG" or "OPTION")).Select(word =>
        {
            int capitals = word.StartsWith("UINT", StringComparison.Ordinal) || word is "BFLOAT16" or "IO" ? 2 : 1;
            return word[..capitals].ToUpperInvariant() + word[capitals..].ToLowerInvariant();
        }));
}
