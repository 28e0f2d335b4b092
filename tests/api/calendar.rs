//! The working calendar, and the due dates that are counted from it.

use std::collections::BTreeSet;

use chrono::{Datelike, Days, NaiveDate, TimeDelta, Utc};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use crate::{
    support::{Client, Response},
    test_app::{POLICY_PATH, TestApp, get_validation_errors},
};

const CALENDAR_PATH: &str = "/settings/calendar";
const WEEKDAY_CODES: [&str; 7] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

/// Sends the default calendar, with `fields` in place of its own.
async fn put_calendar(client: &Client, fields: Value) -> Response {
    let mut calendar = json!({ "time_zone": "UTC", "working_weekdays": WEEKDAY_CODES[..5] });
    for (name, value) in fields.as_object().unwrap() {
        calendar[name] = value.clone();
    }
    client.call_api("PUT", CALENDAR_PATH, calendar.to_string()).await
}

/// A calendar as a plain list of every working day.
struct CalendarModel {
    request: Value,
    working_days: Vec<NaiveDate>,
}

impl CalendarModel {
    fn generate_calendar(random: &mut StdRng, first_day: NaiveDate) -> Self {
        let weekday_mask: u32 = random.random_range(1..128);
        let is_working_weekday = |index: u32| weekday_mask & (1 << index) != 0;
        let mut holidays = BTreeSet::new();
        let mut extra_working_days = BTreeSet::new();
        for day in first_day.iter_days().take(90) {
            match random.random_range(0..10) {
                0..3 => holidays.insert(day),
                3 => extra_working_days.insert(day),
                _ => continue,
            };
        }
        let mut working_days: BTreeSet<NaiveDate> = first_day.iter_days().take(400).collect();
        working_days.retain(|day| is_working_weekday(day.weekday().num_days_from_monday()));
        working_days = &(&working_days - &holidays) | &extra_working_days;

        let weekday_indexes = (0..7).filter(|index| is_working_weekday(*index));
        let weekdays: Vec<&str> = weekday_indexes.map(|index| WEEKDAY_CODES[index as usize]).collect();
        Self {
            request: json!({
                "working_weekdays": weekdays, "holidays": holidays, "extra_working_days": extra_working_days,
            }),
            working_days: Vec::from_iter(working_days),
        }
    }

    fn add_working_days(&self, from: NaiveDate, count: usize) -> NaiveDate {
        match count {
            0 => from,
            _ => self.working_days[self.working_days.partition_point(|day| *day <= from) + count - 1],
        }
    }
}

#[tokio::test]
async fn counts_working_days_as_the_model_does() {
    let app = TestApp::new().await;
    let first_day = NaiveDate::from_ymd_opt(2027, 12, 15).unwrap();
    for seed in 0..12 {
        let model = CalendarModel::generate_calendar(&mut StdRng::seed_from_u64(seed), first_day);
        put_calendar(&app.admin, model.request.clone()).await.expect_status(200);
        let mut expected = Vec::new();
        for offset in 0..90 {
            for count in 0..=7 {
                expected.push(json!(model.add_working_days(first_day + Days::new(offset), count)));
            }
        }
        let query = format!(
            "select to_json(add_working_days(date '{first_day}' + day_offset, day_count))
             from generate_series(0, 89) day_offset, generate_series(0, 7) day_count order by day_offset, day_count"
        );
        assert_eq!(app.run_sql(&query).await, expected, "seed {seed}");
    }
}

