use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr};

use crate::reviewer::Side;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Arm {
    Treatment,
    Baseline,
}

impl Arm {
    pub const BOTH: [Self; 2] = [Self::Treatment, Self::Baseline];

    /// The arm on a side, where this one is on the left.
    pub fn on(self, side: Side) -> Self {
        match side {
            Side::Left => self,
            Side::Right => self.other(),
        }
    }

    pub fn other(self) -> Self {
        match self {
            Self::Treatment => Self::Baseline,
            Self::Baseline => Self::Treatment,
        }
    }
}

/// One value for each arm.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct ByArm<T> {
    pub treatment: T,
    pub baseline: T,
}

impl<T> ByArm<T> {
    pub fn from_fn(mut value: impl FnMut(Arm) -> T) -> Self {
        Self { treatment: value(Arm::Treatment), baseline: value(Arm::Baseline) }
    }

    pub fn try_from_fn<E>(mut value: impl FnMut(Arm) -> Result<T, E>) -> Result<Self, E> {
        Ok(Self { treatment: value(Arm::Treatment)?, baseline: value(Arm::Baseline)? })
    }

    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> ByArm<U> {
        ByArm { treatment: change(self.treatment), baseline: change(self.baseline) }
    }
}

impl<T> Index<Arm> for ByArm<T> {
    type Output = T;

    fn index(&self, arm: Arm) -> &T {
        match arm {
            Arm::Treatment => &self.treatment,
            Arm::Baseline => &self.baseline,
        }
    }
}

impl<T> IndexMut<Arm> for ByArm<T> {
    fn index_mut(&mut self, arm: Arm) -> &mut T {
        match arm {
            Arm::Treatment => &mut self.treatment,
            Arm::Baseline => &mut self.baseline,
        }
    }
}
