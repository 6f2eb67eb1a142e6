//! Where rule files are looked for.

use std::io::Read;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use super::{MAX_BYTES, RuleFile, is_name};
use crate::error::{Error, Result};
use crate::text::{decoded, printable, quoted};

/// The rule files that are part of the program, by name.
pub const BUILT_IN: [(&str, &str); 2] =
    [("WireWorld", include_str!("WireWorld.rule")), ("Langtons-Ant", include_str!("Langtons-Ant.rule"))];

/// Where packages put Golly's rules.
const INSTALLED: [&str; 3] =
    ["/usr/share/golly/Rules", "/usr/local/share/golly/Rules", "/Applications/Golly/Rules"];

/// A folder with more files than this is not searched for a name in another case.
const MAX_ENTRIES: usize = 20_000;

pub fn built_in(is_called: impl Fn(&str) -> bool) -> Option<Result<RuleFile>> {
    BUILT_IN.iter().find(|(name, _)| is_called(name)).map(|(_, text)| RuleFile::parse(text))
}

/// The folders to look in, first to last.
#[derive(Clone, Debug, Default)]
pub struct RuleFolders {
    /// These outrank the built-in rules.
    pub own: Vec<PathBuf>,
    pub of_golly: Vec<PathBuf>,
}

impl RuleFolders {
    /// The folder of `pattern`, the `chosen` ones, the user's data folder, and those of an installed Golly.
    pub fn around(pattern: Option<&Path>, chosen: Vec<PathBuf>) -> Self {
        let beside = pattern.map(Self::beside);
        let user = etcetera::choose_base_strategy().ok();
        let data = user.as_ref().map(|user| user.data_dir().join("lifeleap/rules"));
        let home = user.map(|user| user.home_dir().join(".golly/Rules"));
        Self {
            own: beside.into_iter().chain(chosen).chain(data).collect(),
            of_golly: home.into_iter().chain(INSTALLED.map(PathBuf::from)).collect(),
        }
    }

    pub fn beside(file: &Path) -> PathBuf {
        file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new(".")).into()
    }

    /// The rule called `name` from the first of `folders` that has it.
    pub fn read(folders: &[PathBuf], name: &str) -> Option<Result<RuleFile>> {
        let path = folders.iter().filter(|_| is_name(name)).find_map(|folder| file_in(folder, name))?;
        let read = || {
            let mut text = Vec::new();
            decoded(std::fs::File::open(&path)?).take(MAX_BYTES as u64 + 1).read_to_end(&mut text)?;
            // It is by the name of its file that a rule is found again.
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            Ok(RuleFile { name, ..RuleFile::parse(&String::from_utf8_lossy(&text))? })
        };
        let file = quoted(&path.file_name().unwrap_or_default().to_string_lossy());
        let folder = printable(&path.parent().unwrap_or(&path).to_string_lossy());
        Some(read().map_err(|error: Error| error.within(format_args!("cannot use {file} in {folder}"))))
    }

    /// What to say if `name` is in none of them.
    pub fn where_it_was_sought(&self, name: &str) -> Option<String> {
        let folders =
            self.own.iter().chain(&self.of_golly).map(|folder| printable(&folder.to_string_lossy()));
        let folders = folders.reduce(|all, folder| format!("{all}, {folder}")).filter(|_| is_name(name))?;
        Some(format!(
            "if it is a rule file, add its folder to the `rules` setting: {name}.rule is not in {folders}"
        ))
    }
}

fn file_in(folder: &Path, name: &str) -> Option<PathBuf> {
    let name = format!("{name}.rule");
    let in_any_case = || {
        let entries = std::fs::read_dir(folder).ok()?.flatten().take(MAX_ENTRIES);
        entries.filter(|entry| entry.file_name().eq_ignore_ascii_case(&name)).map(|entry| entry.path()).min()
    };
    Some(folder.join(&name)).filter(|path| path.exists()).or_else(in_any_case).filter(|path| path.is_file())
}
