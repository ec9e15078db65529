//! "Did you mean".

/// Longer names are not compared, since the distance takes quadratic time.
const MAX_LENGTH: usize = 100;

/// The candidates that are most like `word`, the closest first.
pub(crate) fn nearest(word: &str, mut candidates: Vec<String>, count: usize) -> Vec<String> {
    let start = |text: &str| text[..text.floor_char_boundary(MAX_LENGTH)].to_lowercase();
    candidates.sort_by_cached_key(|candidate| strsim::osa_distance(&start(word), &start(candidate)));
    candidates.truncate(count);
    candidates
}

/// The candidate that `word` is most likely a misspelling of.
pub(crate) fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let allowed = word.len().div_ceil(3);
    let comparable = |candidate: &&str| word.len() <= MAX_LENGTH && candidate.len().abs_diff(word.len()) <= allowed;
    let distance = |candidate: &str| strsim::osa_distance(&word.to_lowercase(), &candidate.to_lowercase());
    let scored = candidates.into_iter().filter(comparable).map(|candidate| (distance(candidate), candidate));
    scored.min().filter(|(distance, _)| *distance <= allowed).map(|(_, candidate)| candidate)
}
