//! Property tests that try the same cases on every run.

use proptest::collection::vec;
use proptest::sample::subsequence;
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::Value;

pub fn check<S: Strategy>(cases: u32, strategy: S, property: impl Fn(S::Value)) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&strategy, |value| {
        property(value);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

/// Up to four elements in any order, each named by `key` and filled in by `fields`.
pub fn keyed(
    key: &'static str,
    names: [&'static str; 4],
    fields: fn(u8) -> Value,
) -> impl Strategy<Value = Value> {
    (subsequence(names.to_vec(), 1..=4).prop_shuffle(), vec(0..3u8, 4)).prop_map(
        move |(names, variants)| {
            let element = |(name, variant): (&str, u8)| {
                let mut element = fields(variant);
                element[key] = name.into();
                element
            };
            names.into_iter().zip(variants).map(element).collect()
        },
    )
}
