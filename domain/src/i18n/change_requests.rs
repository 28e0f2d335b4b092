//! The stages, the steps and the intake of change requests, and why a decision on one is refused.

messages! {
    request_received => "Received", "已受理";
    request_pending_approval => "Pending approval", "待复核";
    request_returned => "Returned", "已退回";
    request_approved => "Approved, waiting for the section", "复核通过，等待写入";
    request_scheduled => "Scheduled", "待生效";
    request_committed => "Completed", "已完成";
    request_rejected => "Rejected", "已拒绝";
    request_withdrawn => "Withdrawn", "已撤回";

    step_received => "Logged as received", "受理";
    step_submitted => "Sent for approval", "提交复核";
    step_scheduled => "Scheduled", "预约生效";
    step_approved => "Approved", "复核通过";
    step_returned => "Returned", "退回";
    step_failed => "Could not be applied", "未能生效";
    step_rejected => "Rejected", "拒绝";
    step_withdrawn => "Withdrawn", "撤回";
    step_committed => "Applied to the policy", "写入保单";
    step_reassigned => "Reassigned", "改派";

    no_such_request => "There is no change request with that id.", "没有此 id 的保全申请。";
    decision_own_request => "You keyed this change, so someone else must decide it.", "此变更由您录入，须由他人复核。";
    decision_wrong_state(state) => "That can’t be done while the request’s status is “{state}”.", "该申请当前状态为“{state}”，无法执行此操作。";
    decision_stale_revision(revision) => "The request’s latest revision is {revision}. Read it before you decide.", "该申请的最新版本是第 {revision} 版，请查看后再复核。";
    decision_commit_failed(cause) => "The change couldn’t be applied, so the request was returned. {cause}", "变更未能写入保单，申请已退回。{cause}";
    decision_attachment_required => "The approval rules require an attachment. Add one, or return the request.", "复核规则要求提供附件。请添加附件，或退回该申请。";
    withdrawal_of_others_request => "Only its author, its assignee or a supervisor can withdraw a request.", "只有录入人、当前处理人或主管可以撤回申请。";
    revision_draft_exists => "You have another draft of this section. Save or discard it first.", "您在此部分另有草稿，请先保存或放弃该草稿。";

    channel_phone => "Phone", "电话";
    channel_in_person => "In person", "柜面";
    channel_mail => "Mail", "信函";
    channel_email => "Email", "电子邮件";
    channel_online => "Online", "线上";
    channel_agent => "Through an agent", "代理人代办";

    verified_by_nothing => "Not verified", "未核身";
    verified_by_identity_digits => "Last four digits of the ID", "证件号后四位";
    verified_by_birth_date => "Date of birth", "出生日期";
    verified_by_document => "ID document seen", "已查验证件";
    verified_by_signature => "Signature", "签名";
}
