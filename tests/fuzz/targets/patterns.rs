//! Any bytes load or are refused, and whatever loads comes back the same from Macrocell.

#![no_main]

use std::sync::LazyLock;

use lifeleap::{Context, Format, Options, Task};

static OPTIONS: LazyLock<Options> =
    LazyLock::new(|| Options::default().with_memory_limit(16 << 20).with_threads(1));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // A context for each input, so that a failure can be repeated from that input alone.
    let context = Context::new(*OPTIONS).unwrap();
    let task = Task::new();
    let Ok(world) = context.read(bytes, &task) else { return };

    let mut saved = Vec::new();
    world.write(&mut saved, Format::Macrocell).unwrap();
    let again = context.read(saved, &task).unwrap();
    assert!(again.has_cells_of(&world, &task).unwrap());
    assert_eq!(
        (again.rule(), again.grid(), again.generation()),
        (world.rule(), world.grid(), world.generation())
    );
});
