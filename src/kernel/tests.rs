use super::logic::Logic;
use super::rules::synthesis;
use super::stage::Stage;
use super::*;
use crate::rule::Table;
use crate::testing::Dice;
use crate::testing::naive::Grid;

fn leaves(alive: impl Fn(i64, i64) -> bool) -> [Leaf; 4] {
    let row = |left: i64, y: i64| (0..32).map(|x| u32::from(alive(left + x, y)) << x).sum();
    [(0, 0), (32, 0), (0, 32), (32, 32)]
        .map(|(left, top)| Leaf(std::array::from_fn(|y| row(left, top + y as i64))))
}

/// Every instruction set that this processor has, and the eight lanes of AVX-512 without it.
#[test]
fn every_kernel_equals_the_naive_grid() {
    for seed in 0..40 {
        let mut dice = Dice::new(seed);
        let (rule, generations) = (dice.rule(), dice.pick(&[1, 2, 7, 16]));
        let (mut inputs, mut expected) = (Vec::new(), Vec::new());
        for _ in 0..dice.pick(&[1, 2, 3, 5, 11]) {
            let cells =
                (0..64 * 64).map(|place| (place % 64, place / 64)).filter(|_| dice.below(5) < 2).collect();
            let mut grid = Grid { cells, rule: rule.clone(), edges: None };
            inputs.push(leaves(|x, y| grid.cells.contains(&(x, y))));
            grid.step(generations as u64);
            expected.push(leaves(|x, y| grid.cells.contains(&(x + 16, y + 16)))[0]);
        }
        let blocks: Vec<Block<'_>> = inputs.iter().map(<[Leaf; 4]>::each_ref).collect();
        let check = |name: &str, step: &dyn Fn(&mut Blocks<'_>, &mut Scratch)| {
            let mut centres = vec![Leaf::EMPTY; blocks.len()];
            step(&mut Blocks { cells: &blocks, walls: &[], centres: &mut centres }, &mut Scratch::default());
            assert!(centres == expected, "{name} under {rule}, seed {seed}");
        };
        let portable = Simd::parse("portable").unwrap();
        let by_table = Kernel::first_correct(std::iter::empty(), rule.table(), portable);
        check("the table", &|batch, scratch| by_table.step(batch, generations, scratch));
        let logic = &Kernel::new(&rule, portable).logic;
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            check("8 lanes", &|batch, scratch| {
                // SAFETY: the processor has AVX2.
                unsafe { x86::step_avx2::<8, _>(Stage { logic, batch, generations, scratch }) }
            });
        }
        for simd in Simd::available() {
            check(simd.name(), &|batch, scratch| Kernel::new(&rule, simd).step(batch, generations, scratch));
        }
    }
}

#[test]
fn circuits_compute_their_whole_table() {
    use crate::rule::MOORE;
    let mut dice = Dice::new(1);
    let random: Vec<bool> = (0..512).map(|_| dice.below(2) == 0).collect();
    let odd_ones = [
        Table::default(),
        Table::from_fn(|cells| cells == 511),
        Table::from_fn(|cells| cells > 0 && random[cells]),
    ];
    for table in odd_ones.into_iter().chain((0..20).map(|_| *dice.rule().table())) {
        let (gates, output) = synthesis::gates_for(&table);
        for cells in 0..512 {
            let count = (cells & MOORE).count_ones();
            let mut signals: Vec<bool> = (0..9)
                .map(|cell| cells & 256 >> cell != 0)
                .chain((0..3).map(|bit| count >> bit & 1 == 1))
                .collect();
            for gate in &gates {
                let [a, b, c] = gate.inputs.map(|signal| signals[signal]);
                signals.push(gate.operation.apply(a, b, c));
            }
            assert_eq!(signals[output], table.contains(cells));
        }
    }
}

/// Otherwise the test of every kernel would pass on a fall-back alone.
#[test]
fn every_generated_kernel_passes_its_check() {
    for (seed, simd) in (0..40).zip(Simd::available().collect::<Vec<_>>().into_iter().cycle()) {
        let table = *Dice::new(seed).rule().table();
        let kernels: Vec<Kernel> =
            Logic::generated(&table, simd).map(|logic| Kernel { logic, simd }).collect();
        assert!(kernels.iter().all(|kernel| kernel.computes(&table)), "seed {seed}");
        #[cfg(target_arch = "x86_64")]
        assert_eq!(matches!(kernels[0].logic, Logic::Compiled(_)), simd.name() != "portable");
    }
}

#[test]
fn a_kernel_that_gets_one_neighbourhood_wrong_is_passed_over() {
    let table = *crate::rule::RuleString::parse("HighLife").unwrap().rule.table();
    for (wrong, simd) in (1..512).step_by(17).zip(Simd::available().collect::<Vec<_>>().into_iter().cycle()) {
        let faulty = table ^ Table::from_fn(|cells| cells == wrong);
        let kernel = Kernel::first_correct(Logic::generated(&faulty, simd), &table, simd);
        assert!(matches!(kernel.logic, Logic::Table(_)) && kernel.computes(&table), "{wrong}");
    }
}
