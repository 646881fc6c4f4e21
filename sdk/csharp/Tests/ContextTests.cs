namespace Alidade.Tests;

internal static class ContextTests
{
    public static void AContextTakesItsOptions()
    {
        using var context = new Context(new() { ["device"] = "cpu", ["threads"] = 1 });
        Expect.True(context.Describe() is { DeviceKind: DeviceKind.Cpu, Device: "cpu", Threads: 1 });
        Expect.Fails(Status.InvalidArgument, () => context.SetStream(0));
        using (var graph = new Graph(context))
        {
            graph.AddVariables(Matrix.Of(new double[1000]));
        }
        Expect.True(context.Describe().BytesReserved > 0);
        context.Trim();
        Expect.Equal(0, context.Describe().BytesReserved);
    }

    public static void TheLibraryDescribesItself()
    {
        Expect.Equal(typeof(Library).Assembly.GetName().Version?.ToString(3), Library.Version.ToString());
        Expect.Equal(Library.CountCudaDevices(out string? whyNone) == 0, whyNone is { Length: > 0 });
    }

    public static void OptionsAreListedAndChecked(Fixture fixture)
    {
        Expect.True(Options.Describe("solve").Single(option => option.Name == "damping")
            is { Type: OptionType.Text, Default: "diagonal", Choices: ["diagonal", "identity"] });
        Expect.True(Options.Describe("voxel-grid", fixture.Context).Any(option => option
            is { Name: "leaf", Type: OptionType.Reals }));
        Expect.Fails(Status.InvalidArgument, () => Options.Describe("nobody"));
        var failure = Expect.Throws<AlidadeException>(() => new Options { ["größe"] = 1 }.Check("solve"));
        Expect.True(failure.Message.Contains("größe", StringComparison.Ordinal), failure.Message);
    }

    public static void PluginsDescribeTheirTypes(Fixture fixture)
    {
        Context context = fixture.Context;
        context.LoadPlugin("bal");
        Expect.True(context.DescribePlugins() is [{ Name: "bal", Components: [{ Kind: ComponentKind.FactorType }] }]);
        Expect.Fails(Status.NotFound, () => context.LoadPlugin("absent"));
        Expect.Fails(Status.InvalidArgument, () => context.RegisterPlugin(0));
        context.DiscoverPlugins();
        ComponentInfo Find(string name) =>
            context.DescribePlugins().SelectMany(plugin => plugin.Components).Single(one => one.Name == name);
        Expect.True(Find("pinhole.reprojection").Factor is
        {
            ResidualSize: 2, Slots: [{ VariableType: "se3", Size: 7 }, { VariableType: "vector", Size: 3 }],
            Constants: [{ Name: "pixel", Count: 2 }], Shared: [{ Name: "intrinsics", Type: ElementType.Float64 }],
        });
        Expect.True(Find("vector.prior").Factor is { ResidualSize: null, G2oTag: null, Slots: [{ Size: null }] });
        Expect.True(Find("se3").Variable is { Size: 7, TangentSize: 6, Identity: [0, 0, 0, 0, 0, 0, 1] });
        Expect.True(Find("huber") is { Loss: { ParameterCount: 1, Limits: [0] }, Devices: [DeviceKind.Cpu, ..] });
        Expect.Same([ElementType.UInt8, ElementType.Float32], Find("l2").ElementTypes);
    }
}
