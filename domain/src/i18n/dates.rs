//! The messages about effective dates and the dates of an intake.

messages! {
    scheduled_too_late(latest) => "A change can be scheduled at most one year ahead. Give {latest} or earlier.", "最多只能提前一年预约变更，生效日期不能晚于{latest}。";
    signed_after_receipt => "The date signed is after the date received.", "签署日期不能晚于受理日期。";
    backdated_fields_changed(number, date) => "Endorsement no. {number} changed the same or related fields, effective {date}. Give that date or later.", "第 {number} 号批单已变更相同或相关的内容，于{date}生效。本次变更的生效日期不能早于该日。";
    backdated_change_invalid(date, cause) => "This change isn’t allowed on the policy as it was on {date}. {cause}", "按保单在{date}的情况，不能作此变更。{cause}";
    later_endorsement_invalid(number, date, cause) => "After this change, endorsement no. {number}, effective {date}, would not have been allowed. {cause} Give that date or later.", "若先作此变更，{date}生效的第 {number} 号批单将不符合规则。{cause}生效日期不能早于该日。";
    status_changed_later(number, date) => "Endorsement no. {number} changed the status, effective {date}. Give that date or later.", "第 {number} 号批单已变更保单状态，于{date}生效。本次变更的生效日期不能早于该日。";
    too_many_later_endorsements(limit) => "More than {limit} endorsements took effect after this date. Give a later date.", "该日期之后生效的批单超过 {limit} 份，请填写较晚的生效日期。";
}
