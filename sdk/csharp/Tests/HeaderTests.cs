using System.Diagnostics;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;
using Alidade.Interop;

namespace Alidade.Tests;

/// <summary>The C compiler is the judge, so a header that the generator misreads is caught.</summary>
internal static class HeaderTests
{
    private const string Include = "#include <stddef.h>\n#include <alidade/alidade.h>\n#include <dlpack/dlpack.h>\n";

    private static IEnumerable<Type> Structs => typeof(Native).Assembly.GetTypes()
        .Where(type => type.Name.StartsWith("alidade_", StringComparison.Ordinal));

    private static IEnumerable<FieldInfo> Constants => typeof(Native).GetFields();

    private static IEnumerable<string> Functions => typeof(Native).GetMethods()
        .Where(method => method.IsDefined(typeof(LibraryImportAttribute))).Select(method => method.Name);

    public static void LayoutsAndConstantsAreThoseOfC()
    {
        List<string> claims = [.. Constants.Where(constant => constant.FieldType == typeof(int))
            .Select(constant => $"{constant.Name} == {constant.GetValue(null)}")];
        foreach (Type type in Structs)
        {
            claims.AddRange(LayoutClaims(type, type.Name));
        }
        claims.AddRange(LayoutClaims(typeof(Match), nameof(alidade_match)));
        claims.Add($"sizeof(DLTensor) == {DLPackTensor.TensorBytes}");
        Compile("-fsyntax-only", string.Concat(claims.Select(claim => $"_Static_assert({claim}, \"{claim}\");\n")));
    }

    public static void EveryFunctionStructAndConstantIsDeclared()
    {
        string code = Compile("-E", "");
        Expect.Same(Names(code, @"visibility\(""default""\)\)\)[^(;]*\b(alidade_\w+)\("), Functions.Order());
        Expect.Same(Names(code, @"struct (alidade_\w+)\s*\{"), Structs.Select(type => type.Name).Order());
        Expect.Same([], Names(code, @"\b(ALIDADE_\w+)").Except(Constants.Select(constant => constant.Name)));
    }

    public static void EveryFunctionIsInTheLibrary()
    {
        Expect.Equal($"libalidade.so.{Library.AbiVersion}", Native.LibraryFile);
        nint library = NativeLibrary.Load(Native.LibraryFile);
        Expect.Same([], Functions.Where(name => !NativeLibrary.TryGetExport(library, name, out _)));
    }

    public static void EveryFunctionIsWrapped()
    {
        var files = Directory.GetFiles($"{Fixture.Checkout}/sdk/csharp/Alidade", "*.cs", SearchOption.AllDirectories)
            .Where(file => !file.EndsWith(".g.cs", StringComparison.Ordinal));
        Expect.Same([], Functions.Except(Names(string.Concat(files.Select(File.ReadAllText)), @"\b(alidade_\w+)")));
    }

    private static IEnumerable<string> LayoutClaims(Type type, string name)
    {
        yield return $"sizeof({name}) == {RuntimeHelpers.SizeOf(type.TypeHandle)}";
        FieldInfo[] fields = type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic);
        foreach (FieldInfo field in fields)
        {
            // A property's field is called <Name>k__BackingField.
            string member = Regex.Match(field.Name, @"\w+").Value.ToLowerInvariant();
            yield return $"offsetof({name}, {member}) == {Marshal.OffsetOf(type, field.Name)}";
            yield return $"sizeof((({name}*)0)->{member}) == {RuntimeHelpers.SizeOf(field.FieldType.TypeHandle)}";
        }
    }

    private static string[] Names(string code, string pattern) =>
        [.. Regex.Matches(code, pattern).Select(match => match.Groups[1].Value).Distinct().Order()];

    private static string Compile(string mode, string code)
    {
        string[] arguments = [mode, $"-I{Fixture.Checkout}/abi", "-xc", "-"];
        using Process compiler = Process.Start(new ProcessStartInfo("cc", arguments)
        {
            RedirectStandardInput = true,
            RedirectStandardOutput = true,
        })!;
        compiler.StandardInput.Write(Include + code);
        compiler.StandardInput.Close();
        string output = compiler.StandardOutput.ReadToEnd();
        compiler.WaitForExit();
        Expect.True(compiler.ExitCode == 0, "the C compiler to agree");
        return output;
    }
}
