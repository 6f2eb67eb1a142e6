//! The editor, by keys and by mouse, on a real pseudo-terminal.

#![cfg(all(unix, feature = "cli"))]

mod common;

use common::Sandbox;
use common::terminal::Terminal;

/// A glider at (-1, 0) that flies south-east, and one at (5, 5) that flies north-west.
const COLLISION: &str = "clear; place bo$2bo$3o! -1 0; place 3o$o$bo! 5 5";

const LEFT: u8 = 0;
const RIGHT: u8 = 2;

fn editor(sandbox: &Sandbox) -> Terminal {
    let mut terminal = Terminal::open(sandbox);
    terminal.press("edit\r");
    terminal.wait_for(" (0, 0)");
    terminal
}

/// The column and row of a cell in a new editor, counted from 1.
fn place((x, y): (i32, i32)) -> (i32, i32) {
    (41 + 2 * x, 11 + y)
}

fn drag(terminal: &mut Terminal, button: u8, from: (i32, i32), to: (i32, i32)) {
    let report =
        |button: u8, (column, row): (i32, i32), end: char| format!("\x1b[<{button};{column};{row}{end}");
    terminal.press(report(button, from, 'M') + &report(button + 32, to, 'M') + &report(button, to, 'm'));
}

fn click_button(terminal: &mut Terminal, label: &str) {
    terminal.wait_for(label);
    let screen = terminal.screen();
    let mut rows = screen.rows(0, 80).zip(1..);
    let place = rows.find_map(|(text, row)| Some((text.find(label)? as i32 + 1, row))).unwrap();
    drag(terminal, LEFT, place, place);
}

fn wait_for_the_crash(terminal: &Terminal) {
    terminal.wait_until("the collision", |screen| {
        let text = screen.contents();
        let generation =
            text.split(" Generation ").nth(1).and_then(|rest| rest.split(' ').next()?.parse().ok());
        generation > Some(30) && !text.contains(" 10 cells")
    });
}

fn assert_saved(sandbox: &Sandbox) {
    let difference = sandbox.last(&format!("{COLLISION}; diff pattern.rle"));
    assert_eq!([&difference["same"].to_string(), &difference["dx"].to_string()], ["true", "\"0\""]);
    assert_eq!(sandbox.last("load pattern.rle")["generation"], "0");
}

#[test]
fn a_collision_is_built_by_keys_alone() {
    let sandbox = Sandbox::new();
    let mut terminal = editor(&sandbox);
    for (keys, expected) in [
        ("\rlj\rjihhi", "Generation 0  5 cells"),
        ("vkklly", "Copied 5 cells"),
        ("prrg5 5\r", "3×3 at (5, 5)"),
        ("\r", "glider, period 4, heading NW"),
    ] {
        terminal.press(keys);
        terminal.wait_for(expected);
    }
    terminal.press(" ");
    wait_for_the_crash(&terminal);
    // One undo step for the run, one for the copy, and one for the stroke of three cells.
    for (keys, expected) in [(" u", "Generation 0  10 cells"), ("uu", " 2 cells"), ("UUS\r", "Saved")] {
        terminal.press(keys);
        terminal.wait_for(expected);
    }
    assert_saved(&sandbox);
    terminal.press("q");
    terminal.wait_for_prompt("life>");
    terminal.enter("undo", "5 cells");
}

#[test]
fn a_collision_is_built_by_mouse_alone() {
    let sandbox = Sandbox::new();
    let mut terminal = editor(&sandbox);
    drag(&mut terminal, LEFT, place((0, 0)), place((1, 1)));
    drag(&mut terminal, LEFT, place((-1, 2)), place((1, 2)));
    terminal.wait_for("Generation 0  5 cells");
    drag(&mut terminal, RIGHT, place((-1, 0)), place((1, 2)));
    for button in ["y copy", "p paste", "r rotate", "r rotate"] {
        click_button(&mut terminal, button);
    }
    drag(&mut terminal, LEFT, place((5, 5)), place((5, 5)));
    terminal.wait_for("Generation 0  10 cells");
    click_button(&mut terminal, "space run");
    wait_for_the_crash(&terminal);
    click_button(&mut terminal, "u undo");
    terminal.wait_for("Generation 0  10 cells  paused");
    click_button(&mut terminal, "S save");
    click_button(&mut terminal, "Enter ");
    terminal.wait_for("Saved");
    assert_saved(&sandbox);
}

#[test]
fn rle_goes_to_the_clipboard_and_comes_from_it_at_any_place() {
    let sandbox = Sandbox::new();
    let mut terminal = editor(&sandbox);
    terminal.press("g10^20 -7\r");
    terminal.paste("x = 3, y = 1\r3o!");
    terminal.wait_for("Generation 0  3 cells");
    terminal.press("Ay");
    terminal.wait_for("Copied 3 cells");
    let output = terminal.take_output();
    let encoded = output.split("\x1b]52;c;").nth(1).unwrap().split(['\x1b', '\x07']).next().unwrap();
    let text = base64::Engine::decode(&base64::engine::general_purpose::STANDARD, encoded).unwrap();
    assert!(text.trim_ascii_end().ends_with(b"3o!"));
    terminal.press("q");
    terminal.wait_for_prompt("life>");
    terminal.enter("stats", "100,000,000,000,000,000,000");
}
