//! Messages of the Insights page.

messages! {
    insights => "Insights", "分析";
    time_span => "Period", "时段";
    last_hour => "Last hour", "最近 1 小时";
    last_day => "Last 24 hours", "最近 24 小时";
    last_week => "Last 7 days", "最近 7 天";
    last_month => "Last 30 days", "最近 30 天";
    saves => "Saves", "保存次数";
    conflicts => "Conflicts", "冲突次数";
    waits => "Waits", "等候次数";
    mean_wait => "Mean wait", "平均等候时间";
    abandoned_waits => "Abandoned waits", "放弃等候次数";
    mean_hold => "Mean hold for editing", "平均编辑占用时间";
    mean_review => "Mean hold for review", "平均锁定查看时间";
    review_locks => "Review locks", "锁定查看次数";
    chart_interval(duration) => "Each bar is {duration}. A conflict is a lock or a save that was refused because of someone else’s. Waits include abandoned ones.", "每根柱代表 {duration}。冲突是指因他人占用或修改而被拒绝的加锁或保存。等候次数包括放弃的等候。";
    at_most(value) => "peak {value}", "最高 {value}";
    most_contested => "Most contested policies", "争用最多的保单";
    by_section => "Contested sections", "各部分的争用情况";
    no_contention => "Nobody had to wait or was refused.", "没有发生等候或冲突。";
}
