//! The types of changes, and why a change can't be held or a held one can't commit.

messages! {
    contact_change => "Contact change", "联系方式变更";
    personal_details_change => "Personal details change", "客户资料变更";
    owner_change => "Owner change", "投保人变更";
    beneficiary_change => "Beneficiary change", "受益人变更";
    coverage_change => "Coverage change", "险种信息变更";
    change_type_status => "Status change", "保单状态变更";
    change_type_reversal => "Reversal", "保全回退";
    header_correction => "Policy details correction", "保单信息更正";

    repeated_threshold_currency => "This currency already has a threshold.", "该币种已设置限额。";
    stale_approval_rules => "Someone changed the approval rules after you read them.", "在您读取之后，复核规则已被他人修改。";

    save_overlaps_request(number) => "Change request {number} already changes some of these fields. Withdraw it, or wait until it is completed.", "{number} 号保全申请已涉及其中部分字段。请先撤回该申请，或等待其完成。";
    open_request_limit(limit) => "This policy has {limit} open change requests, which is the limit. Complete or withdraw one first.", "该保单已有 {limit} 件办理中的保全申请，已达上限。请先办结或撤回其中一件。";
    no_such_revision => "There is no such change request, or it has no such revision.", "该保全申请不存在，或没有此版本。";
    revision_has_no_identity => "This revision adds or changes no ID number.", "此版本未新增或变更证件号码。";
    reveal_new_identities => "Reveal new ID numbers", "显示新证件号码";
    reveal_audit_hint => "This is audited.", "此操作将记入审计记录。";
    save_names_unknown_request => "This policy has no change request with that id.", "该保单没有此 id 的保全申请。";
    save_names_sent_request => "That change request has been sent or closed, so it can’t be keyed or revised now.", "该保全申请已提交或已结束，目前不能录入或修改。";
    save_names_others_request => "Only its author or its assignee can revise a returned change request.", "退回的保全申请只能由录入人或当前处理人修改。";

    commit_request_changed => "The change request is no longer waiting to be applied.", "该保全申请已不在等待写入。";
    commit_needs_approval => "The approval rules now require a second person’s approval for this change.", "按现行复核规则，此变更须经他人复核。";
    commit_needs_attachment => "The approval rules require an attachment, and the request has none.", "复核规则要求提供附件，但该申请没有附件。";
    commit_author_disabled => "The author’s account has been disabled.", "录入人的账号已被停用。";
    commit_author_forbidden => "The author’s role no longer permits this change.", "录入人的角色已无权进行此变更。";
    commit_party_replaced => "The policy’s owner or insured was replaced after the request was sent.", "申请提交后，保单的投保人或被保险人已更换。";
    commit_merge_conflict(section) => "A later change to {section} conflicts with this request.", "申请提交后，{section}已有其他变更，与本申请冲突。";
    commit_changes_nothing => "The policy already has these values.", "保单内容已与本申请一致，无需变更。";
}
