//! What an import reports about an update that the approval rules hold.

messages! {
    import_status_pending_approval => "Sent for approval", "已提交复核";
    would_be_sent_for_approval => "Would send for approval", "将提交复核";
    import_change_requested(change) => "Needs approval: {change}", "须经复核：{change}";
    import_sent_for_approval(number) => "Sent for approval as request no. {number}. The policy hasn’t changed yet.", "已作为第 {number} 号保全申请提交复核，保单尚未变更。";
    import_already_sent(number) => "Request no. {number} already has these changes, so no second one is made.", "第 {number} 号保全申请已包含这些变更，不再重复提交。";
    import_request_needs_attachment => "The request needs an attachment before it can be approved.", "该保全申请须上传附件后才能通过复核。";
    import_fields_in_open_request(number) => "Request no. {number} changes the same fields, and is still open. Run the file again once it is decided or withdrawn.", "第 {number} 号保全申请涉及相同内容，尚未办结。请在其办结或撤回后重新导入。";
    import_same_changes_returned(number) => "Request no. {number} has these changes, and was returned. Correct the file, or revise or withdraw that request.", "包含这些变更的第 {number} 号保全申请已被退回。请更正文件，或修改、撤回该申请。";
}
