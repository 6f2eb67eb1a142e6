//! Our machine code, as an independent decoder reads it. None is run, so any x86-64 processor will do.

use iced_x86::{Decoder, DecoderOptions, Formatter, Instruction, IntelFormatter, NumberBase, Register};

use super::assembler::{Assembler, Binary, Place, Shift};
use super::compile;
use crate::kernel::simd::InstructionSet;
use crate::testing::strategies::{check_each, rule_families};

/// What the manual says of an instruction set.
struct Encoding {
    set: InstructionSet,
    registers: u8,
    vector: &'static str,
    vector_bytes: usize,
    /// Move, and, and-not, or, exclusive or.
    mnemonics: [&'static str; 5],
}

const ENCODINGS: [Encoding; 2] = [
    Encoding {
        set: InstructionSet::Avx2,
        registers: 16,
        vector: "ymm",
        vector_bytes: 32,
        mnemonics: ["vmovdqu", "vpand", "vpandn", "vpor", "vpxor"],
    },
    Encoding {
        set: InstructionSet::Avx512,
        registers: 32,
        vector: "zmm",
        vector_bytes: 64,
        mnemonics: ["vmovdqu64", "vpandq", "vpandnq", "vporq", "vpxorq"],
    },
];

/// Each instruction with its text, which also shows any mask or broadcast.
fn disassemble(bytes: &[u8]) -> Vec<(Instruction, String)> {
    let mut formatter = IntelFormatter::new();
    formatter.options_mut().set_number_base(NumberBase::Decimal);
    formatter.options_mut().set_branch_leading_zeros(false);
    let with_text = |instruction: Instruction| {
        let mut text = String::new();
        formatter.format(&instruction, &mut text);
        (instruction, text)
    };
    Decoder::new(64, bytes, DecoderOptions::NONE).into_iter().map(with_text).collect()
}

#[test]
fn every_instruction_decodes_as_meant_with_every_register() {
    for Encoding { set, registers, vector: v, vector_bytes, mnemonics } in ENCODINGS {
        let (mut code, mut expected) = (Assembler::new(set).unwrap(), Vec::new());
        assert_eq!((code.registers(), 8 * code.lanes()), (registers.into(), vector_bytes));
        let [mov, binaries @ ..] = mnemonics;
        for (register, row) in (0..registers).flat_map(|register| [0, 1, 3, 300].map(|row| (register, row))) {
            for (place, base) in [(Place::Row(row), "rdi"), (Place::Scratch(row), "rsi")] {
                let address =
                    if row == 0 { base.to_owned() } else { format!("{base}+{}", row * vector_bytes) };
                code.load(register, place);
                code.store(place, register);
                expected.push(format!("{mov} {v}{register},[{address}]"));
                expected.push(format!("{mov} [{address}],{v}{register}"));
            }
        }
        let start = code.position();
        for (a, b) in (0..registers).flat_map(|a| (0..registers).map(move |b| (a, b))) {
            for (shift, name) in [(Shift::Left, "vpsllq"), (Shift::Right, "vpsrlq")] {
                code.shift(shift, a, b);
                expected.push(format!("{name} {v}{a},{v}{b},1"));
            }
            for (operation, name) in
                [Binary::And, Binary::NotAnd, Binary::Or, Binary::Xor].into_iter().zip(binaries)
            {
                for c in 0..registers {
                    code.binary(operation, a, b, c);
                    expected.push(format!("{name} {v}{a},{v}{b},{v}{c}"));
                }
            }
        }
        expected.extend([
            format!("add rdi,{}", 2 * vector_bytes),
            "dec rdx".into(),
            format!("jne {start}"),
            "ret".into(),
        ]);
        let decoded = disassemble(&code.finish_loop(start, 2));
        for ((_, text), expected) in decoded.iter().zip(&expected) {
            assert_eq!(text, expected);
        }
        assert_eq!(decoded.len(), expected.len());
    }
}

/// [`super::CompiledRule::advance`] is safe only if this holds.
#[test]
fn compiled_rules_keep_to_their_instructions_and_their_memory() {
    check_each(2, rule_families(), |rule| {
        for Encoding { set, vector_bytes, mnemonics, .. } in ENCODINGS {
            let (bytes, scratch_rows) = compile(rule.table(), Assembler::new(set).unwrap()).unwrap();
            let decoded = disassemble(&bytes);
            let [body @ .., (_, add), (_, count), (jump, jump_text), (_, end)] = &decoded[..] else {
                panic!("there is no loop");
            };
            assert_eq!([add, count, end], [&format!("add rdi,{}", 2 * vector_bytes), "dec rdx", "ret"]);
            assert!(jump_text.starts_with("jne "), "{jump_text}");
            assert!(body.iter().any(|(instruction, _)| instruction.ip() == jump.near_branch_target()));
            for (instruction, text) in body {
                let name = text.split(' ').next().unwrap();
                assert!(mnemonics.contains(&name) || ["vpsllq", "vpsrlq"].contains(&name), "{text}");
                let rows = match instruction.memory_base() {
                    Register::None => continue,
                    Register::RDI if text.ends_with(']') => 0..4,
                    Register::RDI => 1..3,
                    Register::RSI => 0..scratch_rows,
                    _ => panic!("{text}"),
                };
                let offset = instruction.memory_displacement64() as usize;
                assert!(
                    offset.is_multiple_of(vector_bytes) && rows.contains(&(offset / vector_bytes)),
                    "{text}"
                );
            }
        }
    });
}
