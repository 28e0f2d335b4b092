//! Low-priority threads for CPU-bound work on files, so that imports and exports don't slow down requests.

use std::{io, sync::LazyLock};

use tokio::runtime::{Builder, Runtime};

/// The nice value of each thread, where 0 is normal priority and 19 the lowest.
const NICENESS: i32 = 15;

/// Only its blocking threads are used. They do no I/O to the stores, so no request ever waits for one of them.
static LOW_PRIORITY_RUNTIME: LazyLock<io::Result<Runtime>> = LazyLock::new(|| {
    Builder::new_current_thread()
        .thread_name("transfer")
        .on_thread_start(lower_thread_priority)
        .build()
});

/// Starts `work` at once on a low-priority thread, and returns a future of its result. The future fails if `work`
/// panics or the runtime can't be built. Dropping it doesn't stop `work`.
pub fn spawn_low_priority<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> impl Future<Output = io::Result<T>> {
    let task = match LOW_PRIORITY_RUNTIME.as_ref() {
        Ok(runtime) => Ok(runtime.spawn_blocking(work)),
        Err(error) => Err(io::Error::other(error)),
    };
    async { task?.await.map_err(io::Error::other) }
}

/// Does nothing except on Linux, since other systems would lower the priority of the whole process.
fn lower_thread_priority() {
    // It fails if the process has a higher nice value already, which serves the purpose too.
    if cfg!(target_os = "linux")
        && let Err(error) = rustix::process::setpriority_process(None, NICENESS)
    {
        tracing::debug!("could not set a thread's nice value to {NICENESS}: {error}");
    }
}
