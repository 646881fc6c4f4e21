using System.Runtime.InteropServices;

namespace Alidade.Interop;

internal static unsafe partial class Native
{
    // The soname, so that a library with another ABI is never loaded.
    internal const string LibraryFile = "libalidade.so.1";

    public static string ReadText(byte* text) => Marshal.PtrToStringUTF8((nint)text) ?? "";

    public static string? ReadOptionalText(byte* text) => Marshal.PtrToStringUTF8((nint)text);

    /// <summary>A copy, which is empty for NULL.</summary>
    public static T[] ReadValues<T>(T* values, long count) where T : unmanaged =>
        values == null ? [] : new ReadOnlySpan<T>(values, checked((int)count)).ToArray();
}
