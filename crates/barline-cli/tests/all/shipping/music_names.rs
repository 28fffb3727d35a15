// Written by `barline names`. Change the score, and write this again.

#[allow(dead_code, missing_docs)]
pub mod segments {
    pub const COMBAT: &str = "combat";
    pub const EXPLORE: &str = "explore";
}
