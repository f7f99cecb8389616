//! Making a record the same whatever the game's variables are.
//!
//! The sprites are read without any part that has a `when`, and then with all of those at once. Only what the second
//! reading adds is kept of it, so that an art pack's seasons leave no trace.

use foldhash::HashSet;

use super::say::Says;
use super::scope::Scope;
use super::sprites;
use crate::stack::Stack;
use crate::stack::game::WhenHolds;

/// `counting` are the mods that are known to count.
pub(super) async fn says(stack: &Stack, scope: &Scope, counting: &HashSet<String>) -> Says {
    if stack.0.layers.iter().all(|layer| layer.files_with_when.is_empty()) {
        return sprites::says(stack, scope, counting).await;
    }
    let mut says = sprites::says(&stack.where_when_holds(WhenHolds::Never), scope, counting).await;
    for (id, with_parts) in sprites::says(&stack.where_when_holds(WhenHolds::IfItCan), scope, counting).await {
        let say = says.entry(id).or_default();
        add_new(&mut say.stated, with_parts.stated);
        add_new(&mut say.outcomes, with_parts.outcomes);
        add_new(&mut say.only, with_parts.only);
    }
    says
}

fn add_new<T: Eq + std::hash::Hash>(list: &mut Vec<T>, mut more: Vec<T>) {
    let known: HashSet<_> = list.iter().collect();
    more.retain(|entry| !known.contains(entry));
    drop(known);
    list.extend(more);
}
