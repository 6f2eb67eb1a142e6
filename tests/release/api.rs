//! A program that uses every item of the released library. Its type annotations are part of the test.

use std::fmt::{Debug, Display};
use std::io;
use std::panic::{RefUnwindSafe, UnwindSafe};

use lifeleap::{BigInt, BigUint, Error, ErrorKind, Fate, Format, Object, Rect, Settling, World};

const _: () = {
    const fn is_plain<T: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}
    const fn is_eq<T: Eq>() {}
    const fn is_copy<T: Copy>() {}
    const fn is_error<T: std::error::Error + Display + From<io::Error>>() {}

    is_plain::<World>();
    is_plain::<Fate>();
    is_plain::<Settling>();
    is_plain::<Object>();
    is_plain::<Rect>();
    is_plain::<Format>();
    is_plain::<Error>();
    is_plain::<ErrorKind>();
    is_eq::<Object>();
    is_eq::<Rect>();
    is_eq::<Format>();
    is_eq::<Error>();
    is_eq::<ErrorKind>();
    is_copy::<Format>();
    is_copy::<ErrorKind>();
    is_error::<Error>();
};

// A program may use `num_bigint` itself, so these must stay the same types.
const _: fn(BigInt, BigUint) -> (num_bigint::BigInt, num_bigint::BigUint) = |int, uint| (int, uint);

#[cfg(feature = "cli")]
const _: fn() -> std::process::ExitCode = lifeleap::run_command_line;

fn big(number: u64) -> BigUint {
    number.into()
}

#[test]
fn a_world_steps_and_is_measured() -> Result<(), Error> {
    let start: World = World::named("glider")?;
    let mut world = start.clone();
    world.set_memory_limit(64usize << 20)?;
    world.step(4u8)?;
    world.step(big(4_000_000_000))?;

    let (generation, population): (&BigUint, &BigUint) = (world.generation(), world.population());
    assert_eq!((generation, population), (&big(4_000_000_004), &big(5)));
    assert_eq!(start.generation(), &big(0));
    let rule: String = world.rule_string();
    assert_eq!(rule, "B3/S23");

    let bounds: Option<&Rect> = world.bounds();
    let Rect { x, y, width, height, .. } = bounds.unwrap().clone();
    let corner = BigInt::from(-1_000_000_002);
    assert_eq!([&x, &y], [&corner; 2]);
    assert_eq!([width, height], [big(3), big(3)]);
    assert!(world.is_alive(x, y) && !world.is_alive(0u8, -1i64));
    Ok(())
}

#[test]
fn every_format_is_written_and_read() -> Result<(), Error> {
    let glider = World::read(io::Cursor::new("x = 3, y = 3\nbo$2bo$3o!"))?;
    for (format, mark) in [
        (Format::Rle, "bo$2bo$3o!"),
        (Format::Macrocell, "[M2]"),
        (Format::Plaintext, "OOO"),
        (Format::Life105, "#Life 1.05"),
        (Format::Life106, "#Life 1.06"),
    ] {
        let mut text = Vec::new();
        glider.write(&mut text, format)?;
        assert!(String::from_utf8_lossy(&text).contains(mark), "{format:?}");
        let again = World::read(text.as_slice())?;
        assert_eq!((again.population(), again.bounds()), (&big(5), glider.bounds()), "{format:?}");
    }
    Ok(())
}

#[test]
fn every_fate_is_told() -> Result<(), Error> {
    let fate = |name: &str, limit: Option<u64>| World::named(name)?.fate(limit);

    let Fate::Dies(end) = fate("diehard", None)? else { panic!("it dies") };
    assert_eq!((end.generation, end.population), (big(130), big(0)));

    let Fate::Settles(ash) = fate("r-pentomino", None)? else { panic!("it settles") };
    let Settling { generation, population, population_range, objects, .. } = ash;
    assert_eq!((generation, population), (big(1103), big(116)));
    assert_eq!(population_range, Some((big(116), big(116))));
    let objects: Vec<Object> = objects;
    assert_eq!((objects[0].name, objects[0].count), (Some("block"), 8));

    let Fate::Grows { cells, period, on_average, .. } = fate("gosper-gun", None)? else { panic!("it grows") };
    assert_eq!((cells, period, on_average), (big(5), big(30), false));

    let Fate::Unknown { generation, .. } = fate("acorn", Some(10))? else { panic!("it is too soon") };
    assert_eq!(generation, big(10));
    Ok(())
}

#[test]
fn a_census_names_objects() -> Result<(), Error> {
    let objects: Vec<Object> = World::read("2ob2o$2ob2o!".as_bytes())?.census()?;
    let [Object { name, apgcode, count, .. }]: [Object; 1] = objects.try_into().unwrap();
    let block: (Option<&'static str>, String, u64) = (name, apgcode, count);
    assert_eq!(block, (Some("block"), "xs4_33".into(), 2));
    Ok(())
}

#[test]
fn an_error_has_a_kind_and_a_message() {
    let unknown: Error = World::named("nonesuch").unwrap_err();
    assert_eq!(unknown.kind(), ErrorKind::Invalid);
    assert!(unknown.to_string().contains("nonesuch"));

    let no_room: &mut [u8] = &mut [];
    assert_eq!(
        World::named("glider").unwrap().write(no_room, Format::Rle).unwrap_err().kind(),
        ErrorKind::Io
    );
    assert_eq!(Error::from(io::Error::other("no disk")).kind(), ErrorKind::Io);

    const _: [ErrorKind; 2] = [ErrorKind::OutOfMemory, ErrorKind::Interrupted];
}
