using System.Runtime.CompilerServices;

namespace Alidade.Tests;

internal static class Expect
{
    public static void True(bool holds, [CallerArgumentExpression(nameof(holds))] string message = "")
    {
        if (!holds)
        {
            throw new InvalidOperationException($"Expected {message}");
        }
    }

    public static void Equal<T>(T expected, T actual) => True(Equals(expected, actual), $"{expected}, not {actual}");

    public static void Same<T>(T[] expected, IEnumerable<T> actual) =>
        True(expected.SequenceEqual(actual), Contrast(expected, actual));

    public static void Near(double[] expected, IReadOnlyList<double> actual, double tolerance = 1e-4) => True(
        expected.Length == actual.Count && expected.Zip(actual, (a, b) => Math.Abs(a - b)).All(gap => gap <= tolerance),
        Contrast(expected, actual));

    public static T Throws<T>(Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T exception)
        {
            return exception;
        }
        throw new InvalidOperationException($"Expected {typeof(T).Name}");
    }

    public static void Fails(Status status, Action action) => Equal(status, Throws<AlidadeException>(action).Status);

    private static string Contrast<T>(IEnumerable<T> expected, IEnumerable<T> actual) =>
        $"[{string.Join(", ", expected)}], not [{string.Join(", ", actual)}]";
}
