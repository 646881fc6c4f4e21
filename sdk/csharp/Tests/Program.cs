// Runs each public method of the classes named *Tests. A test framework would need a download from NuGet.
using System.Reflection;
using Alidade.Tests;

if (args is not [var checkout])
{
    Console.Error.WriteLine("usage: Tests CHECKOUT");
    return 2;
}
Fixture.Checkout = checkout;

MethodInfo[] tests = [.. typeof(Fixture).Assembly.GetTypes()
    .Where(type => type.Name.EndsWith("Tests", StringComparison.Ordinal))
    .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static))];
int failed = 0;
foreach (MethodInfo test in tests)
{
    try
    {
        using var fixture = new Fixture();
        test.Invoke(
            null, BindingFlags.DoNotWrapExceptions, null, test.GetParameters().Length > 0 ? [fixture] : [], null);
    }
    catch (Exception exception)
    {
        failed++;
        Console.WriteLine($"FAILED {test.DeclaringType?.Name}.{test.Name}\n{exception}");
    }
}
Console.WriteLine($"{tests.Length - failed} of {tests.Length} C# tests passed");
return failed == 0 && tests.Length > 0 ? 0 : 1;
