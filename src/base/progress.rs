//! How long work tells its caller how far it has got, without knowing how that is shown.

pub trait Progress: Sync {
    /// The work starts, or starts again, and will take this many steps.
    fn begin(&self, steps: usize);

    fn step(&self);

    /// A few words to show beside the count, in place of the last ones.
    fn remark(&self, text: &str);
}

/// For work that nobody watches.
pub struct Unwatched;

impl Progress for Unwatched {
    fn begin(&self, _steps: usize) {}

    fn step(&self) {}

    fn remark(&self, _text: &str) {}
}
