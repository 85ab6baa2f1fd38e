//! Results in; tables, plots and pages out. Users' text stays text in all of them.

mod table;

pub use table::{Table, printable};
