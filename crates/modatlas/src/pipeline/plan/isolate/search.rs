//! Finding the mods without which something works.

/// Each is one more evaluation, for every definition that is wrong in itself.
const MOST_TRIED_ALONE: usize = 16;

/// What comes of leaving some mods out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    Fails,
    /// It works, but something that it is made from is still wrong.
    WorksWithFlaws,
    Works,
}

impl From<bool> for Verdict {
    fn from(works: bool) -> Self {
        if works { Self::Works } else { Self::Fails }
    }
}

/// `suspects` are in load order. Where either of two would do, the one that leaves no flaw is taken,
/// and else the later.
pub(super) fn find_culprits<T: Copy, V: Into<Verdict>>(
    suspects: &[T],
    mut without: impl FnMut(&[T]) -> V,
) -> Option<Vec<T>> {
    let mut second_best = None;
    for &one in suspects.iter().rev().take(MOST_TRIED_ALONE) {
        match without(&[one]).into() {
            Verdict::Works => return Some(vec![one]),
            Verdict::WorksWithFlaws => second_best = second_best.or(Some(one)),
            Verdict::Fails => {}
        }
    }
    if let Some(one) = second_best {
        return Some(vec![one]);
    }
    let mut works_without = |mods: &[T]| without(mods).into() != Verdict::Fails;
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

    #[test]
    fn one_that_leaves_no_flaw_is_taken_before_a_later_one() {
        let verdicts = [Verdict::WorksWithFlaws, Verdict::Works, Verdict::WorksWithFlaws, Verdict::Fails];
        assert_eq!(find_culprits(&[0, 1, 2, 3], |hidden| verdicts[hidden[0]]), Some(vec![1]));
        assert_eq!(find_culprits(&[0, 2, 3], |hidden| verdicts[hidden[0]]), Some(vec![2]));
    }
}
