// Writes the raw C# declarations for the callers' headers, one file for each.
using Alidade.Generator;

if (args is not [var headerFolder, var outputFolder])
{
    Console.Error.WriteLine("usage: Generator HEADER_FOLDER OUTPUT_FOLDER");
    return 2;
}

Header[] headers = [.. Directory.GetFiles(headerFolder, "*.h").Select(path => new Header(path))];
var writer = new DeclarationWriter(new TypeMap(headers));
Directory.CreateDirectory(outputFolder);
foreach (Header header in headers)
{
    if (writer.Write(header) is { } text)
    {
        File.WriteAllText(Path.Combine(outputFolder, $"{header.Name}.g.cs"), text);
    }
}
return 0;
