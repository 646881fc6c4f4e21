namespace Alidade;

public sealed unsafe partial class Context
{
    /// <summary>Loads a path if <paramref name="file"/> holds a '/', or else a file on the search path.</summary>
    public void LoadPlugin(string file)
    {
        using var call = new Call(this);
        call.Check(alidade_context_load_plugin(call.Self, call.Text(file), out call.Error));
    }

    /// <summary>Adds a native <c>alidade_plugin</c> table, which must outlive the context and its graphs.</summary>
    public void RegisterPlugin(nint table)
    {
        using var call = new Call(this);
        call.Check(alidade_context_register_plugin(call.Self, table, out call.Error));
    }

    /// <summary>Loads all that it can from the search path, then throws if any file was at fault.</summary>
    public void DiscoverPlugins()
    {
        using var call = new Call(this);
        call.Check(alidade_context_discover_plugins(call.Self, out call.Error));
    }

    /// <summary>The loaded plugins, in the order of loading.</summary>
    public IReadOnlyList<PluginInfo> DescribePlugins()
    {
        using var call = new Call(this);
        List<PluginInfo> plugins = [];
        var info = new alidade_plugin_info();
        while (call.Found(alidade_describe_plugin(call.Self, plugins.Count, &info, out call.Error)))
        {
            var components = new ComponentInfo[info.component_count];
            for (int i = 0; i < components.Length; i++)
            {
                var component = new alidade_component_info();
                call.Check(alidade_describe_component(call.Self, plugins.Count, i, &component, out call.Error));
                components[i] = ComponentInfo.From(component);
            }
            plugins.Add(new(ReadText(info.name), ReadText(info.version), ReadText(info.file), components));
        }
        return plugins;
    }
}
