//! Solves a bundle adjustment, matches descriptors and filters a point cloud.

use alidade::{Cloud, CloudView, Context, Factors, Graph, MatchJob, Matches, Options, VECTOR};

fn solve(context: &Context) -> alidade::Result<()> {
    let cameras = [0.0, -1.0].map(|x| [0.0, 0.0, 0.0, x, 0.0, -5.0, 500.0, 0.0, 0.0]);
    let points = [[0.1, 0.0, 0.0], [1.0, 0.1, 0.0], [0.0, 1.0, 0.9], [1.1, 1.0, 1.0]];
    let seen = [[0, 0], [0, 1], [0, 2], [0, 3], [1, 0], [1, 1], [1, 2], [1, 3]];
    let pixels = [[0, 0], [100, 0], [0, 125], [125, 125], [-100, 0], [0, 0], [-125, 125], [0, 125]]
        .map(|pixel| pixel.map(f64::from));

    let mut graph = Graph::new(context)?;
    let sets = [graph.add_variables(VECTOR, &cameras)?, graph.add_variables(VECTOR, &points)?];
    graph
        .add_factors(&Factors::new("bal.reprojection", &sets, &seen).constant("pixel", &pixels))?;
    let summary = graph.solve(&Options::new())?;
    println!("cost {:.1} -> {:.6}", summary.initial_cost, summary.final_cost);
    Ok(())
}

fn match_descriptors(context: &Context) -> alidade::Result<()> {
    let queries: [[u8; 2]; 3] = [[0x0F, 0x00], [0xFF, 0xF0], [0x0F, 0xF0]];
    let trains: [[u8; 2]; 2] = [[0xFF, 0xF1], [0x0F, 0x01]];
    let descriptors = &[(&queries).into(), (&trains).into()];

    let mut matches = Matches::new(context)?;
    let options = Options::new().set("ratio", 0.8);
    matches.find(&MatchJob { descriptors, ..Default::default() }, &options)?;
    for found in matches.as_slice()? {
        println!("query {}, train {}, distance {}", found.query, found.train, found.distance);
    }
    Ok(())
}

fn filter(context: &Context) -> alidade::Result<()> {
    let scan: [[f32; 3]; 3] = [[0.25, 0.0, 0.0], [0.75, 0.0, 0.0], [2.5, 0.0, 0.0]];

    let mut coarse = Cloud::new(context)?;
    coarse.filter("voxel-grid", &CloudView::from_points(&scan), &Options::new().set("leaf", 1))?;
    println!("voxels {:?}", coarse.view()?.points::<f32>()?);
    Ok(())
}

fn main() -> alidade::Result<()> {
    let context = Context::new(&Options::new())?;
    solve(&context)?;
    match_descriptors(&context)?;
    filter(&context)
}
