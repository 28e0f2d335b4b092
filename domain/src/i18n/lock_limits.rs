//! Why a lock or a position in a queue was refused: one message for each limit.

messages! {
    user_lock_limit => "You hold too many locks. Save or cancel some, then try again.", "您占用的锁过多，请先保存或取消一部分后重试。";
    user_policy_lock_limit(limit) => "You already hold {limit} locks on this policy, which is the limit. Release some, then try again.", "您在该保单上已占用 {limit} 个锁，已达上限。请先释放一部分后重试。";
    policy_review_limit(limit) => "This policy has reached its limit of {limit} review locks. Try again later.", "该保单的查看锁已达 {limit} 个的上限，请稍后重试。";
    user_waiter_limit => "You are waiting in too many lines. Leave some, then try again.", "您同时排队的数量过多，请先退出一部分后重试。";
    user_policy_waiter_limit(limit) => "You already have {limit} places in line for this policy, which is the limit.", "您在该保单上已排队 {limit} 次，已达上限。";
    queue_limit(limit) => "The line for this section is full, with {limit} waiting. Try again later.", "此部分的排队数已达 {limit} 的上限，请稍后重试。";
    waiter_call_limit(limit) => "{limit} requests are already waiting with this waiter id, which is the limit.", "已有 {limit} 个请求使用此 waiter 标识等候，已达上限。";
}
