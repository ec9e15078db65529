//! Calls proved Thermite code, which checks its `req` since this caller is not proved.

include!(concat!(env!("OUT_DIR"), "/search.rs"));

fn main() {
    let sorted = [2, 3, 5, 7, 11];
    println!("6 belongs at index {}", search::lower_bound(&sorted, 6));

    // Panics, and names the clause: these are not sorted.
    if std::env::args().any(|argument| argument == "--unsorted") {
        search::lower_bound(&[3, 2, 1], 2);
    }
}
