use alidade::{Array, ReduceJob, Result};

use crate::{assert_refused, context};

#[test]
fn a_shape_must_fit_its_elements() {
    assert_eq!(Array::shaped(&[0u8; 6], &[2, 3]).unwrap().shape(), [2, 3]);
    assert_refused(Array::shaped(&[0u8; 6], &[2, 4]), "shape");
    assert_refused(Array::shaped(&[0u8; 0], &[1 << 32, 1 << 32]), "shape");
    assert_refused(Array::shaped(&[0u8], &[1; 5]), "axes");
    assert_refused(Array::from(&[0u8]).as_slice::<f64>(), "uint8");
}

#[test]
fn members_of_structs_are_viewed_in_place() -> Result<()> {
    let items = [(1u8, [2.0, 3.0]), (4, [5.0, 6.0])];
    let array = Array::members(&items, |item| &item.1)?;
    assert_eq!(array.to_vec::<f64>()?, [2.0, 3.0, 5.0, 6.0]);
    assert_refused(array.as_slice::<f64>(), "packed");
    assert_refused(Array::members(&items, |_| &0.0), "inside");
    assert_refused(Array::members(&[Some(1.0), None], |x| x.as_ref().unwrap_or(&0.0)), "inside");
    Ok(())
}

#[test]
fn an_array_comes_back_from_dlpack() -> Result<()> {
    let (mut tensor, mut extents) = ([0u64; 6], [0; 8]);
    let array = unsafe {
        Array::from(&[[1i16, 2], [3, 4]]).to_dlpack(tensor.as_mut_ptr().cast(), &mut extents)?;
        Array::from_dlpack(tensor.as_ptr().cast())?
    };
    assert_eq!(array.as_slice::<i16>()?, [1, 2, 3, 4]);
    Ok(())
}

#[test]
fn reductions_are_exact_beyond_64_bits_and_keep_axes() -> Result<()> {
    let context = context()?;
    let exact = 8 * i128::from(i32::MIN) * i128::from(i32::MAX);
    assert_eq!(context.dot(&[i32::MIN; 8], &[i32::MAX; 8])?.exact, Some(exact));
    let a = &[Array::from(&[[1.0, 2.0], [3.0, 4.0]]), Array::from(&[[5.0, 6.0]])];
    let masks = &[Array::no_mask(), Array::from(&[[0u8, 1]])];
    let job = ReduceJob { reduction: "sum", a, masks, kept_axes: 1, ..Default::default() };
    let sums: Vec<_> = context.reduce(&job)?.iter().map(|sum| sum.value).collect();
    assert_eq!(sums, [3.0, 7.0, 6.0]);
    assert_refused(context.reduce(&ReduceJob { masks: &masks[..1], ..job }), "masks");
    Ok(())
}
