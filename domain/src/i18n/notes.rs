//! Messages of notes, tasks and the timeline.

messages! {
    note_kind_note => "Note", "备注";
    note_kind_request_failed => "This change could not be applied. Correct the request and send it again, or withdraw it.", "此变更未能生效，请修改申请后重新提交，或撤回申请。";
    note_kind_request_rejected => "This request was rejected. Tell the applicant, and give them the reason.", "此申请已被拒绝，请通知申请人并说明原因。";
    note_kind_coverage_ended => "The base coverage has ended. Review the policy’s status.", "主险的保险期间已届满，请核实保单状态。";

    notes_title => "Notes", "备注";
    note_text => "New note", "新备注";
    note_hint(limit) => "For staff only. It can’t be edited later. Up to {limit} characters.", "仅内部可见，添加后不可修改，最多 {limit} 字。";
    note_add => "Add note", "添加备注";
    note_make_task => "Make it a task", "设为待办";
    note_due_date => "Due date", "办理期限";
    note_assignee => "Assign to", "处理人";
    note_assignee_default => "Me", "本人";
    note_pin => "Pin", "置顶";
    note_unpin => "Unpin", "取消置顶";
    note_pinned => "Pinned", "已置顶";
    note_system_author => "Policydesk", "系统";
    note_task => "Task", "待办";
    note_task_due(date, assignee) => "Due {date} · {assignee}", "期限 {date} · {assignee}";
    note_task_overdue => "Overdue", "已逾期";
    note_task_pool => "Any supervisor", "任一主管";
    note_task_complete => "Mark done", "标记完成";
    note_task_completed => "Done", "已完成";
    note_task_completed_by(name) => "Done by {name}", "由 {name} 完成";
    note_task_resolved => "Closed automatically", "已自动关闭";

    timeline_card => "History", "保单动态";
    timeline_title => "Timeline", "保单动态";
    timeline_empty => "Nothing has happened yet.", "暂无记录。";
    timeline_whole => "Full timeline", "全部动态";
    timeline_earlier => "Earlier", "更早的动态";
    timeline_latest => "Latest", "最新动态";
    timeline_attached => "Attached", "上传附件";
    timeline_attachment_withdrawn => "Withdrawn", "已撤回";

    no_such_note => "There is no note with that id.", "没有此 id 的备注。";
    note_text_required => "Write the note first.", "请先填写备注内容。";
    note_due_date_required => "A task needs a due date.", "待办须填写办理期限。";
    note_due_date_past => "The due date has passed. Give today or a later date.", "办理期限已过，请填写今天或以后的日期。";
    note_due_date_too_far(latest) => "The due date is too far ahead. Give {latest} or earlier.", "办理期限过远，不能晚于{latest}。";
    note_assignee_unknown => "No account has that name. Enter a colleague’s username.", "没有此账号，请填写同事的用户名。";
    note_assignee_disabled => "That account is disabled. Choose another colleague.", "该账号已停用，请选择其他同事。";
    note_request_unknown => "This policy has no change request with that id.", "该保单没有此 id 的保全申请。";
    note_not_a_task => "This note has no due date, so there is nothing to complete.", "该备注没有办理期限，不是待办。";
    note_pin_limit(limit) => "A policy has at most {limit} pinned notes. Unpin one first.", "每张保单最多置顶 {limit} 条备注，请先取消一条。";
}
