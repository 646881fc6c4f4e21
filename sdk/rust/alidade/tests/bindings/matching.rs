use std::fs;

use alidade::{Collection, ElementType, Match, MatchJob, MatchWriter, Matches};
use alidade::{Npy, PairList, Result};

use crate::{assert_refused, context, empty_folder, DEFAULTS};

#[test]
fn pairs_of_a_collection_are_matched_and_written() -> Result<()> {
    let context = context()?;
    let sets = [(&[[0u8]]).into(), (&[[0xFFu8], [0x03]]).into(), (&[[0x0Fu8]]).into()];
    let mut collection = Collection::new(&context, DEFAULTS)?;
    assert_refused(collection.put(0, &sets, &sets[..1]), "keypoints");
    collection.put(0, &sets, &[])?;
    assert_eq!(collection.info()?.set_count, 3);

    let mut matches = Matches::new(&context)?;
    assert_eq!(matches.by_pair()?.count(), 0);
    let pairs = Some((&[[0, 1], [2, 0]]).into());
    let job = MatchJob { collection: Some(&collection), pairs, ..Default::default() };
    matches.find(&job, DEFAULTS)?;
    let only = |train, distance| [Match { query: 0, train, distance }];
    let found: Vec<_> = matches.by_pair()?.collect();
    assert_eq!(found, [([0, 1], &only(1, 2.0)[..]), ([2, 0], &only(0, 4.0)[..])]);

    let path = empty_folder("matches").join("matches.csv");
    let mut writer = MatchWriter::new(Some(&path), &["a"], 0)?;
    assert!(writer.add(&matches).is_err());
    assert_refused(writer.finish(), "failed before");
    let mut writer = MatchWriter::new(Some(&path), &["a", "b", "c"], 0)?;
    writer.add(&matches)?;
    writer.finish()?;
    assert!(fs::read_to_string(path).unwrap().ends_with("\na,b,0,1,2\nc,a,0,0,4\n"));
    Ok(())
}

#[test]
fn a_folder_of_npy_files_is_listed_and_read() -> Result<()> {
    let folder = empty_folder("npy");
    let header = "{'descr': '|u1', 'fortran_order': True, 'shape': (2, 2), }\n";
    let file =
        [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes(), &[1, 3, 2, 4]];
    for name in ["10.npy", "2.npy"] {
        fs::write(folder.join(name), file.concat()).unwrap();
    }
    assert_eq!(PairList::read(&folder, None)?.names, ["2", "10"]);
    fs::write(folder.join("pairs.txt"), "10 2\n").unwrap();
    let list = PairList::read(&folder, Some(&folder.join("pairs.txt")))?;
    assert_eq!(list.pairs, [[0, 1]]);
    let mut npy = Npy::read(folder.join(&list.files[0]))?;
    npy.convert(ElementType::Float32)?;
    assert_eq!(npy.array()?.to_vec::<f32>()?, [1.0, 2.0, 3.0, 4.0]);
    Ok(())
}
