//! `cargo xtask audit`. It is a program of its own, so that no other task waits for it to compile.

use std::env;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::output;

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Audit {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    flags: Vec<String>,
}

impl Audit {
    pub fn run(self) -> Result<()> {
        let status = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
            .args(["run", "--release", "--bin", "audit", "--features", "lowrank-audit/sweep", "--"])
            .args(self.flags)
            .current_dir(output::workspace())
            .status()?;
        ensure!(status.success(), "the audit failed");
        Ok(())
    }
}
