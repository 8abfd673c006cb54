//! A cycle in words.

use super::Edge;

/// A message spells a longer cycle out this far.
pub const MAX_CYCLE_STEPS: usize = 16;

/// Such as "A waits for B, which is applied by C, which waits for A". Each step is how to show a member, with the edge
/// that leaves it; `complete` says that the last one leads back to the first.
pub fn describe_cycle(steps: impl IntoIterator<Item = (String, Edge)>, complete: bool) -> String {
    let mut steps = steps.into_iter();
    let Some((first, mut edge)) = steps.next() else { return String::new() };
    let mut text = first.clone();
    let mut joint = "";
    for (member, next) in steps {
        text += &format!("{joint} {} {member}", edge.verb());
        (edge, joint) = (next, ", which");
    }
    match (complete, joint) {
        (true, "") => format!("{text} {} itself", edge.verb()),
        (true, _) => format!("{text}{joint} {} {first}", edge.verb()),
        (false, _) => format!("{text}{joint} leads through others back to {first}"),
    }
}

impl Edge {
    pub fn verb(self) -> &'static str {
        match self {
            Self::Extended | Self::Native => "waits for",
            Self::AppliedBy => "is applied by",
            Self::Health => "checks the health of",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn describe(steps: &[(&str, Edge)], complete: bool) -> String {
        describe_cycle(steps.iter().map(|&(name, edge)| (name.to_owned(), edge)), complete)
    }

    #[test]
    fn a_cycle_ends_where_it_began() {
        assert_eq!(
            describe(&[("A", Edge::Extended), ("B", Edge::AppliedBy), ("C", Edge::Native)], true),
            "A waits for B, which is applied by C, which waits for A"
        );
    }

    #[test]
    fn a_cycle_of_one_waits_for_itself() {
        assert_eq!(describe(&[("A", Edge::Native)], true), "A waits for itself");
    }

    #[test]
    fn a_cut_cycle_says_that_there_is_more() {
        assert_eq!(
            describe(&[("A", Edge::Health), ("B", Edge::Native)], false),
            "A checks the health of B, which leads through others back to A"
        );
    }
}
