//! Messages of the working calendar.

messages! {
    settings => "Settings", "设置";
    settings_approval_rules => "Approval rules", "复核规则";
    working_calendar => "Working calendar", "工作日历";
    calendar_saved => "The calendar is saved.", "工作日历已保存。";
    calendar_explanation => "Due dates count working days. A change here applies to new due dates, and moves none that is already set.", "办理期限按工作日计算。此处的修改只影响之后生成的期限，不会改变已有的期限。";
    office_time_zone => "Office time zone", "办公时区";
    office_time_zone_hint => "Such as America/New_York or Asia/Shanghai. It decides when work becomes overdue.", "如 Asia/Shanghai 或 America/New_York，用于判断何时逾期。";
    working_weekdays => "Working weekdays", "每周工作日";
    holidays => "Holidays", "节假日";
    holidays_hint => "One date or range a line, such as 2027-12-25 or 2027-10-01 to 2027-10-07.", "每行一个日期或日期范围，如 2027-01-01 或 2027年10月1日至7日。";
    extra_working_days => "Extra working days", "调休上班日";
    extra_working_days_hint => "Days that you work although their weekday is off, such as China’s make-up weekends.", "因调休而需要上班的周末等日期。";
    calendar_changed(label, before, after) => "{label}: {before} → {after}", "{label}：{before} → {after}";
    calendar_dates_added(label, dates) => "{label} added: {dates}", "新增{label}：{dates}";
    calendar_dates_removed(label, dates) => "{label} removed: {dates}", "删除{label}：{dates}";

    monday => "Monday", "周一";
    tuesday => "Tuesday", "周二";
    wednesday => "Wednesday", "周三";
    thursday => "Thursday", "周四";
    friday => "Friday", "周五";
    saturday => "Saturday", "周六";
    sunday => "Sunday", "周日";

    bad_listed_date(text) => "“{text}” isn’t a date. Give one date or range a line, with its year, such as 2027-10-01.", "“{text}”不是有效日期。请每行填写一个含年份的日期或日期范围，如 2027-10-01。";
    ambiguous_listed_date(text) => "In “{text}”, day and month could be read either way. Put the year first: 2027-03-01.", "“{text}”无法区分日和月，请先写年份，如 2027-03-01。";
    bad_date_range(text, limit) => "“{text}” must end on or after its first day, and have at most {limit} days.", "“{text}”的结束日期不能早于开始日期，且最多 {limit} 天。";
    holiday_and_working_day(date) => "{date} is listed both as a holiday and as an extra working day.", "{date}不能既是节假日又是调休上班日。";
    no_working_weekday => "Choose at least one working weekday.", "请至少选择一个每周工作日。";
    calendar_version_conflict => "Someone changed the calendar after you opened it, so nothing was saved. Copy your dates, and reload the page.", "在您打开之后，工作日历已被他人修改，本次未保存。请先复制已填写的日期，再重新加载页面。";
}
