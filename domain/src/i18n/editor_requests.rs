//! Messages about change requests in the policy editor and its dialogs.

messages! {
    send_for_approval => "Send for approval", "提交复核";
    schedule_for(date) => "Schedule for {date}", "预约{date}生效";
    will_need_approval => "A second person must approve this change.", "此变更须经他人复核。";
    will_need_attachment => "It needs an attachment, which you can add after sending.", "复核前须有附件，可在提交后补充。";
    will_take_effect_on_approval => "With no date, it takes effect when approved.", "未填生效日期的，于复核通过当日生效。";
    will_take_effect_on(date) => "It takes effect on {date}, and can be withdrawn until then.", "变更将于{date}生效，生效前可撤回。";
    was_sent_for_approval => "Sent for approval.", "已提交复核。";
    was_scheduled_for(date) => "Scheduled for {date}.", "已预约于{date}生效。";
    was_sent_earlier(state) => "This change was sent earlier. Its request is now: {state}.", "此变更此前已提交，申请当前状态：{state}。";
    later_input_not_sent => "That request lacks what you typed after sending it. To correct it, withdraw it and send this form again.", "该申请不含您提交后输入的内容。如需更正，请先撤回该申请，再重新提交。";

    request_link_text(number) => "Request no. {number}", "保全申请 {number} 号";
    view_request => "View the request", "查看申请";
    approved_by_user(name) => "Approved by {name}", "复核人：{name}";
    request_changes_same_field(number, state) => "Request no. {number} ({state}) also changes a field that you are editing. Check it before you go on.", "保全申请 {number} 号（{state}）也变更了您正在修改的字段，请先核对。";
    approved_request_waits(number) => "Request no. {number} is approved, and is waiting for this section. It is applied as soon as you finish.", "保全申请 {number} 号已复核通过，正在等待此部分，您结束后即写入保单。";
    due_request_waits(number) => "Request no. {number} is due, and is waiting for this section. It is applied when you finish, before any change of yours.", "保全申请 {number} 号已到生效日，正在等待此部分，您结束时将先于您的修改写入保单。";
    pinned_waiting_request(section) => "{section}: a request is waiting", "{section}：有申请等待写入";

    keying_request(number) => "You are keying request no. {number}. Make all the changes that it asks for in one form. If they are in several sections, use Edit together.", "您正在录入保全申请 {number} 号，请一次办理申请的全部变更。如涉及多个部分，请使用“编辑多个部分”。";
    change_is_for_request(number) => "This change is for request no. {number}. Sending this form completes the request's entry: nothing can be added afterward.", "此变更对应保全申请 {number} 号。提交本表单即完成该申请的录入，之后无法补录。";
    request_sections_go_together => "If the request covers several sections, add them with Edit together before you send.", "如申请涉及多个部分，请在提交前通过“编辑多个部分”一并修改。";
    linked_request_moved_on => "The request that this was for is no longer waiting to be keyed. Check it before you go on.", "对应的保全申请已不再等待录入，请先核对。";
    detach_from_request => "Detach", "取消关联";

    intake_details => "Who asked, and how", "申请信息";
    intake_applicant => "Applicant", "申请人";
    intake_channel => "Channel", "申请渠道";
    intake_verification => "Identity check", "核身方式";
    intake_signed_on => "Date signed", "签字日期";
    intake_received_on => "Date received", "受理日期";
}
