//! Messages of the work queue: My work, the backlog, reassignment and turnaround.

messages! {
    my_work => "My work", "我的待办";
    work_returned => "Returned to you", "退回待修改";
    work_received => "Received, to key", "已受理待录入";
    work_approvals => "Waiting for your approval", "待我复核";
    work_tasks_due => "Tasks due", "到期待办";
    work_tasks_later => "Later tasks", "未到期待办";
    work_in_progress => "Your requests in progress", "我提交的申请";
    work_show_more => "Show more", "显示更多";
    work_open_oldest => "Open the oldest", "从最早的开始复核";
    no_work_title => "Nothing is waiting for you", "暂无待办事项";
    no_work_text => "Returned requests, requests to key, approvals, tasks and drafts appear here as they arrive. Press / to find a policy.", "退回的申请、待录入的申请、待复核的申请、待办和草稿会自动显示在这里。按 / 键可查找保单。";

    work_item => "Item", "事项";
    work_select => "Select", "选择";
    work_task => "Task", "待办";
    work_details => "Details", "内容";
    work_author => "Author", "发起人";
    work_assignee => "Assignee", "处理人";
    work_unassigned => "Unassigned", "未分配";
    work_age => "Age", "已等待";
    work_due => "Due", "期限";
    work_effective_on(date) => "Effective {date}", "{date}生效";
    work_overdue => "Overdue", "已逾期";
    work_due_today => "Due today", "今天到期";
    work_due_later => "Due later", "尚未到期";
    age_under_two_days => "Under 2 days", "2 天以内";
    age_two_to_seven_days => "2 to 7 days", "2 至 7 天";
    age_seven_to_thirty_days => "7 to 30 days", "7 至 30 天";
    age_over_thirty_days => "Over 30 days", "30 天以上";

    backlog => "Backlog", "团队待办";
    backlog_open => "Open", "待处理";
    backlog_by_assignee => "By assignee", "按处理人";
    backlog_by_age => "By age", "按等待时长";
    backlog_items => "Requests and tasks", "申请和待办";
    backlog_any => "Any", "全部";
    backlog_sort => "Sort by", "排序";
    sort_by_due_date => "Due date", "按期限";
    sort_by_age => "Oldest first", "按等待时长";
    backlog_total => "Total", "合计";
    backlog_first_page => "First page", "第一页";
    backlog_other_assignees(count) => "{count} more assignees", "其他 {count} 位处理人";
    no_backlog => "No open request or task matches.", "没有符合条件的未办结申请或待办。";

    reassignment => "Reassignment", "改派";
    reassign_to => "Reassign to", "改派给";
    reassign_selected => "Reassign selected", "改派所选事项";
    reassign_all_shown(count) => "Reassign all {count} shown", "改派本页全部 {count} 项";
    unassign_selected => "Leave selected to any supervisor", "所选事项不指定处理人";
    select_work_item(item, policy) => "Select {item} of {policy}", "选择保单 {policy} 的{item}";
    reassigned_count(count) => "Reassigned: {count}", "已改派 {count} 项";
    reassigned_between(subject, previous, assignee) => "{subject}: {previous} → {assignee}", "{subject}：{previous} → {assignee}";
    not_reassigned(policy, cause) => "{policy} was not reassigned. {cause}", "保单 {policy} 的事项未改派：{cause}";
    reassignment_unchanged => "It already has that assignee.", "处理人未变。";
    reassignment_changed => "It changed after you opened this page. Check it, and try again.", "在您打开本页之后，该事项已有变动，请核对后重试。";
    reassignment_closed => "It no longer waits for anyone.", "该事项已无需处理。";
    reassignment_not_found => "There is no such request or task.", "没有该申请或待办。";
    reassignment_own_request => "That user keyed it, so they can’t approve it.", "该用户是录入人，不能复核自己的申请。";
    reassignment_role_required => "It needs a supervisor or an admin.", "该事项须由主管或管理员处理。";
    reassignment_assignee_required => "A request that is to be keyed or revised needs an assignee.", "待录入或待修改的申请须指定处理人。";
    no_items_selected => "Select at least one request or task.", "请至少选择一项申请或待办。";
    no_enabled_account(name) => "No enabled account is named “{name}”.", "没有用户名为“{name}”的可用账号。";
    open_work => "Open work", "未完成的事项";
    open_work_of_disabled(name, count) => "{name} is disabled, and still has open work ({count}). Reassign it so that it isn’t left waiting. A request that they sent can’t be applied, so it is returned to the new assignee to send again.", "{name} 已被停用，名下还有 {count} 项未完成的事项，请改派给其他人。其已提交的申请无法生效，改派后将退回给新的处理人重新提交。";
    approvals_of_demoted(name) => "{name} can no longer approve requests, and still has some assigned. Reassign them so that they aren’t left waiting.", "{name} 已没有复核权限，名下仍有待复核的申请，请改派给其他人。";

    turnaround => "Turnaround", "办理时效";
    turnaround_completed => "Requests completed", "办结申请数";
    turnaround_median => "Median, received to completed", "受理至办结时长中位数";
    turnaround_on_time(days) => "On time (within {days} working days)", "按时办结率（{days} 个工作日内）";
}
