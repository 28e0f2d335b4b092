//! Relations from the insured's side, as some spreadsheets give them.

use crate::{policy::Relation, values::choices};

choices!(
    /// The relation of the insured to an owner or a beneficiary: `Parent` means that the insured is their parent.
    InverseRelation {
        Spouse = "spouse" spouse,
        Parent = "parent" parent,
        Child = "child" child,
        Sibling = "sibling" sibling,
        Grandparent = "grandparent" grandparent,
        Grandchild = "grandchild" grandchild,
        Relative = "relative" relative,
        Ward = "ward" ward,
        Employee = "employee" employee,
        Debtor = "debtor" debtor,
        Friend = "friend" friend,
        Other = "other" other_choice,
        Oneself = "self" oneself,
    }
);

impl From<InverseRelation> for Relation {
    fn from(inverse: InverseRelation) -> Self {
        match inverse {
            InverseRelation::Spouse => Self::Spouse,
            InverseRelation::Parent => Self::Child,
            InverseRelation::Child => Self::Parent,
            InverseRelation::Sibling => Self::Sibling,
            InverseRelation::Grandparent => Self::Grandchild,
            InverseRelation::Grandchild => Self::Grandparent,
            InverseRelation::Relative => Self::Relative,
            InverseRelation::Ward => Self::Guardian,
            InverseRelation::Employee => Self::Employer,
            InverseRelation::Debtor => Self::Creditor,
            InverseRelation::Friend => Self::Friend,
            InverseRelation::Other => Self::Other,
            InverseRelation::Oneself => Self::Oneself,
        }
    }
}
