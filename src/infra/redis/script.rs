//! Lua scripts and their invocations.
//!
//! `redis::Script` is not used to run them. After a `NOSCRIPT` error it loads the script on every server of a Cluster,
//! which fails while any replica is down.

use redis::{Arg, Cmd, ToRedisArgs};

const INITIAL_ARGUMENT_CAPACITY: usize = 24;
const INITIAL_BYTE_CAPACITY: usize = 1024;

/// A script's source and its SHA-1 hash.
pub struct Script {
    source: &'static str,
    hash: String,
}

/// A script with its keys and arguments.
#[derive(Clone)]
pub struct ScriptInvocation {
    script: &'static Script,
    evalsha_command: Cmd,
}

impl Script {
    /// Returns the script with this `source`. Redis receives the source on the first `NOSCRIPT` error.
    pub fn new(source: &'static str) -> Self {
        Self {
            source,
            hash: redis::Script::new(source).get_hash().to_owned(),
        }
    }

    /// Returns an invocation on `keys` that has no arguments yet.
    pub fn prepare_invocation(&'static self, keys: &[impl ToRedisArgs]) -> ScriptInvocation {
        let mut evalsha_command = Cmd::with_capacity(INITIAL_ARGUMENT_CAPACITY, INITIAL_BYTE_CAPACITY);
        evalsha_command.arg("EVALSHA").arg(&self.hash).arg(keys.len()).arg(keys);
        ScriptInvocation {
            script: self,
            evalsha_command,
        }
    }
}

impl ScriptInvocation {
    /// Appends `value` to `ARGV`. A list appends each of its items, and `None` appends nothing.
    pub fn add_argument(&mut self, value: impl ToRedisArgs) -> &mut Self {
        self.evalsha_command.arg(value);
        self
    }

    /// Appends `value` to `ARGV`, or an empty string if it is `None`, so that later arguments keep their indexes.
    pub fn add_positional_argument(&mut self, value: Option<impl ToRedisArgs>) -> &mut Self {
        match value {
            Some(value) => self.add_argument(value),
            None => self.add_argument(""),
        }
    }

    pub(super) fn as_evalsha_command(&self) -> &Cmd {
        &self.evalsha_command
    }

    /// Returns the equivalent `EVAL` command, which carries the source.
    pub(super) fn to_eval_command(&self) -> Cmd {
        let mut command = redis::cmd("EVAL");
        command.arg(self.script.source);
        // The first two are "EVALSHA" and the hash.
        for argument in self.evalsha_command.args_iter().skip(2) {
            if let Arg::Simple(bytes) = argument {
                command.arg(bytes);
            }
        }
        command
    }
}
