#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| blindpair::fuzz::names(input));
