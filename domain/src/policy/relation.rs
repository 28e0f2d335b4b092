//! Relations to the insured.

use crate::values::choices;

choices!(
    /// The relation of an owner or a beneficiary to the insured: `Parent` is the insured's parent.
    Relation {
        Spouse = "spouse" spouse,
        Parent = "parent" parent,
        Child = "child" child,
        Sibling = "sibling" sibling,
        Grandparent = "grandparent" grandparent,
        Grandchild = "grandchild" grandchild,
        Relative = "relative" relative,
        Guardian = "guardian" guardian,
        Employer = "employer" employer,
        Creditor = "creditor" creditor,
        Friend = "friend" friend,
        Other = "other" other_choice,
        Oneself = "self" oneself,
    }
);

impl Relation {
    /// Whether Chinese law counts this relation as a close relative.
    pub(super) fn is_close_relative(self) -> bool {
        matches!(
            self,
            Self::Spouse | Self::Parent | Self::Child | Self::Sibling | Self::Grandparent | Self::Grandchild
        )
    }
}
