//! Messages of the pages other than the editor.

messages! {
    product => "Policydesk", "Policydesk";
    policies => "Policies", "保单";
    my_drafts => "My drafts", "我的草稿";
    no_drafts => "You have no unsaved drafts.", "没有未保存的草稿。";
    board => "Board", "看板";
    search => "Search", "搜索";
    search_hint => "Number, name, phone or ID", "保单号、姓名、电话或证件号";
    all_results => "All results", "全部结果";
    found(count) => "{count} found", "找到 {count} 条";
    found_more(count) => "More than {count} found", "找到 {count} 条以上";
    all_policies => "All policies", "全部保单";
    recently_opened => "Recently opened", "最近打开";
    show => "Show", "范围";
    any_status => "Any status", "全部状态";
    skip_to_content => "Skip to content", "跳到正文";
    sign_in => "Sign in", "登录";
    sign_out => "Sign out", "退出登录";
    signed_out => "You have signed out.", "您已退出登录。";
    account_name => "Name", "用户名";
    password => "Password", "密码";
    no_accounts => "There are no accounts yet. Add the first one on the server:", "还没有任何账号。请在服务器上添加第一个：";
    back_to_policies => "Back to policies", "返回保单列表";
    try_again => "Try again", "重试";

    banner_no_locks => "Locks are unavailable. You can still edit and save: each save is checked against the latest version.", "锁服务暂不可用。您仍可编辑和保存，每次保存都会核对最新版本。";
    banner_offline => "You are offline. Anything you typed is kept, and this page is reconnecting.", "连接已断开。您输入的内容已保留，页面正在重新连接。";
    banner_outdated => "Policydesk has been updated. Reload when it suits you: you keep your lock and your typing.", "Policydesk 已更新。方便时请重新加载，您的锁和已输入的内容都会保留。";
    reload => "Reload", "重新加载";
    banner_signed_out => "Your sign-in has ended.", "登录已失效。";
    sign_in_again => "Sign in again", "重新登录";

    new_policy => "New policy", "新建保单";
    create_policy => "Create policy", "创建保单";
    created_by_earlier_attempt => "An earlier attempt already created a policy. It doesn’t have the changes that you made here since then.", "之前的提交已成功创建保单，但不包含您此后在本页所作的修改。";
    open_created_policy(number) => "Open {number}", "打开保单 {number}";
    creation_unconfirmed => "The policy may or may not have been created. Press Create policy again: it won’t be created twice.", "无法确认保单是否已创建。请再次点击“创建保单”，不会重复创建。";
    policy => "Policy", "保单";
    being_edited => "Being edited", "编辑中";
    no_policies => "No policies yet.", "还没有保单。";
    no_matches => "No policy matches.", "没有匹配的保单。";
    previous_page => "Previous", "上一页";
    next_page => "Next", "下一页";

    current_locks => "Who holds what", "占用情况";
    live => "Live", "实时";
    connecting => "Connecting…", "正在连接…";
    board_filter => "Filter by person or policy", "按人员或保单筛选";
    all_sections => "All sections", "所有部分";
    sections_held => "Sections being edited", "正在编辑的部分";
    sections_in_review => "Held for review", "正在锁定查看的部分";
    people_editing => "People editing", "正在编辑的人数";
    people_waiting => "People waiting", "等候人数";
    waiting => "Waiting", "等候";
    unsaved_draft => "unsaved draft", "有未保存的草稿";
    nudge => "Nudge", "提醒";
    nudge_text(name, section, policy) => "{name} will be asked to finish with {section} of {policy}.", "将提醒 {name} 尽快完成保单 {policy} 的{section}。";
    nudge_sent => "Nudge sent", "已提醒";
    nudge_declined => "Replied: not yet", "对方回复：请稍候";
    held_by_script => "API script", "API 脚本";
    sparkline_scale(peak, duration) => "Scale 0–{peak} · last {duration}", "刻度 0–{peak} · 最近 {duration}";
    idle_over(duration) => "Idle over {duration}", "空闲超过 {duration}";
    section => "Section", "部分";
    held_by => "Held by", "占用人";
    held_for => "For", "时长";
    last_input => "Last input", "最近输入";
    actions => "Actions", "操作";
    typing => "Typing", "正在输入";
    idle_for(duration) => "Idle {duration}", "空闲 {duration}";
    no_locks_held => "Nobody is editing anything.", "当前没有人在编辑。";
    no_locks_match => "No lock matches.", "没有符合条件的锁。";
    force_release_ellipsis => "Force release…", "强制解除…";
    force_release => "Force release", "强制解除";
    force_release_text(name, section, policy) => "{name} will lose {section} of {policy}, and keep their typing. They will see your name and reason.", "{name} 将失去保单 {policy} 的{section}编辑权，已输入的内容会保留。对方会看到您的姓名和原因。";
    reason => "Reason", "原因";
}
