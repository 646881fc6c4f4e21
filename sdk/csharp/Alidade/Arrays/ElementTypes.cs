namespace Alidade;

public static unsafe class ElementTypes
{
    /// <summary>The bytes of one element.</summary>
    public static int Size(this ElementType type) => (int)alidade_element_size(type);

    /// <summary>As messages spell it, such as "float64".</summary>
    public static string Name(this ElementType type) => ReadText(alidade_element_name(type));

    /// <summary>The element type of a .NET number. A bool is a uint8.</summary>
    public static ElementType Of<T>() where T : unmanaged => default(T) switch
    {
        sbyte => ElementType.Int8,
        short => ElementType.Int16,
        int => ElementType.Int32,
        long => ElementType.Int64,
        byte or bool => ElementType.UInt8,
        ushort => ElementType.UInt16,
        uint => ElementType.UInt32,
        ulong => ElementType.UInt64,
        Half => ElementType.Float16,
        float => ElementType.Float32,
        double => ElementType.Float64,
        _ => throw new ArgumentException($"{typeof(T).Name} is no element type. For structs, use Matrix.Strided."),
    };
}
