//! One binary, so that the workspace links once.

mod conformance;
mod corpus;
