//! The page of a change request, the form that logs one as received, and the page of the approval rules.

messages! {
    list_in_progress => "In progress", "办理中";
    one_open_request => "1 open request", "1 件保全申请";
    open_request_badge(count) => "{count} open requests", "{count} 件保全申请";
    endorsement_approver => "Approved by", "复核人";

    revision_label(revision) => "Revision {revision}", "第 {revision} 版";
    view_request_policy => "Open policy", "查看保单";
    next_request => "Next request", "下一件";
    requested_change => "Requested change", "申请变更内容";
    effective_when_applied => "The day that it is applied", "变更办妥当天";
    approval_with_reason_warning => "You have entered a reason to return or reject this request. Approve it anyway? The reason won’t be saved.", "您已填写退回或拒绝的原因，仍要通过此申请吗？所填原因不会保存。";
    backdated_badge => "Backdated", "追溯生效";
    future_date_badge => "Future date", "预约生效";
    request_details => "Request details", "受理信息";
    request_author => "Keyed by", "录入人";
    request_assignee => "Assigned to", "处理人";
    request_due_date => "Next step due", "办理期限";
    request_steps => "Steps and revisions", "办理记录";
    revision_changes => "Changes in this revision", "该版的变更内容";
    step_assignee(name) => "to {name}", "给 {name}";
    step_by_system => "System", "系统";

    request_awaits_keying(number) => "Request no. {number} is waiting to be keyed.", "保全申请 {number} 号等待录入。";
    request_awaits_approval(number) => "Request no. {number} is waiting for approval.", "保全申请 {number} 号等待复核。";
    request_was_approved(name, number) => "{name} approved request no. {number}.", "{name} 已复核通过保全申请 {number} 号。";
    request_was_returned(name, number) => "{name} returned request no. {number}.", "{name} 已退回保全申请 {number} 号。";
    request_was_rejected(name, number) => "{name} rejected request no. {number}.", "{name} 已拒绝保全申请 {number} 号。";
    request_was_withdrawn(name, number) => "{name} withdrew request no. {number}.", "{name} 已撤回保全申请 {number} 号。";
    request_has_failed(number) => "Request no. {number} couldn’t be applied, and was returned.", "保全申请 {number} 号未能生效，已退回。";
    request_was_scheduled(number) => "Request no. {number} is scheduled.", "保全申请 {number} 号已预约生效。";
    request_was_completed(number) => "Request no. {number} is completed.", "保全申请 {number} 号已完成。";
    outcome_awaits_section => "It will be applied as soon as the section is free.", "所涉部分解除占用后将自动写入保单。";
    outcome_takes_effect(date) => "It takes effect on {date}.", "将于{date}生效。";
    outcome_endorsement(number) => "It is now endorsement no. {number}.", "已生成第 {number} 号批单。";
    request_was_revised(name, revision) => "{name} sent revision {revision} after you opened this page.", "您打开本页后，{name} 提交了第 {revision} 版。";
    show_latest_request => "Show the latest", "查看最新内容";
    no_other_request => "No other request is waiting for you.", "没有其他等待您复核的申请。";
    go_to_my_work => "Go to My work", "前往我的待办";

    request_obstacles => "This change can’t be applied to the policy as it is now:", "按保单当前的内容，此变更无法生效：";
    request_warnings => "Warnings, which don’t prevent the change:", "以下提示不影响此变更生效：";
    request_lacks_attachment => "The approval rules require an attachment, and this request has none. It can’t be approved until one is added.", "复核规则要求提供附件，而本申请尚无附件，添加后才能复核通过。";

    decision_heading => "Decision", "复核意见";
    decision_checked(revision) => "I have checked revision {revision} against the evidence", "我已对照申请资料核对第 {revision} 版";
    approve_button => "Approve", "复核通过";
    return_button => "Return", "退回";
    reject_button => "Reject…", "拒绝…";
    reject_warning(number) => "Request no. {number} will be closed, and can’t be revised. If something is only missing, return it instead.", "保全申请 {number} 号将结束，不能再修改。如只是资料不全，请改为退回。";
    decision_reason_label => "Reason for a return or a rejection. List everything that is missing", "退回或拒绝的原因（请一次性列明所缺内容）";
    type_reason_hint => "Type a reason", "填写原因";
    usual_missing_items => "Usual items", "常见问题";
    missing_signed_form => "Signed form is missing", "缺少签字的申请书";
    missing_identity_copy => "Copy of the ID is missing", "缺少身份证件影像";
    missing_consent => "Written consent is missing", "缺少书面同意";
    missing_relationship_proof => "No proof of relationship", "缺少关系证明";
    unreadable_scan => "Scan is unreadable", "影像不清晰";
    keyed_incorrectly => "Entry doesn’t match the form", "录入内容与申请书不符";
    awaits_second_person => "A supervisor who didn’t key this request decides it.", "本申请须由录入人以外的主管复核。";

    key_change_button => "Key this change", "录入变更";
    revise_button => "Revise", "修改后重新提交";
    withdraw_request_button => "Withdraw request…", "撤回申请…";
    withdraw_request_warning(number) => "Request no. {number} will be closed, and the policy won’t change. This can’t be undone.", "保全申请 {number} 号将结束，保单不会变更。此操作无法撤销。";

    log_request_link => "Log a request to key later", "登记保全申请，稍后录入";
    log_request_heading => "Log a request", "受理保全申请";
    log_request_text => "This records the request, and changes nothing on the policy. Attach its scan on the next page.", "此处仅登记申请，不会变更保单。请在下一页上传申请资料。";
    log_request_description => "What the applicant asks for", "申请事项";
    log_request_assignee => "Who will key it", "录入人";
    log_request_button => "Log as received", "受理";

    rules_introduction => "A change that needs approval is stored as a request. It reaches the policy only after a supervisor who didn’t key it has approved it. The rules also apply to imports and the API.", "需要复核的变更先保存为保全申请，经录入人以外的主管复核通过后才写入保单。导入和 API 同样适用这些规则。";
    rules_need_approval => "Needs approval", "需要复核";
    rules_need_attachment => "Needs approval and an attachment", "需要复核及附件";
    rules_thresholds => "Coverage changes that need no approval", "免复核的险种变更";
    rules_thresholds_text => "A coverage change is exempt if the policy’s total face amount is at most this amount, both before and after. Leave a currency blank to exempt none.", "保单总保额在变更前后均不超过此金额时，险种变更无需复核。留空表示该币种不设免复核额度。";
    rules_other_currencies => "Other currencies", "其他币种";
    use_recommended_rules => "Use the recommended rules", "使用推荐规则";
    recommended_rules_shown => "These are the recommended rules: every change but one of contact details needs approval. They apply once you save.", "以下为推荐规则：除联系方式变更外，所有变更均需复核。保存后生效。";
    show_current_rules => "Show the current rules", "查看现行规则";
    save_rules => "Save rules", "保存规则";
    rules_were_saved => "The rules are saved, and apply from now on.", "规则已保存，即刻生效。";
}
