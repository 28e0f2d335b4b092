//! The audit trail's description of a change to the approval rules.

messages! {
    audit_approval_rules => "Approval rules", "复核规则";
    audited_rule_types(types) => "Approval for: {types}", "需复核：{types}";
    audited_rule_threshold(currency, amount) => "Exempt up to {currency} {amount}", "保额不超过 {currency} {amount} 免复核";
    audited_rule_attachments(types) => "Attachment for: {types}", "需附件：{types}";
    audited_rules_empty => "No approval needed", "无需复核";
}
