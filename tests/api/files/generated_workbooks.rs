//! A property test: a policy that is written with any formats and merged ranges reads back equal, or is rejected.

use chrono::{Datelike, Days, NaiveDate};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet};
use serde_json::{Value, json};

use crate::test_app::TestApp;

const POLICY_COUNT: u32 = 120;
const HEADERS: &str = "Policy No,Country,Currency,Status,Issue date,Owner,Phone,Address,Zip,Frequency,Plan,Cover,\
                       Sum insured,Premium,Beneficiary,Relationship,Share,Rank";
const FIRST_BENEFICIARY_COLUMN: u16 = 14;

#[derive(Clone, PartialEq)]
enum Cell {
    Text(String),
    /// A number and its format code.
    Number(f64, &'static str),
    Date(NaiveDate, &'static str),
}

struct GeneratedPolicy {
    number: String,
    /// The cells before `FIRST_BENEFICIARY_COLUMN`.
    cells: Vec<Cell>,
    beneficiary_rows: Vec<[Cell; 4]>,
    /// The expected result of [`summarize_stored`].
    expected: Value,
    /// Whether a number format hides digits or changes the scale, so that the import may reject the policy.
    is_ambiguous: bool,
}

fn create_text(text: &str) -> Cell {
    Cell::Text(text.to_owned())
}

/// Returns a cell for an amount of `cents`, and whether its display is ambiguous.
fn generate_amount(cents: u32, random: &mut StdRng) -> (Cell, bool) {
    let amount = f64::from(cents) / 100.0;
    let accounting = r#"_ "¥"* #,##0.00_ ;_ "¥"* \-#,##0.00_ ;_ "¥"* "-"??_ ;_ @_ "#;
    match random.random_range(0..12) {
        0 => (Cell::Number(amount / 10_000.0, r#"General"万""#), false),
        1 => (
            Cell::Number(amount / 10_000.0, r#"0.0"万元""#),
            !cents.is_multiple_of(100_000),
        ),
        2 => (Cell::Number(amount, r#"0\.0,"万""#), !cents.is_multiple_of(100_000)),
        3 => (Cell::Number(amount, "#,##0"), !cents.is_multiple_of(100)),
        4 => (Cell::Number(amount, "#,##0,"), true),
        5 => (Cell::Number(amount + 0.003, "0.00"), false),
        _ => {
            let codes = [
                "General",
                "0.000",
                "#,##0.00",
                "¥#,##0.00",
                r#"0.00"元""#,
                "[$CNY] 0.00",
                accounting,
            ];
            (Cell::Number(amount, codes.choose(random).unwrap()), false)
        }
    }
}

fn generate_policy(index: u32, random: &mut StdRng) -> GeneratedPolicy {
    let serial = 1000 + index;
    let (number, number_code) = match random.random_range(0..5) {
        0 => (format!("{serial}"), "General"),
        1 => (format!("{serial:08}"), "00000000"),
        2 => (format!("CN-{serial:06}"), r#""CN-"000000"#),
        3 => (format!("P{serial}"), r#""P"General"#),
        _ => (format!("00{}-{:03}", serial / 1000, serial % 1000), r"000\-000"),
    };
    let issued_on = NaiveDate::from_ymd_opt(2000, 1, 1).unwrap() + Days::new(random.random_range(0..8000));
    let date_code = ["yyyy-mm-dd", "m/d/yy", "dd/mm/yyyy", r#"yyyy"年"m"月"d"日""#]
        .choose(random)
        .unwrap();
    let phone = random.random_range(1_060_000_000..1_069_999_999_u32);
    let phone_code = ["00000000000", r"000\-00000000", r"\(000\)\ 0000\-0000"]
        .choose(random)
        .unwrap();
    let zip = random.random_range(1..100_000_u32);
    let sum_cents = random.random_range(1..2000) * 100_000;
    let premium_cents = random.random_range(1..9000) * [1, 100].choose(random).unwrap();
    let (sum_cell, is_sum_ambiguous) = generate_amount(sum_cents, random);
    let (premium_cell, is_premium_ambiguous) = generate_amount(premium_cents, random);

    let mut cells = vec![Cell::Number(serial.into(), number_code)];
    cells.extend(["CN", "CNY", "Active"].map(create_text));
    cells.extend([
        Cell::Date(issued_on, date_code),
        create_text("王芳"),
        Cell::Number(phone.into(), phone_code),
    ]);
    cells.extend([create_text("1 Elm St"), Cell::Number(zip.into(), "000000")]);
    cells.extend(["Annual", "Term 20", "Term life"].map(create_text));
    cells.extend([sum_cell, premium_cell]);

    let mut beneficiary_rows = Vec::new();
    let mut entries = Vec::new();
    for rank in 1..=random.random_range(1..=3) {
        let count = random.random_range(1..=3);
        let rank_cell = Cell::Number(rank.into(), ["General", "00", r#""第"0"顺序""#].choose(random).unwrap());
        let (total_share, share_code) = *[
            (1.0, "0%"),
            (1.0, "0.00%"),
            (1.0, "# ?/?"),
            (100.0, r#"0"%""#),
            (100.0, "0.0"),
        ]
        .choose(random)
        .unwrap();
        for position in 0..count {
            let name = format!("Heir {rank}{position}");
            let share_cell = Cell::Number(total_share / f64::from(count), share_code);
            entries.push(json!([name, rank, format!("1/{count}")]));
            beneficiary_rows.push([Cell::Text(name), create_text("Son"), share_cell, rank_cell.clone()]);
        }
    }
    let format_cents = |cents: u32| format!("{}.{:02}", cents / 100, cents % 100);
    let items = [[format_cents(sum_cents), format_cents(premium_cents)]];
    let expected = json!([
        issued_on,
        format!("0{phone}"),
        format!("1 Elm St, {zip:06}"),
        items,
        entries
    ]);
    GeneratedPolicy {
        number,
        cells,
        beneficiary_rows,
        expected,
        is_ambiguous: is_sum_ambiguous || is_premium_ambiguous,
    }
}

/// Writes `cell` at `first_row`, merged over `row_count` rows.
fn write_cell(sheet: &mut Worksheet, first_row: u32, row_count: u32, column: u16, cell: &Cell) {
    if row_count > 1 {
        sheet
            .merge_range(first_row, column, first_row + row_count - 1, column, "", &Format::new())
            .unwrap();
    }
    let create_format = |code: &str| Format::new().set_num_format(code);
    match cell {
        Cell::Text(text) => sheet.write(first_row, column, text),
        Cell::Number(number, code) => sheet.write_with_format(first_row, column, *number, &create_format(code)),
        Cell::Date(date, code) => {
            let date = ExcelDateTime::from_ymd(date.year() as u16, date.month() as u8, date.day() as u8).unwrap();
            sheet.write_with_format(first_row, column, date, &create_format(code))
        }
    }
    .unwrap();
}

/// Merges a random subset of the policy's cells down its rows, and of the runs of equal beneficiary cells.
fn write_policy(sheet: &mut Worksheet, first_row: u32, policy: &GeneratedPolicy, random: &mut StdRng) {
    let merge_probability = *[0.0, 0.5, 1.0].choose(random).unwrap();
    let rows = &policy.beneficiary_rows;
    for (column, cell) in (0..).zip(&policy.cells) {
        let row_count = if random.random_bool(merge_probability) {
            rows.len() as u32
        } else {
            1
        };
        write_cell(sheet, first_row, row_count, column, cell);
    }
    for (offset, column) in (FIRST_BENEFICIARY_COLUMN..).enumerate().take(4) {
        let is_merged = random.random_bool(merge_probability);
        let mut row_index = first_row;
        for run in rows.chunk_by(|above, below| is_merged && above[offset] == below[offset]) {
            write_cell(sheet, row_index, run.len() as u32, column, &run[0][offset]);
            row_index += run.len() as u32;
        }
    }
}

fn summarize_stored(stored: &Value) -> Value {
    let select_fields = |rows: &Value, fields: &[&str]| -> Value {
        let select_row = |row: &Value| fields.iter().map(|field| row[field].clone()).collect::<Value>();
        rows.as_array().unwrap().iter().map(select_row).collect()
    };
    let owner = &stored["basic"]["owner"];
    let items = select_fields(&stored["coverage"]["items"], &["sum_insured", "premium"]);
    let entries = select_fields(&stored["beneficiaries"]["entries"], &["name", "rank", "share"]);
    json!([stored["issued_on"], owner["phone"], owner["address"], items, entries])
}

#[tokio::test]
async fn round_trips_or_rejects_generated_policies() {
    let app = TestApp::new().await;
    let mut random = StdRng::seed_from_u64(1);
    let policies: Vec<GeneratedPolicy> = (0..POLICY_COUNT)
        .map(|index| generate_policy(index, &mut random))
        .collect();
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet.write_row(0, 0, HEADERS.split(',')).unwrap();
    let mut row_index = 1;
    for policy in &policies {
        write_policy(sheet, row_index, policy, &mut random);
        row_index += policy.beneficiary_rows.len() as u32;
    }

    let (counts, findings) = app.import_file(workbook.save_to_buffer().unwrap(), json!({})).await;
    let stored = app
        .run_sql("select to_json(policies) from policies where jurisdiction = 'CN'")
        .await;
    let mut read_back_count = 0;
    for policy in &policies {
        match stored.iter().find(|stored| stored["number"] == policy.number) {
            Some(stored) => {
                assert_eq!(summarize_stored(stored), policy.expected, "{}", policy.number);
                read_back_count += 1;
            }
            None => assert!(policy.is_ambiguous, "{} is missing: {findings:?}", policy.number),
        }
    }
    assert_eq!(
        counts,
        json!({ "added": read_back_count, "refused": POLICY_COUNT - read_back_count })
    );
    assert!(read_back_count > POLICY_COUNT / 2, "{read_back_count}");
}
