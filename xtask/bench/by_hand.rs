//! Times the proved algorithms against the same written by hand. Each line out is a name and two medians in nanoseconds.

use std::{hint::black_box, time::Instant};

const RUNS: usize = 31;

fn sum(xs: &[u32]) -> u64 {
    xs.iter().map(|x| u64::from(*x)).sum()
}

#[inline(never)]
fn sum_all(xs: &[u32]) -> u64 {
    (0..xs.len()).fold(0, |mixed, end| mixed ^ sum(&xs[..end]))
}

fn lower_bound(xs: &[u32], key: u32) -> usize {
    let (mut lo, mut hi) = (0, xs.len());
    while lo < hi {
        let mid = lo + (hi - lo) / 2;
        if xs[mid] < key { lo = mid + 1 } else { hi = mid }
    }
    lo
}

#[inline(never)]
fn search_all(xs: &[u32], keys: &[u32]) -> usize {
    keys.iter().fold(0, |mixed, key| mixed ^ lower_bound(xs, *key))
}

#[inline(never)]
fn sort_all(xs: &[i32]) -> Vec<i32> {
    let mut xs = xs.to_vec();
    for i in 0..xs.len() {
        let mut j = i;
        while j > 0 && xs[j - 1] > xs[j] {
            xs.swap(j - 1, j);
            j -= 1;
        }
    }
    xs
}

fn compare<T: PartialEq>(name: &str, sides: [&dyn Fn() -> T; 2]) {
    assert!(sides[0]() == sides[1](), "the two {name}s disagree");
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..RUNS {
        for (times, side) in times.iter_mut().zip(sides) {
            let start = Instant::now();
            black_box(side());
            times.push(start.elapsed().as_nanos());
        }
    }
    times.iter_mut().for_each(|times| times.sort());
    println!("{name} {} {}", times[0][RUNS / 2], times[1][RUNS / 2]);
}

fn main() {
    let next = |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
    let keys: Vec<u32> = std::iter::successors(Some(1), next).map(|state| (state >> 32) as u32).take(1_000_000).collect();
    let xs = &keys[..20_000];
    let mut sorted = xs.to_vec();
    sorted.sort();
    let signed: Vec<i32> = xs[..10_000].iter().map(|x| *x as i32).collect();
    compare("sum", [&|| proved::sum_all(black_box(xs)), &|| sum_all(black_box(xs))]);
    compare("search", [&|| proved::search_all(black_box(&sorted), &keys), &|| search_all(black_box(&sorted), &keys)]);
    compare("sort", [&|| proved::sort_all(black_box(&signed)), &|| sort_all(black_box(&signed))]);
}
