use alidade::{Context, Device, ErrorKind, Factors, Graph, Options, Result, VECTOR};

use crate::{assert_near, context};

#[test]
fn shipped_types_are_listed_with_their_shapes() -> Result<()> {
    let context = context()?;
    assert_eq!(context.load_plugin("absent").unwrap_err().kind(), ErrorKind::NotFound);
    context.discover_plugins()?;
    let all: Vec<_> = context.plugins()?.into_iter().flat_map(|plugin| plugin.components).collect();
    let named = |name| all.iter().find(|component| component.name == name).unwrap().clone();
    let landmark = named("se3.landmark").factor_shape.unwrap();
    assert_eq!(landmark.slots.iter().map(|slot| slot.size).collect::<Vec<_>>(), [Some(7), Some(3)]);
    assert_eq!(landmark.shared[0].name, "offset");
    assert_eq!(named("vector.prior").factor_shape.unwrap().residual_size, None);
    assert_eq!(named("se3").variable_shape.unwrap().tangent_size, 6);
    assert_eq!(named("huber").loss_shape.unwrap().limits, [0.0]);
    assert_eq!(named("hamming").element_types, [alidade::ElementType::Uint8]);
    Ok(())
}

#[test]
fn the_plugin_in_rust_has_right_derivatives_and_locates_a_point() -> Result<()> {
    let context = Context::new(&Options::new().set("device", "cpu"))?;
    context.load_plugin("librust_range")?;
    assert_eq!(context.plugins()?[0].components[0].devices, [Device::Cpu]);
    let beacons = [[4.0, 6.0, 3.0], [1.0, 2.0, 5.0], [0.0, 2.0, 3.0], [1.0, -1.0, 3.0]];
    for precision in ["double", "float"] {
        let mut graph = Graph::new(&context)?;
        let set = [graph.add_variables(VECTOR, &[[0.0; 3], [1.3, 1.8, 3.4]])?];
        let ranges = Factors::new("rust.range", &set, &[1; 4]).constant("beacon", &beacons);
        let ranges = graph.add_factors(&ranges.constant("metres", &[5.0, 2.0, 1.0, 3.0]))?;
        assert!(graph.check_derivatives(ranges)?.error < 1e-6);
        graph.solve(&Options::new().set("jacobian_precision", precision))?;
        assert_near(&graph.variables::<3>(set[0])?[1], &[1.0, 2.0, 3.0]);
    }
    Ok(())
}
