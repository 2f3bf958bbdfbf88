//! Numbers as the report writes them.

use crate::organiser::stats::Rate;

pub const MISSING: &str = "-";

/// A figure that rounds to zero has no sign.
pub fn rounded(value: f64, decimals: usize) -> String {
    let size = format!("{:.decimals$}", value.abs());
    if value < 0.0 && !is_zero(&size) { format!("-{size}") } else { size }
}

/// "+3", "-3" or "0".
pub fn signed(value: f64, decimals: usize) -> String {
    let figure = rounded(value, decimals);
    if value > 0.0 && !is_zero(&figure) { format!("+{figure}") } else { figure }
}

fn is_zero(figure: &str) -> bool {
    figure.chars().all(|c| matches!(c, '0' | '.'))
}

/// A difference of two shares, in points.
pub fn signed_points(gap: f64) -> String {
    signed(gap * 100.0, 0)
}

pub fn percent(share: f64) -> String {
    rounded(share * 100.0, 0) + "%"
}

pub fn maybe(figure: Option<f64>, show: impl Fn(f64) -> String) -> String {
    figure.map_or(MISSING.to_owned(), show)
}

/// "68% (56 to 78)". With too few cases to trust an interval, there is none.
pub fn rate(rate: Rate) -> String {
    with_interval(rate, percent(rate.value), |bound| rounded(bound * 100.0, 0))
}

/// "0.52 (0.28 to 0.71)".
pub fn index(index: Rate) -> String {
    with_interval(index, rounded(index.value, 2), |bound| rounded(bound, 2))
}

/// "+12 points (-3 to +25)".
pub fn points(gap: Rate) -> String {
    with_interval(gap, format!("{} points", signed_points(gap.value)), signed_points)
}

fn with_interval(rate: Rate, value: String, bound: impl Fn(f64) -> String) -> String {
    if !rate.has_enough_cases() {
        return value;
    }
    format!("{value} ({} to {})", bound(rate.low), bound(rate.high))
}

pub fn p_value(p: f64) -> String {
    if p < 0.001 { "p < 0.001".to_owned() } else { format!("p = {p:.3}") }
}

/// To three figures or the unit, whichever says more, with thousands grouped.
pub fn amount(value: f64) -> String {
    let size = value.abs();
    if size < 100.0 {
        let decimals = (2.0 - size.log10().floor()).clamp(1.0, 6.0);
        return rounded(value, if size == 0.0 { 0 } else { decimals as usize });
    }
    let digits = format!("{size:.0}");
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{}{}", if value < 0.0 { "-" } else { "" }, groups.join(","))
}

pub fn change(value: f64) -> String {
    format!("{}{}", if value > 0.0 { "+" } else { "" }, amount(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_rounds_to_zero_has_no_sign() {
        let gaps = [-0.004, -0.0, 0.0, 0.004, -0.03, 0.1];
        assert_eq!(gaps.map(signed_points), ["0", "0", "0", "0", "-3", "+10"]);
        assert_eq!([-0.001, -0.25].map(|value| rounded(value, 2)), ["0.00", "-0.25"]);
        assert_eq!(amount(-0.0), "0");
    }

    #[test]
    fn amounts_keep_their_size_readable() {
        let shown = [44_689.4, -1200.0, 31.52, 0.0412, 0.0].map(amount);
        assert_eq!(shown, ["44,689", "-1,200", "31.5", "0.0412", "0"]);
    }
}
