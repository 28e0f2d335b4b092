//! Messages of the policy editor.

messages! {
    edit => "Edit", "编辑";

    save => "Save", "保存";
    cancel => "Cancel", "取消";
    opening => "Opening…", "正在打开…";
    saving => "Saving…", "正在保存…";
    saved => "Saved", "已保存";
    you_are_editing => "You are editing", "您正在编辑";
    editing_without_lock => "Editing without a lock", "无锁编辑中";
    reconnecting => "Reconnecting…", "正在重新连接…";
    lock_expired => "Lock lapsed · type to resume", "锁已失效 · 继续输入即可恢复";
    lock_expires_in(duration) => "No input: the lock lapses in {duration}", "长时间未输入，锁将在 {duration}后失效";
    not_editing => "Not saved", "未保存";
    draft_stored_in_tab => "Typing is kept in this tab", "输入内容已保留在此标签页";
    draft_preserved => "Your typing is still here.", "您输入的内容仍在。";
    will_retry => "Your typing is kept, and the save will be sent again.", "输入内容已保留，稍后将自动重新保存。";
    save_not_committed => "Your last Save did not go through, and nothing was stored. Check the form, then save again.", "上次保存未成功，未写入任何内容。请核对后重新保存。";
    changed_after_save => "You changed the form after pressing Save, so that save won’t be sent again. Press Save when it is right.", "您在保存后又修改了内容，上次的保存不会重发。确认无误后请再次保存。";
    save_awaits_earlier_save => "This save will be sent once the earlier one is known not to have gone through.", "确认上次保存未生效后，将自动发送本次保存。";
    earlier_save_committed(number) => "Your earlier Save went through as endorsement no. {number}, with the values, reason and date that it had then.", "您之前的保存已生效（第 {number} 号批单），内容、原因和日期以当时为准。";
    later_details_discarded => "Your later change to the reason, the date or who asked was not stored. To correct it, reverse that endorsement and make the change again.", "您之后对变更原因、生效日期或申请信息的修改未被保存。如需更正，请撤销该批单后重新办理。";
    discarded_reason(reason) => "The reason that you typed: “{reason}”", "您输入的变更原因：“{reason}”";
    discarded_date(date) => "The date that you typed: “{date}”", "您输入的生效日期：“{date}”";
    later_changes_unsaved => "What you changed since is not saved yet. Check it, then save.", "之后的修改尚未保存，请核对后保存。";
    edit_again => "Edit again", "重新编辑";
    continue_here => "Continue here", "在此继续";
    editing_since(duration, time) => "has been editing for {duration}, since {time}", "自 {time} 起编辑，已 {duration}";
    reviewing_since(duration, time) => "has been reviewing for {duration}, since {time}", "自 {time} 起锁定查看，已 {duration}";
    editing_elsewhere => "You are editing this in another window", "您正在另一个窗口编辑此部分";
    unconfirmed => "Unconfirmed", "未确认";

    you_are_reviewing => "You are reviewing", "您正在锁定查看";
    finish_review => "Finish review", "结束查看";
    draft_persisted => "Draft kept", "草稿已保留";
    unsaved_draft_notice => "Your unsaved draft is below.", "以下是您未保存的草稿。";
    other_viewers => "Also here", "同时查看";

    join_queue_button => "Wait for my turn", "排队等候";
    leave_queue_button => "Stop waiting", "取消排队";
    queue_position(position) => "You are no. {position} in line", "您排在第 {position} 位";
    waiter_count(count) => "{count} waiting", "{count} 人等候";
    lock_granted(section) => "Your turn: {section}", "轮到您了：{section}";
    queue_paused => "Line paused", "排队已暂停";
    queue_paused_text => "The line is paused until locks are back, and you then rejoin it.", "锁服务恢复前排队暂停，恢复后将自动重新排队。";
    queue_paused_edit_hint => "You can edit without a lock instead.", "您也可以直接进行无锁编辑。";
    left_queue_for_other_lock => "You left this line when you got another section of the policy.", "您已占用该保单的其他部分，因此退出了此部分的排队。";
    left_queue_for_status => "You are no longer in line: the policy’s new status doesn’t allow the change.", "保单状态已变更，无法再办理此项修改，您已退出排队。";
    queue_warning_title => "Give up your place in line?", "放弃当前的排队吗？";
    queue_warning_text(sections) => "You are in line for {sections}. You lose that place as soon as you get another section of this policy.", "您正在排队等候{sections}。一旦占用该保单的其他部分，将失去排队位置。";
    queue_warning_confirm => "Go ahead", "仍要继续";
    keep_waiting => "Keep waiting", "继续等候";
    request_handover => "Ask to hand over", "请求移交";
    handover_request_text(name) => "{name} will see your message at once. Unless you hold another section, you also join the line.", "{name} 会立即看到您的留言。如您未占用其他部分，将同时进入排队。";
    message => "Message (optional)", "留言（选填）";
    send => "Send", "发送";
    handover_requested(name) => "You asked {name} to hand over.", "已请 {name} 移交。";
    handover_declined(name) => "{name} says: not yet.", "{name} 回复：请稍候。";
    handover_request_received(name) => "{name} asks you to hand this over.", "{name} 请您移交此部分。";
    nudge_received(name) => "{name} nudges you to finish.", "{name} 提醒您尽快完成。";
    save_and_hand_over => "Save and hand over", "保存并移交";
    hand_over_with_draft => "Hand over and keep my draft", "移交并保留草稿";
    decline_handover => "Not yet", "请稍候";

    edit_together => "Edit together…", "编辑多个部分…";
    edit_together_title => "Edit several sections together", "同时编辑多个部分";
    edit_together_text => "You get all of them or none, and they are saved as one endorsement. If one is taken, you wait in line.", "所选部分将同时锁定，并保存为一张批单。如有部分被占用，您将进入排队。";
    edit_together_while_holding => "They are saved as one endorsement. If one is taken, none is added, and you can still save what you have open.", "所选部分将保存为一张批单。如有部分被占用，则不会新增任何部分，已打开的部分仍可保存。";
    sections_omitted(sections) => "This save won’t include {sections}, which you aren’t editing now. That draft is kept.", "本次保存不包含{sections}（您当前未在编辑），其草稿仍会保留。";
    save_sections(count) => "Save {count} sections", "保存 {count} 个部分";

    edit_without_lock_title => "Edit anyway?", "仍要编辑吗？";
    edit_without_lock_text(name) => "{name} may still be editing this section. Whoever saves second will be asked to merge.", "{name} 可能仍在编辑此部分。后保存的一方需要合并修改。";
    edit_without_lock => "Edit anyway", "仍要编辑";
    discard_title => "Discard your changes?", "放弃修改吗？";
    discard_text(section) => "What you typed in {section} hasn’t been saved.", "您在{section}中输入的内容尚未保存。";
    discard => "Discard", "放弃修改";
    keep_editing => "Keep editing", "继续编辑";

    pinned_request(section, name) => "{section}: request from {name}", "{section}：{name} 发来请求";
    pinned_conflict(section) => "{section}: conflict", "{section}：有冲突";
    pinned_no_lock(section) => "{section}: no lock", "{section}：未持有锁";
    pinned_queue_exit(section) => "{section}: left the line", "{section}：已退出排队";
    pinned_save_notice(section) => "{section}: check your save", "{section}：请核对保存结果";

    drafted_with(sections) => "Together with {sections}", "与{sections}一并变更";
    discard_draft => "Discard…", "放弃草稿…";
    discard_draft_text(section, number) => "Discard your draft of {section} on {number}? This can’t be undone.", "放弃保单 {number} 的{section}草稿吗？放弃后无法恢复。";

    merge_title => "This section changed while you were typing", "在您输入期间，此部分已有改动";
    merge_theirs => "What changed:", "期间的修改：";
    merge_choose => "You both changed these. Choose, then save.", "以下内容双方都有修改，请选择后再保存。";
    merge_clean => "Those changes are merged with your typing below. Check, then save.", "这些修改已与您输入的内容合并，请核对后保存。";
    field => "Field", "字段";
    before => "Before", "原值";
    theirs => "Theirs", "对方的";
    mine => "Mine", "我的";
    use_theirs => "Use theirs", "用对方的";
    keep_mine => "Keep mine", "用我的";
    was_removed => "Removed", "已删除";
    different_number => "a different number", "号码不同";
    undoes_their_changes => "Keeping mine undoes their changes.", "选用我的，将撤销对方的这些修改。";
    no_change => "No change", "无变更";
    was_changed => "Changed", "已修改";

    choose => "Choose…", "请选择…";
    date_hint => "YYYY-MM-DD", "年-月-日";
    share_hint => "50 or 1/3", "50 或 1/3";
    add_primary => "+ Primary", "+ 第一顺序";
    add_contingent => "+ Contingent", "+ 第二顺序";
    add_rider => "+ Rider", "+ 附加险";
    remove_row => "Remove", "删除";
    more_details => "Details", "详细信息";
    split_equally => "Split equally", "平均分配";
    blank_shares(rank) => "{rank}: a share is still blank.", "{rank}：还有受益份额未填写。";
    guardian_prompt(name) => "{name} is a minor. Consider naming a guardian.", "{name} 是未成年人，建议填写监护人。";
    consent_given(name) => "{name} has consented to this change", "{name} 已同意此变更";
    reveal => "Reveal", "显示";
    hide => "Hide", "隐藏";

    same_person_title => "Same person?", "是否同一人";
    same_person_question(name, saved_name) => "Is {name} the same person as {saved_name}?", "{name} 与 {saved_name} 是同一人吗？";
    answer_same_person => "Same person: keep the details", "同一人，保留其他信息";
    answer_different_person => "Different person: start blank", "不是同一人，清空其他信息";
    confirm_change_title => "Check before saving", "保存前请确认";
    confirm_new_insured(before, after) => "This changes who is insured, from {before} to {after}.", "此变更将把被保险人由 {before} 更换为 {after}。";
    confirm_same_installment(before, after) => "The frequency changes but a premium doesn’t: {before} becomes {after}.", "交费频率已变更，但有险种的每期保费未变：由{before} 变为{after}。";
    confirm_save => "Yes, save", "确认保存";
    confirm_policy_title => "Create this policy?", "确认新建此保单？";
    confirm_policy_text => "The number, jurisdiction, currency and issue date can’t be changed later.", "保单号、适用法域、币种和签发日期在新建后不能修改。";
    issue_date_in_future => "The issue date is in the future.", "签发日期晚于今天。";
    premium_change(before, after, difference) => "Premium {before} → {after} ({difference} annualized)", "保费 {before} → {after}（年化差额 {difference}）";
    premium_before => "Premium before", "变更前保费";
    premium_after => "Premium after", "变更后保费";
    premium_from(date) => "from {date}", "自{date}起";
    annualized_difference => "Annualized difference", "年化保费差额";

    will_change => "What will change", "变更内容";
    effective_on => "Effective date", "生效日期";
    today => "Today", "今天";
    optional_reason => "Reason (optional)", "变更原因（选填）";
    insured_consented => "The insured, or their guardian, has consented to this change", "被保险人或其监护人已同意此变更";
    confirm_premium => "The premium is right: save", "保费无误，保存";
    existing_violations => "Already in this section, and no bar to saving:", "此部分原有的问题（不影响保存）：";
    change_status => "Change status…", "变更状态…";
    change_status_title => "Change status", "变更状态";
    change_status_text => "The new status also applies to anyone who is editing. They keep their typing.", "新状态对正在编辑的人员同样生效，其已输入的内容会保留。";
    other_policies => "Same customer", "该客户的其他保单";
    issued(date) => "issued {date}", "{date}签发";
}
