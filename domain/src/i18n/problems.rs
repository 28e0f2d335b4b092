//! The messages of error responses.

messages! {
    unauthenticated => "Sign in, or send a valid token.", "请先登录，或提供有效的令牌。";
    wrong_password => "The name or password is wrong.", "用户名或密码错误。";
    role_needed(role) => "This needs the role {role} or higher.", "此操作需要{role}或更高的权限。";
    cross_site => "This request came from another site.", "该请求来自其他网站。";
    not_lock_holder => "That lock is another user’s.", "该锁属于其他用户。";
    no_such_policy => "There is no policy with that number.", "没有该保单号的保单。";
    no_such_lock => "This policy has no lock with that id.", "该保单没有此 id 的锁。";
    no_such_identity => "No identity number is stored there.", "该处没有保存证件号码。";
    no_such_page => "There is nothing at this address.", "该地址不存在。";
    method_not_allowed => "This address doesn’t take that method.", "该地址不支持此请求方法。";
    locked(name, section) => "{name} holds {section}.", "{name} 正在占用{section}。";
    queue_not_empty => "Others are waiting for this, and go first.", "有人正在排队等候，须按顺序进行。";
    queueing_would_deadlock => "You can’t wait in line while you hold another section of this policy.", "占用该保单的其他部分时不能排队等候。";
    holder_request_throttled(delay) => "The holder was asked a moment ago. Try again in {delay}.", "刚刚已发出过请求，请在 {delay}后重试。";
    no_such_draft => "You have no draft of that section.", "您没有此部分的草稿。";
    draft_conflict => "This draft was changed in another window.", "该草稿已在另一个窗口中修改。";
    lock_disabled => "Your lock ended when your account was disabled.", "您的账号已被停用，锁已解除。";
    lock_superseded(name) => "Your lock lapsed, and {name} has taken this section since.", "您的锁已失效，{name} 随后接手了此部分。";
    lock_taken_over => "You continued this section in another window.", "您已在另一个窗口继续编辑此部分。";
    lock_released => "That lock has ended.", "该锁已结束。";
    nothing_to_release => "Nothing was released: that lock had already ended.", "该锁此前已结束，本次未执行解除。";
    wrong_lock_mode_or_section => "That isn’t an edit lock on this section.", "该锁不是此部分的编辑锁。";
    lock_revoked(name, reason) => "{name} released your lock: “{reason}”", "{name} 解除了您的锁：“{reason}”";
    lock_signed_out => "Your lock ended when you signed out.", "您退出登录时，锁已解除。";
    version_conflict => "Someone saved this section after you read it.", "在您读取之后，此部分已被他人保存。";
    invalid_at(path, message) => "{path}: {message}", "{path}：{message}";
    too_large(limit) => "The limit is {limit} bytes.", "大小不能超过 {limit} 字节。";
    too_many_sign_ins(delay) => "Too many failed sign-ins. Try again in {delay}.", "登录失败次数过多，请在 {delay}后重试。";
    policy_contended => "Too many people are changing this policy at once. Try again.", "同时修改该保单的人过多，请重试。";
    overloaded => "The server has more work than it can take. Try again in a moment.", "服务器繁忙，请稍后重试。";
    locks_unavailable => "Locks are unavailable. You can still save, under the version check alone.", "锁服务暂不可用。仍可保存，仅由版本检查保护。";
    clock_skew => "This server's clock disagrees with the database's, so nothing can be saved here. Tell your administrator.", "此服务器的时钟与数据库不一致，暂时无法保存。请联系管理员。";
    database_unavailable => "The database isn’t answering. Try again in a moment.", "数据库暂无响应，请稍后重试。";
    internal_error => "Something went wrong on the server. Its log has the cause.", "服务器出错，原因已记入日志。";
    no_response => "The server didn’t answer.", "服务器没有响应。";

    rating_factors_changed => "The insured’s details changed while this was being keyed. Check that the premium is still right.", "录入期间被保险人的信息已变更，请核对保费是否仍然正确。";
    status_changed(status) => "The status has just been changed to “{status}”.", "保单状态刚刚已变更为“{status}”。";
    no_such_endorsement => "This policy has no endorsement with that number.", "该保单没有此编号的批单。";
}