#[tokio::test]
async fn dates_requests_by_the_calendar_and_its_time_zone() {
    let app = TestApp::new().await;
    let fields = json!({
        "holidays": "国庆节：2026年10月1日（周四）至7日（周三）\r\n\r\nDec 25, 2026\tChristmas Day",
        "extra_working_days": ["2026/9/20、2026-10-10"],
    });
    let calendar = put_calendar(&app.admin, fields).await.expect_status(200).to_json();
    let holidays = calendar["holidays"].as_array().unwrap();
    assert_eq!(holidays.len(), 8);
    assert_eq!([&holidays[6], &holidays[7]], ["2026-10-07", "2026-12-25"]);
    assert_eq!(calendar["extra_working_days"], json!(["2026-09-20", "2026-10-10"]));

    for (received_on, expected_due_on) in [("2026-09-30", "2026-10-09"), ("2026-10-08", "2026-10-10")] {
        let request = json!({ "description": "New address", "intake": { "received_on": received_on } });
        let response = app.sam.post(&format!("{POLICY_PATH}/change-requests"), &request).await;
        assert_eq!(response.expect_status(201).to_json()["due_on"], expected_due_on);
    }

    // These zones are 25 hours apart, so their dates always differ.
    for (time_zone, offset_hours) in [("pacific/kiritimati", 14), ("Pacific/Pago Pago", -11)] {
        let fields = json!({ "time_zone": time_zone });
        put_calendar(&app.admin, fields).await.expect_status(200);
        let get_local_date = || json!((Utc::now() + TimeDelta::hours(offset_hours)).date_naive());
        let date_before = get_local_date();
        let today = app.sam.get("/work").await.to_json()["today"].take();
        assert!(
            today == date_before || today == get_local_date(),
            "{time_zone}: {today}"
        );
    }
}

#[tokio::test]
async fn audits_each_change_once_and_rejects_a_stale_or_invalid_one() {
    let app = TestApp::new().await;
    put_calendar(&app.supervisor, json!({}))
        .await
        .expect_problem(403, "forbidden");
    app.supervisor.get_page(CALENDAR_PATH).await.expect_status(403);

    let change = json!({ "time_zone": "Asia/Shanghai", "holidays": ["2027-01-01"], "version": 1 });
    let saved = put_calendar(&app.admin, change.clone())
        .await
        .expect_status(200)
        .to_json();
    assert_eq!(saved["version"], 2);
    assert_eq!(
        put_calendar(&app.admin, change).await.expect_status(200).to_json(),
        saved
    );
    let stale_change = json!({ "holidays": ["2027-05-01"], "version": 1 });
    put_calendar(&app.admin, stale_change)
        .await
        .expect_problem(409, "version_conflict");

    let many_dates: Vec<NaiveDate> = NaiveDate::default().iter_days().take(1001).collect();
    for (fields, expected) in [
        (json!({ "time_zone": "" }), "time_zone required"),
        (json!({ "time_zone": "UTC+8" }), "time_zone unknown_zone"),
        (json!({ "time_zone": "Etc/GMT+8" }), "time_zone unknown_zone"),
        (json!({ "working_weekdays": [] }), "working_weekdays required"),
        (json!({ "holidays": "2027-01-01\nChristmas" }), "holidays bad_date"),
        (json!({ "holidays": "3/4/2027" }), "holidays ambiguous_date"),
        (
            json!({ "holidays": "2027-10-01 to 2072-10-07" }),
            "holidays bad_date_range",
        ),
        (json!({ "holidays": "2027-10-01\u{0}" }), "holidays control_character"),
        (json!({ "holidays": many_dates }), "holidays too_many"),
        (json!({ "holidays": 7 }), "holidays malformed"),
        (
            json!({ "holidays": "2027-01-02", "extra_working_days": "Jan 2, 2027" }),
            "extra_working_days holiday_and_working_day",
        ),
    ] {
        assert_eq!(
            get_validation_errors(put_calendar(&app.admin, fields).await),
            [expected]
        );
    }
    assert_eq!(app.sam.get(CALENDAR_PATH).await.expect_status(200).to_json(), saved);

    let trail = app.admin.get("/audit?kind=calendar").await.expect_status(200).to_json();
    assert_eq!(trail["records"].as_array().unwrap().len(), 1);
    let page = app.admin.get_page("/audit?kind=calendar").await;
    assert!(page.as_text().contains("UTC → Asia/Shanghai · Holidays added: "));
}
