//! The commands. Each module holds one's arguments, its answer and how that answer reads as text.

pub mod audit;
pub mod battery;
pub mod build;
pub mod build_script;
pub mod cache;
pub mod check;
pub mod completions;
pub mod compose;
pub mod diff;
pub mod doc;
pub mod doctor;
pub mod emit;
pub mod explore;
pub mod fmt;
pub mod goal;
pub mod hunt;
pub mod lock;
pub mod new;
pub mod repair;
pub mod review;
pub mod run;
pub mod skill;
pub mod test;
pub mod watch;

pub use self::{
    battery::Scores,
    build::Built,
    check::{Checking, Effort},
    goal::GoalState,
    repair::Logged,
};
