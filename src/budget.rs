//! The memory limit, and how it is shared out.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use crate::error::{Error, ErrorKind};
use crate::number::byte_size;

const MIB: usize = 1 << 20;

/// The lowest limit that a user may set.
pub const MIN_LIMIT: usize = 16 * MIB;

/// Code, stacks and the line editor.
const PROGRAM_BYTES: usize = 6 * MIB;

/// Each of the store's four arrays may end in a huge page that it hardly uses.
const ROUNDING_BYTES: usize = 8 * MIB;

/// A limit on the memory of the whole process.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    limit: usize,
    nodes: usize,
}

impl Budget {
    /// An eighth of `limit` is kept back from the node store, for the memos of walks over a world.
    pub fn new(limit: usize) -> Self {
        let limit = limit.max(MIN_LIMIT);
        Self { limit, nodes: limit - limit / 8 - PROGRAM_BYTES - ROUNDING_BYTES.min(limit / 5) }
    }

    /// A store so small that its collector runs all the time.
    #[cfg(test)]
    pub fn tiny(node_bytes: usize) -> Self {
        Self { limit: MIN_LIMIT, nodes: node_bytes }
    }

    /// Half of what the machine, its container and `ulimit -v` allow.
    pub fn for_this_machine() -> Self {
        let mut system = System::new().ok();
        let machine = system.as_mut().and_then(machine_memory);
        let allowed = [machine, system.as_mut().and_then(container_limit), address_space_limit()];
        let half = allowed.into_iter().flatten().min().map_or(1 << 30, |bytes| bytes / 2);
        Self::new(usize::try_from(half).unwrap_or(1 << 30) / MIB * MIB)
    }

    /// A budget for one of several stores, with `bytes` for its nodes and its walks.
    pub fn share(bytes: usize) -> Self {
        Self { limit: bytes, nodes: bytes / 4 * 3 }
    }

    pub fn limit(self) -> usize {
        self.limit
    }

    /// The share of the node store.
    pub fn node_bytes(self) -> usize {
        self.nodes
    }

    pub fn exceeded(self) -> Error {
        let (limit, more) = (byte_size(self.limit), self.limit.saturating_mul(4).div_ceil(MIB));
        Error::new(
            ErrorKind::OutOfMemory,
            format!(
                "the world does not fit in {limit} of memory (raise the limit with `set memory {more}M` or --memory)"
            ),
        )
    }
}

fn machine_memory(system: &mut System) -> Option<u64> {
    system.refresh_memory();
    Some(system.total_memory()).filter(|&bytes| bytes > 0)
}

fn container_limit(system: &mut System) -> Option<u64> {
    let pid = sysinfo::get_current_pid().ok()?;
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
    Some(system.process(pid)?.cgroup_limits()?.total_memory)
}

#[cfg(unix)]
fn address_space_limit() -> Option<u64> {
    [rlimit::Resource::AS, rlimit::Resource::DATA].iter().filter_map(|kind| kind.get_soft().ok()).min()
}

#[cfg(not(unix))]
fn address_space_limit() -> Option<u64> {
    None
}
