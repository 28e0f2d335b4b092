//! The labels of a policy's fields, and the messages that format their values.

messages! {
    policy_number => "Policy number", "保单号";
    jurisdiction => "Jurisdiction", "适用法域";
    currency => "Currency", "币种";
    status => "Status", "状态";
    issued_on => "Issue date", "签发日期";

    owner => "Owner", "投保人";
    insured => "Insured", "被保险人";
    owner_and_insured => "Owner and insured", "投保人兼被保险人";
    same_person => "The owner is the insured", "投保人与被保险人为同一人";
    owner_relation => "Owner is the insured’s", "投保人是被保险人的";
    insured_to_owner => "Insured is the owner’s", "被保险人是投保人的";
    insured_to_beneficiary => "Insured is the beneficiary’s", "被保险人是受益人的";
    ward => "Ward", "被监护人";
    employee => "Employee", "雇员";
    debtor => "Debtor", "债务人";
    kind => "Kind", "类型";
    name => "Name", "姓名或名称";
    sex => "Sex", "性别";
    born_on => "Born", "出生日期";
    identity_kind => "Identity document", "证件类型";
    identity_number => "Identity number", "证件号码";
    phone => "Phone", "电话";
    email => "E-mail", "电子邮箱";
    address => "Address", "地址";
    occupation => "Occupation", "职业";

    designation => "Designation", "指定方式";
    rank => "Rank", "受益顺序";
    relation => "Relation to insured", "与被保险人关系";
    share => "Share", "受益份额";
    amount => "Amount", "金额";
    irrevocable => "Irrevocable", "不可撤销";
    per_stirpes => "Per stirpes", "按支系分配";
    guardian => "Guardian", "监护人";
    primary => "Primary", "第一顺序";
    contingent => "Contingent", "第二顺序";
    later_rank(rank) => "Contingent, rank {rank}", "第 {rank} 顺序";
    legal_heirs_explained => "The benefit goes to the insured’s legal heirs.", "保险金由被保险人的法定继承人领取。";
    estate_explained => "The benefit goes to the insured’s estate.", "保险金作为被保险人的遗产。";
    not_designated_explained => "No beneficiary has been designated.", "尚未指定受益人。";

    frequency => "Payment frequency", "交费方式";
    role => "Role", "主附险";
    cover => "Cover", "险种";
    plan => "Plan", "产品";
    sum_insured => "Sum insured", "保额";
    premium => "Premium", "每期保费";
    total_premium => "Total premium", "保费合计";
    period => "Period", "保险期间";
    starts_on => "Starts", "起保日期";
    ends_on => "Ends", "终止日期";
    lifetime => "Lifetime", "终身";
    ended => "Ended", "已终止";
    waiting_days => "Waiting days", "等待期（天）";
    waits_days(days) => "{days}-day wait", "等待期 {days} 天";
    with_remark(text, remark) => "{text} ({remark})", "{text}（{remark}）";
    deductible => "Deductible", "免赔额";
    paid_once(amount) => "{amount} once", "趸交 {amount}";
    paid_yearly(amount) => "{amount} a year", "每年 {amount}";
    paid_half_yearly(amount) => "{amount} every six months", "每半年 {amount}";
    paid_quarterly(amount) => "{amount} a quarter", "每季 {amount}";
    paid_monthly(amount) => "{amount} a month", "每月 {amount}";

    blank => "(blank)", "（空）";
    row_added(name) => "Added {name}", "新增 {name}";
    row_removed(name) => "Removed {name}", "删除 {name}";
    rows_reordered => "Rows reordered", "调整了顺序";
}

impl super::Language {
    /// Returns the name of a beneficiary's `rank`, such as "Primary" for 1.
    pub fn format_rank(self, rank: u32) -> String {
        match rank {
            1 => self.primary().to_owned(),
            2 => self.contingent().to_owned(),
            _ => self.later_rank(rank),
        }
    }
}
