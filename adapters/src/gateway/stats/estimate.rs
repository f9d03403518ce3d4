//! Means and ratios with 95% intervals. The sample is sessions: calls within one are not independent.

use serde::Serialize;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Estimate {
    pub value: f64,
    /// Absent when there is only one session to go by.
    pub interval: Option<(f64, f64)>,
    #[serde(skip)]
    standard_error: f64,
    #[serde(skip)]
    samples: usize,
}

impl Estimate {
    pub fn mean(values: impl Iterator<Item = f64>) -> Option<Self> {
        Self::rate(values.map(|value| (value, 1.0)))
    }

    /// The sum of the first values over the sum of the second, given a pair for each session.
    pub fn rate(pairs: impl Iterator<Item = (f64, f64)>) -> Option<Self> {
        let pairs: Vec<_> = pairs.collect();
        let (top, bottom) = pairs.iter().fold((0.0, 0.0), |sums, pair| (sums.0 + pair.0, sums.1 + pair.1));
        let (value, n) = (top / bottom, pairs.len() as f64);
        let spread: f64 = pairs.iter().map(|(top, bottom)| (top - value * bottom).powi(2)).sum();
        let standard_error = (spread * n / (n - 1.0)).sqrt() / bottom;
        let margin = student_t(pairs.len()).map(|t| t * standard_error);
        let interval = margin.map(|margin| ((value - margin).max(0.0), value + margin));
        (bottom > 0.0).then_some(Self { value, interval, standard_error, samples: pairs.len() })
    }

    /// A rate of events per trial. Seeing none does not show that there are none: the rule of three.
    pub fn proportion(pairs: impl Iterator<Item = (f64, f64)>) -> Option<Self> {
        let rate = Self::rate(pairs)?;
        let widen = |(low, high): (f64, f64)| {
            (low, if high > 0.0 { high } else { 3.0 / rate.samples as f64 }.min(1.0))
        };
        Some(Self { interval: rate.interval.map(widen), ..rate })
    }

    /// This over an estimate from other sessions. The interval is taken on the logarithm.
    pub fn relative_to(self, base: Self) -> Option<Self> {
        let (value, samples) = (self.value / base.value, self.samples.min(base.samples));
        let relative_error = (self.standard_error / self.value).hypot(base.standard_error / base.value);
        let factor = student_t(samples).map(|t| (t * relative_error).exp());
        let interval = factor.map(|factor| (value / factor, value * factor));
        value.is_normal().then_some(Self { value, interval, standard_error: value * relative_error, samples })
    }
}

/// The two-sided 95% point of Student's t for a sample of this size.
fn student_t(samples: usize) -> Option<f64> {
    const FEW: [f64; 4] = [12.706, 4.303, 3.182, 2.776];
    let freedom = samples.checked_sub(1).filter(|&freedom| freedom > 0)?;
    let n = freedom as f64;
    // The Cornish-Fisher expansion, which from five degrees of freedom is within 0.1%.
    Some(FEW.get(freedom - 1).copied().unwrap_or(1.96 + 2.3723 / n + 2.8225 / n.powi(2) + 2.5558 / n.powi(3)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_near(actual: f64, expected: f64) {
        assert!((actual - expected).abs() < 0.005, "{actual} is not {expected}");
    }

    #[test]
    fn t_matches_the_tables() {
        for (samples, expected) in [(2, 12.706), (6, 2.571), (11, 2.228), (31, 2.042), (1001, 1.962)] {
            assert_near(student_t(samples).unwrap(), expected);
        }
    }

    #[test]
    fn a_mean_has_the_textbook_interval() {
        // The standard deviation is 1.5811, so the margin is 2.776 * 1.5811 / sqrt(5).
        let (low, high) = Estimate::mean([1.0, 2.0, 3.0, 4.0, 5.0].into_iter()).unwrap().interval.unwrap();
        assert_near(low, 1.037);
        assert_near(high, 4.963);
        assert!(Estimate::mean([7.0].into_iter()).unwrap().interval.is_none());
        assert!(Estimate::mean([].into_iter()).is_none());
    }

    #[test]
    fn no_errors_seen_is_not_certainty() {
        assert_eq!(Estimate::proportion([(0.0, 5.0); 30].into_iter()).unwrap().interval, Some((0.0, 0.1)));
    }
}
