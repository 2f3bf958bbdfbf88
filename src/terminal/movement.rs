//! The ways to move through a text or a list.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Backward,
    Forward,
}

impl Direction {
    /// A number of steps as an offset, which is negative going backward.
    pub fn signed(self, steps: usize) -> isize {
        let steps = isize::try_from(steps).unwrap_or(isize::MAX);
        match self {
            Self::Backward => -steps,
            Self::Forward => steps,
        }
    }

    /// The neighbour of `index` in a list of `length` items, going round the ends.
    pub fn wrapping_step(self, index: usize, length: usize) -> usize {
        let length = length.max(1);
        match self {
            Self::Backward => (index + length - 1) % length,
            Self::Forward => (index + 1) % length,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Move {
    Line(Direction),
    Word(Direction),
    Page(Direction),
    End(Direction),
    /// To a heading or, in a diff, a difference.
    Landmark(Direction),
}
