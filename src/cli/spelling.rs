//! Finds the names to suggest after "did you mean".

const MAX_SUGGESTIONS: usize = 3;

/// Returns the names that are a few typing mistakes away from `typed`, that contain it, or that it
/// contains. The most similar comes first.
pub fn similar_to<T: AsRef<str>>(typed: &str, known: impl IntoIterator<Item = T>) -> Vec<T> {
    let typed = typed.to_lowercase();
    let max_distance = 2.max(typed.len() / 4);
    let mut similar = Vec::new();
    for candidate in known {
        let name = candidate.as_ref();
        let distance = strsim::damerau_levenshtein(&typed, name);
        if distance <= max_distance || name.contains(&typed) || typed.contains(name) {
            similar.push((distance, candidate));
        }
    }
    similar.sort_by_key(|(distance, _)| *distance);
    similar.truncate(MAX_SUGGESTIONS);
    similar.into_iter().map(|(_, candidate)| candidate).collect()
}
