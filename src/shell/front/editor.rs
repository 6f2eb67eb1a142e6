//! The line editor, and the history that it keeps on disk.

use std::path::PathBuf;

use etcetera::BaseStrategy;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{ColorMode, CompletionType, Config};

use super::completion::Assistant;
use crate::error::{Error, ErrorKind, Result};
use crate::render::Medium;

const HISTORY_LINES: usize = 5_000;

/// A longer line is a pasted pattern, which nobody wants to scroll back through.
const MAX_HISTORY_BYTES: usize = 1_000;

pub struct Editor {
    editor: rustyline::Editor<Assistant, FileHistory>,
    history: Option<PathBuf>,
}

fn failed(error: ReadlineError) -> Error {
    Error::new(ErrorKind::Io, format!("cannot read from the terminal: {error}"))
}

impl Editor {
    pub fn new(medium: Medium) -> Result<Self> {
        let colours = if medium.colour { ColorMode::Enabled } else { ColorMode::Disabled };
        let config = Config::builder()
            .max_history_size(HISTORY_LINES)
            .map_err(failed)?
            .completion_type(CompletionType::List)
            .color_mode(colours);
        let mut editor = rustyline::Editor::with_config(config.build()).map_err(failed)?;
        editor.set_helper(Some(Assistant::new(medium)));
        let folder = etcetera::choose_base_strategy()
            .ok()
            .map(|folders| folders.state_dir().unwrap_or_else(|| folders.data_dir()).join("lifeleap"));
        let history = folder.map(|folder| folder.join("history"));
        // The shell works as well with no history, so its troubles are not worth a word.
        let _ = history.as_ref().map(|path| editor.load_history(path));
        Ok(Self { editor, history })
    }

    pub fn set_marks(&mut self, marks: Vec<String>) {
        self.editor.helper_mut().into_iter().for_each(|assistant| assistant.marks.clone_from(&marks));
    }

    /// What was typed or pasted; `None` at Ctrl-D.
    pub fn read(&mut self, prompt: &str, is_command: bool) -> Result<Option<String>> {
        self.editor.helper_mut().into_iter().for_each(|assistant| assistant.expects_command = is_command);
        let text = match self.editor.readline(prompt) {
            Ok(text) => text,
            Err(ReadlineError::Eof) => return Ok(None),
            Err(ReadlineError::Interrupted) => return Err(Error::interrupted()),
            Err(ReadlineError::Io(error)) if error.kind() == std::io::ErrorKind::InvalidData => {
                return Err(Error::new(ErrorKind::Invalid, "that was not UTF-8 text"));
            }
            Err(error) => return Err(failed(error)),
        };
        if is_command
            && text.len() <= MAX_HISTORY_BYTES
            && self.editor.add_history_entry(text.trim()).unwrap_or(false)
        {
            // Appending each line under the file's lock lets several shells share one history.
            if let Some(path) = &self.history {
                let _ = path.parent().map(std::fs::create_dir_all);
                let _ = self.editor.append_history(path);
            }
        }
        Ok(Some(text))
    }
}
