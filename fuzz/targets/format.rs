#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| thermite_fuzz::format(text));
