//! Bar charts of activity, with one bar for each time bucket.

use domain::{
    api::{ActivityCounts, Insights},
    i18n::Language,
    values::format_thousands,
};
use leptos::prelude::*;

use crate::pages::page_parts::render_local_time;

/// A chart's geometry, in the units of its `viewBox`.
const CHART_HEIGHT: f64 = 100.0;
const MIN_BAR_HEIGHT: f64 = 1.5;
const BUCKET_WIDTH: usize = 10;

/// A mean duration is shown in seconds below this value, and in minutes from it.
const MINUTES_THRESHOLD_MS: i64 = 120_000;

/// Returns the value that one chart shows of a bucket's counts.
type Metric = fn(&ActivityCounts) -> Measurement;

/// A number of events, or the mean duration of some events.
#[derive(Clone, Copy, Default)]
struct Measurement {
    /// The number of events, or the sum of their durations in milliseconds.
    total: i64,
    /// The number of durations in `total`. `None` if `total` is a number of events.
    sample_count: Option<i64>,
}

impl Measurement {
    fn from_count(event_count: i64) -> Self {
        Self {
            total: event_count,
            sample_count: None,
        }
    }

    fn from_durations(total_ms: i64, sample_count: i64) -> Self {
        Self {
            total: total_ms,
            sample_count: Some(sample_count),
        }
    }

    /// Returns the number of events, or the mean duration in milliseconds.
    fn compute_value(self) -> i64 {
        self.total / self.sample_count.unwrap_or(1).max(1)
    }

    fn has_events(self) -> bool {
        self.sample_count.unwrap_or(self.total) > 0
    }

    fn format_value(self, language: Language) -> String {
        let value = self.compute_value();
        match self.sample_count {
            None => format_thousands(value),
            Some(0) => "–".to_owned(),
            Some(_) if value < MINUTES_THRESHOLD_MS => language.seconds(format_args!("{:.1}", value as f64 / 1000.0)),
            Some(_) => language.minutes(format_args!("{:.1}", value as f64 / 60_000.0)),
        }
    }
}

/// Renders one chart for each metric of `insights`.
pub(super) fn render_charts(insights: &Insights, language: Language) -> Vec<AnyView> {
    let metrics: [(&'static str, Metric); 8] = [
        (language.saves(), |counts| Measurement::from_count(counts.save_count)),
        (language.conflicts(), |counts| {
            Measurement::from_count(counts.conflict_count)
        }),
        (language.waits(), |counts| Measurement::from_count(counts.wait_count)),
        (language.abandoned_waits(), |counts| {
            Measurement::from_count(counts.abandoned_wait_count)
        }),
        (language.mean_wait(), |counts| {
            Measurement::from_durations(counts.wait_duration_ms, counts.wait_count)
        }),
        (language.mean_hold(), |counts| {
            Measurement::from_durations(counts.hold_duration_ms, counts.hold_count)
        }),
        (language.review_locks(), |counts| {
            Measurement::from_count(counts.review_count)
        }),
        (language.mean_review(), |counts| {
            Measurement::from_durations(counts.review_duration_ms, counts.review_count)
        }),
    ];
    metrics
        .into_iter()
        .map(|(label, metric)| render_chart(label, metric, insights, language))
        .collect()
}

fn render_chart(label: &'static str, metric: Metric, insights: &Insights, language: Language) -> AnyView {
    let measurements: Vec<Measurement> = insights.buckets.iter().map(|bucket| metric(&bucket.counts)).collect();
    let overall = Measurement {
        total: measurements.iter().map(|measurement| measurement.total).sum(),
        sample_count: measurements.iter().map(|measurement| measurement.sample_count).sum(),
    };
    let peak = measurements
        .iter()
        .copied()
        .max_by_key(|measurement| (measurement.compute_value(), measurement.sample_count))
        .unwrap_or_default();

    let mut bars = Vec::new();
    for (index, measurement) in measurements.iter().enumerate() {
        if measurement.has_events() {
            bars.push(render_bar(index, *measurement, peak, language));
        }
    }
    let peak_label = (!bars.is_empty()).then(|| language.at_most(peak.format_value(language)));
    let view_box = format!("0 0 {} {CHART_HEIGHT}", measurements.len() * BUCKET_WIDTH);
    let start_time = insights.buckets.first().map_or_default(|bucket| bucket.start);
    view! {
        <section class="card" aria-label=label>
            <div class="row">
                <span class="muted">{label}</span>
                <small class="muted align-end">{peak_label}</small>
            </div>
            <b>{overall.format_value(language)}</b>
            <svg viewBox=view_box preserveAspectRatio="none" aria-hidden="true">{bars}</svg>
            <div class="row axis muted">
                {render_local_time(start_time, language)}
                <span class="align-end">{render_local_time(insights.end, language)}</span>
            </div>
        </section>
    }
    .into_any()
}

/// Renders the bar of the bucket at `index`, scaled so that `peak` has the chart's height.
fn render_bar(index: usize, measurement: Measurement, peak: Measurement, language: Language) -> AnyView {
    let scaled_height = CHART_HEIGHT * measurement.compute_value() as f64 / peak.compute_value().max(1) as f64;
    let height = scaled_height.max(MIN_BAR_HEIGHT);
    view! {
        <rect
            x=index * BUCKET_WIDTH + 1
            y=format!("{:.1}", CHART_HEIGHT - height)
            width=BUCKET_WIDTH - 2
            height=format!("{height:.1}")
        >
            <title>{measurement.format_value(language)}</title>
        </rect>
    }
    .into_any()
}
