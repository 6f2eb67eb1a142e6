//! Writing a file so that it appears whole or not at all.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use crate::error::{Error, Result, invalid};
use crate::text::quoted;

/// Writes `path` through `fill`. Whatever goes wrong, an earlier file of that name is untouched.
pub fn write_file(path: &Path, replace: bool, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    write_unnamed(path, replace, fill)
        .map_err(|error| error.within(format_args!("cannot write {}", quoted(&path.to_string_lossy()))))
}

fn write_unnamed(path: &Path, replace: bool, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let fill = |file: &File| -> Result<()> {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        fill(&mut out)?;
        Ok(out.flush()?)
    };
    // Writing through a link keeps the link.
    let path = &fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let existing = fs::metadata(path).ok();
    match &existing {
        Some(other) if other.is_dir() => return Err(invalid!("it is a folder; give a file name")),
        // A device or a pipe must not be replaced by a file.
        Some(other) if !other.is_file() => return fill(&File::options().write(true).open(path)?),
        _ => {}
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if !folder.is_dir() {
        return Err(invalid!("there is no folder {}", quoted(&folder.to_string_lossy())));
    }
    // Opened by hand, so that the file gets the usual permissions and not a temporary file's.
    let draft = tempfile::Builder::new()
        .prefix(".lifeleap-")
        .suffix(".part")
        .make_in(folder, |path| File::create_new(path));
    let draft = draft.map_err(|error| Error::from(std::io::Error::from(error.kind())))?;
    fill(draft.as_file())?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.as_file().sync_all()?;
    if replace { draft.persist(path) } else { draft.persist_noclobber(path) }
        .map_err(|failure| failure.error)?;
    // The new name should outlast a power cut too. Not every system can sync a folder.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}
