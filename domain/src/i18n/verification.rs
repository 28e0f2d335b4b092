//! Verification of callers: its panel, its errors and its audit records.

messages! {
    verify_caller => "Verify caller", "来电核身";
    caller_party => "Calling as", "来电人身份";
    verified_detail => "Ask for", "核对项目";
    caller_answer => "Caller’s answer", "来电人的回答";
    check_answer => "Check", "核对";
    answer_matches(party, detail) => "Match. {party}: {detail}.", "核对一致。{party}：{detail}。";
    answer_differs(party, detail) => "No match. {party}: {detail}.", "核对不一致。{party}：{detail}。";

    bad_identity_digits => "Enter exactly the last four letters or digits.", "请输入证件号码的最后四位。";
    detail_not_on_file => "The policy doesn’t have this detail for that party. Verify the caller another way.", "保单未记录此人的该项信息，请改用其他方式核身。";
    user_verifications_blocked(delay) => "Too many of your checks didn’t match. Try again in {delay}.", "您核对不一致的次数过多，请在 {delay}后重试。";
    policy_verifications_blocked(delay) => "Too many checks on this policy didn’t match. Try again in {delay}.", "该保单核对不一致的次数过多，请在 {delay}后重试。";

    audit_verification => "Caller verification", "来电核身";
    verification_match => "Match", "一致";
    verification_mismatch => "No match", "不一致";
    verification_blocked => "Blocked after too many mismatches", "不一致次数过多，已拦截";
}
