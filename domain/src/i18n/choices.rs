//! The labels of the options of each select.

messages! {
    basic => "Basic info", "基本信息";
    beneficiaries => "Beneficiaries", "受益人";
    coverage => "Coverage", "保障";

    agent => "Agent", "客服专员";
    supervisor => "Supervisor", "主管";
    admin => "Admin", "管理员";

    mode_edit => "Edit", "编辑";
    mode_review => "Review", "锁定查看";

    china => "China (mainland)", "中国大陆";
    united_states => "United States", "美国";
    other_choice => "Other", "其他";

    in_force => "In force", "有效";
    paid_up => "Paid up", "交清";
    grace => "Grace", "宽限期";
    lapsed => "Lapsed", "效力中止";
    claim_pending => "Claim pending", "理赔中";
    surrendered => "Surrendered", "退保";
    matured => "Matured", "满期";
    terminated => "Terminated", "终止";

    person => "Person", "个人";
    organisation => "Organisation", "机构";
    trust => "Trust", "信托";
    female => "Female", "女";
    male => "Male", "男";

    resident_id => "Resident ID", "居民身份证";
    ssn => "SSN", "美国社会安全号";
    itin => "ITIN", "美国个人纳税识别号";
    passport => "Passport", "护照";
    other_document => "Other document", "其他证件";

    oneself => "Self", "本人";
    spouse => "Spouse", "配偶";
    parent => "Parent", "父母";
    child => "Child", "子女";
    sibling => "Sibling", "兄弟姐妹";
    grandparent => "Grandparent", "祖父母或外祖父母";
    grandchild => "Grandchild", "孙子女或外孙子女";
    relative => "Other relative", "其他亲属";
    employer => "Employer", "雇主";
    creditor => "Creditor", "债权人";
    friend => "Friend", "朋友";

    named => "Named", "指定";
    legal_heirs => "Legal heirs", "法定";
    estate => "Estate", "遗产";
    not_designated => "Not designated", "未指定";

    single => "Single", "趸交";
    annual => "Annual", "年交";
    half_yearly => "Half-yearly", "半年交";
    quarterly => "Quarterly", "季交";
    monthly => "Monthly", "月交";

    base => "Base", "主险";
    rider => "Rider", "附加险";
    term_life => "Term life", "定期寿险";
    whole_life => "Whole life", "终身寿险";
    endowment => "Endowment", "两全保险";
    annuity => "Annuity", "年金保险";
    critical_illness => "Critical illness", "重大疾病";
    medical => "Medical", "医疗保险";
    accident => "Accident", "意外伤害";
    waiver => "Waiver", "保费豁免";

    yes => "Yes", "是";
    no => "No", "否";
}
