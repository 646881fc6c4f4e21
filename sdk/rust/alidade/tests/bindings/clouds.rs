use alidade::{Cloud, CloudFile, CloudView, Ending, Neighbours, Options, PointIndex};
use alidade::{Registration, Result};

use crate::{assert_near, assert_refused, context, empty_folder, DEFAULTS};

const LINE: [[f64; 3]; 3] = [[0.25, 1.0, 2.0], [0.75, 1.0, 2.0], [2.5, 1.0, 2.0]];

#[test]
fn filters_chain_and_carry_fields() -> Result<()> {
    let context = context()?;
    let mut cloud = Cloud::new(&context)?;
    assert!(cloud.view()?.is_empty());
    let scan = CloudView::from_points(&LINE).with("label", &[7u16, 7, 9]);
    cloud.filter("voxel-grid", &scan, &Options::new().set("leaf", 1).set("destinations", true))?;
    assert_eq!(cloud.destinations()?, [0, 0, 1]);
    cloud.filter_in_place("crop-box", &Options::new().set("min", 0).set("max", [1.0, 2.0, 3.0]))?;
    assert_eq!(cloud.view()?.points::<f64>()?, [[0.5, 1.0, 2.0]]);
    assert_eq!(cloud.view()?.field("label")?.as_slice::<u16>()?, [7]);
    assert_eq!(cloud.info()?.points_in, 2);
    assert_refused(cloud.filter("finite", &scan.with("label", &[7u16]), DEFAULTS), "label");
    Ok(())
}

#[test]
fn a_cloud_comes_back_from_its_file() -> Result<()> {
    let path = empty_folder("cloud").join("line.las");
    CloudFile::write(&path, &CloudView::from_points(&LINE).with("own", &[1u8; 3]), None, DEFAULTS)?;
    let file = CloudFile::read(&path, DEFAULTS)?;
    assert_near(&file.view()?.points::<f64>()?.concat(), &LINE.concat());
    assert_eq!(file.info()?.width, 3);
    // The LAS specification describes extra fields in this record, with 192 bytes for each.
    let record = &file.las_records()?[0];
    assert_eq!((record.user.as_str(), record.number, record.data.len()), ("LASF_Spec", 4, 192));
    Ok(())
}

#[test]
fn neighbours_are_the_nearest_within_the_distance() -> Result<()> {
    let context = context()?;
    let index = PointIndex::new(&context, &CloudView::from_points(&LINE))?;
    let (mut rows, mut distances, mut counts) = ([[0; 3]], [[0.0; 3]], [0]);
    let found = Neighbours {
        rows: Some((&mut rows).into()),
        distances: Some((&mut distances).into()),
        counts: Some((&mut counts).into()),
    };
    index.search(Some(&CloudView::from_points(&[[1.0, 1.0, 2.0]])), 3, 1.0, found)?;
    assert_eq!((rows, distances, counts), ([[1, 0, -1]], [[0.25, 0.75, f64::INFINITY]], [2]));
    Ok(())
}

#[test]
fn a_corner_is_registered_from_a_guess() -> Result<()> {
    let grid = (0..1600).map(|i| (f64::from(i / 40) * 0.05, f64::from(i % 40) * 0.05));
    let target: Vec<_> = grid.flat_map(|(u, v)| [[u, v, 0.0], [u, 0.0, v], [0.0, u, v]]).collect();
    let source: Vec<_> = target.iter().map(|[x, y, z]| [x - 8.0, *y, *z]).collect();
    let guess = [1., 0., 0., 8.01, 0., 1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1.];
    let context = context()?;
    let mut registration = Registration::new(&context, DEFAULTS)?;
    registration.set_target(&CloudView::from_points(&target))?;
    let alignment = registration.register(&CloudView::from_points(&source), Some(&guess))?;
    assert_eq!(alignment.ending, Ending::Aligned);
    assert!((alignment.transform[3] - 8.0).abs() < 0.005, "{alignment:?}");
    let mut pairs = vec![[0.0f64; 6]; alignment.inliers];
    registration.read_inliers(&mut pairs)?;
    assert!((pairs[0][3] - pairs[0][0] - 8.0).abs() < 0.2);
    Ok(())
}
