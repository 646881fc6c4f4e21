using System.Text.RegularExpressions;

namespace Alidade.Generator;

/// <summary>A field or a parameter. Only an array has a length.</summary>
internal sealed record Declarator(string Type, string Name, string Length);

internal sealed record Signature(string Result, string Name, Declarator[] Parameters);

internal sealed record Structure(string Name, Declarator[] Fields);

internal sealed record Constant(string Name, string Value);

/// <summary>An integer typedef. If an enum follows it at once, those are its values.</summary>
internal sealed record Alias(string Name, string Type, Constant[] Values);

/// <summary>Reads the plain style of C that the headers keep to.</summary>
internal sealed class Header(string path)
{
    private readonly string code = Regex.Replace(File.ReadAllText(path), @"//.*|\bconst\b", "");

    public string Name { get; } = Path.GetFileNameWithoutExtension(path);

    public IEnumerable<Constant> Constants =>
        ConstantsIn(code).Concat(
            Find(code, @"#define (ALIDADE_\w+) (\d+|"".*"")").Select(m => new Constant(m[1], m[2])));

    public IEnumerable<Alias> Aliases =>
        Find(code, @"typedef (u?int\d+_t) (\w+);(?:\nenum \{([^}]*)\})?")
            .Select(m => new Alias(m[2], m[1], [.. ConstantsIn(m[3])]));

    public IEnumerable<string> OpaqueTypes => Find(code, @"struct (\w+)(?: \1)?;").Select(m => m[1]);

    public IEnumerable<Structure> Structures =>
        Find(code, @"typedef struct (\w+) \{([^}]*)\}")
            .Select(m => new Structure(m[1], [.. Split(m[2], ';').SelectMany(Declarators)]));

    public IEnumerable<Signature> Callbacks => Signatures(@"typedef (\w+) \(\*(\w+)\)\(([^)]*)\);");

    public IEnumerable<Signature> Functions => Signatures(@"(?m)^ALIDADE_API\s+([\w*]+)\s+(\w+)\(([^)]*)\);");

    private IEnumerable<Signature> Signatures(string pattern) =>
        Find(code, pattern).Select(m => new Signature(
            m[1], m[2], [.. Split(m[3], ',').Where(text => text != "void").SelectMany(Declarators)]));

    private static IEnumerable<Constant> ConstantsIn(string text) =>
        Find(text, @"(ALIDADE_\w+) = (-?\d+)").Select(m => new Constant(m[1], m[2]));

    private static IEnumerable<Declarator> Declarators(string text)
    {
        string[] parts = Find(text, @"^(?:struct )?(\w+[*\s]+)(\w+(?:, \w+)*)(?:\[(\w+)\])?$").SingleOrDefault()
            ?? throw new InvalidDataException($"Cannot read the declaration '{text}'.");
        string type = Regex.Replace(parts[1], @"\s", "");
        return Split(parts[2], ',').Select(name => new Declarator(type, name, parts[3]));
    }

    private static string[] Split(string text, char separator) =>
        text.Split(separator, StringSplitOptions.TrimEntries | StringSplitOptions.RemoveEmptyEntries);

    private static IEnumerable<string[]> Find(string text, string pattern) =>
        Regex.Matches(text, pattern).Select(match => match.Groups.Values.Select(group => group.Value).ToArray());
}
