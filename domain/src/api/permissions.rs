//! Roles, and the actions that each permits.

use crate::values::choices;

choices!(
    /// A set of permissions. Each role has all those of the roles that compare lower.
    Role {
        Agent = "agent" agent,
        Supervisor = "supervisor" supervisor,
        Admin = "admin" admin,
    }
);

/// An action that not every signed-in user may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permission {
    /// See all current locks.
    ViewBoard,
    /// See activity and contention statistics.
    ViewInsights,
    /// Read the audit trail.
    ViewAuditTrail,
    /// Acquire review locks.
    ReviewSections,
    /// Send a nudge to a lock's holder.
    NudgeHolder,
    /// Change a policy's status.
    ChangeStatus,
    /// Approve, return or reject another user's change request, and withdraw any.
    DecideRequests,
    /// See the team's backlog, and reassign work.
    ManageWork,
    /// Withdraw an attachment that was added in error.
    WithdrawAttachments,
    /// Export with masked identity numbers.
    Export,
    /// Release another user's lock, on a server that is configured to let supervisors do so.
    ForceReleaseIfEnabled,
    /// Release another user's lock.
    ForceRelease,
    /// Upload and run imports.
    Import,
    /// Export with full identity numbers.
    ExportUnmasked,
    /// Read and change any account and its tokens.
    ManageAccounts,
    /// Change the approval rules and the working calendar.
    ManageSettings,
}

const SUPERVISOR_PERMISSIONS: &[Permission] = &[
    Permission::ViewBoard,
    Permission::ViewInsights,
    Permission::ViewAuditTrail,
    Permission::ReviewSections,
    Permission::NudgeHolder,
    Permission::ChangeStatus,
    Permission::DecideRequests,
    Permission::ManageWork,
    Permission::WithdrawAttachments,
    Permission::Export,
    Permission::ForceReleaseIfEnabled,
];

/// The permissions that an admin has in addition to [`SUPERVISOR_PERMISSIONS`].
const ADMIN_ONLY_PERMISSIONS: &[Permission] = &[
    Permission::ForceRelease,
    Permission::Import,
    Permission::ExportUnmasked,
    Permission::ManageAccounts,
    Permission::ManageSettings,
];

impl Role {
    /// Whether this role includes `permission`.
    pub fn has_permission(self, permission: Permission) -> bool {
        match self {
            Self::Agent => false,
            Self::Supervisor => SUPERVISOR_PERMISSIONS.contains(&permission),
            Self::Admin => SUPERVISOR_PERMISSIONS.contains(&permission) || ADMIN_ONLY_PERMISSIONS.contains(&permission),
        }
    }
}

impl Permission {
    /// Returns the codes of the roles that have this permission, for a check in SQL.
    pub fn list_role_codes(self) -> Vec<&'static str> {
        let roles = Role::ALL.into_iter().filter(|role| role.has_permission(self));
        roles.map(Role::code).collect()
    }

    /// Returns the lowest role that has this permission, which is the role that an error message names.
    pub fn minimum_role(self) -> Role {
        let role = Role::ALL.into_iter().find(|role| role.has_permission(self));
        role.unwrap_or(Role::Admin)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_role_includes_the_permissions_of_lower_roles() {
        for [lower, higher] in Role::ALL.array_windows() {
            for &permission in SUPERVISOR_PERMISSIONS.iter().chain(ADMIN_ONLY_PERMISSIONS) {
                if lower.has_permission(permission) {
                    assert!(higher.has_permission(permission), "{higher:?} lacks {permission:?}");
                }
            }
        }
    }

    #[test]
    fn minimum_role_is_the_lowest_role_with_the_permission() {
        assert_eq!(Permission::Export.minimum_role(), Role::Supervisor);
        assert_eq!(Permission::ExportUnmasked.minimum_role(), Role::Admin);
    }
}
