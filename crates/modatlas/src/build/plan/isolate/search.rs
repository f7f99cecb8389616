//! Finding the mods without which something works.

/// Each is one more evaluation, for every definition that is wrong in itself.
const MOST_TRIED_ALONE: usize = 16;

/// `suspects` are in load order. Where either of two would do, the later one is taken.
pub(super) fn find_culprits<T: Copy>(suspects: &[T], mut works_without: impl FnMut(&[T]) -> bool) -> Option<Vec<T>> {
    if let Some(&one) = suspects.iter().rev().take(MOST_TRIED_ALONE).find(|&&one| works_without(&[one])) {
        return Some(vec![one]);
    }
    if suspects.len() < 2 || !works_without(suspects) {
        return None;
    }
    // All are left out now. They come back from the first on, in halves, as far as it still works.
    let all = 0..suspects.len();
    let (mut culprits, mut spans) = (Vec::new(), vec![all]);
    while let Some(span) = spans.pop() {
        if span.len() < suspects.len() && works_without(&[&culprits, &suspects[span.end..]].concat()) {
            continue;
        }
        let middle = span.start.midpoint(span.end);
        if span.len() == 1 {
            culprits.push(suspects[span.start]);
        } else {
            spans.extend([middle..span.end, span.start..middle]);
        }
    }
    Some(culprits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exactly_the_culprits_are_found_among_many() {
        let suspects: Vec<_> = (0..100).collect();
        for culprits in [vec![99], vec![3], vec![0, 99], vec![7, 8, 50], suspects.clone()] {
            let works = |hidden: &[i32]| culprits.iter().all(|culprit| hidden.contains(culprit));
            assert_eq!(find_culprits(&suspects, works), Some(culprits.clone()));
        }
    }

    #[test]
    fn of_two_that_clash_the_later_is_taken_and_none_where_nothing_helps() {
        assert_eq!(find_culprits(&[1, 2, 3], |hidden| hidden.contains(&1) || hidden.contains(&2)), Some(vec![2]));
        assert_eq!(find_culprits(&[1, 2, 3], |_| false), None);
    }
}
