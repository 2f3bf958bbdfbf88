//! From a source's cases to blind pairs: withhold, scrub, pair and check.
