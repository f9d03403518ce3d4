//! A ref names one thing for life.

mod hard_cases;
mod identity;
mod mutations;
