//! Fits a table into a terminal. A name or a version is never broken, so that it can be copied and
//! searched for.

use comfy_table::presets;
use textwrap::core::display_width;

use super::escape::for_terminal;
use super::page::Table;

/// The number of spaces between two columns.
pub const GUTTER: usize = 3;
/// The last column is never wrapped to a smaller width than this.
const MIN_WRAPPED_WIDTH: usize = 20;

/// Returns the table's lines, the header first, or None if it is too wide even without its optional
/// columns.
pub fn lines(table: &Table, width: Option<usize>) -> Option<Vec<String>> {
    let mut header = table.header.clone();
    let mut rows: Vec<Vec<String>> = Vec::new();
    for row in &table.rows {
        rows.push(row.iter().map(|cell| for_terminal(cell)).collect());
    }
    let Some(width) = width else { return Some(align(&header, &rows)) };

    let mut optional_columns = table.optional_columns.iter();
    loop {
        if let Some(fitted) = fit(&header, &rows, width) {
            return Some(align(&header, &fitted));
        }
        let optional = optional_columns.next()?;
        if let Some(column) = header.iter().position(|title| title == optional) {
            header.remove(column);
            for row in &mut rows {
                row.remove(column);
            }
        }
    }
}

/// Breaks as few cells as it takes to fit the width: none, then each list between its entries, and
/// then the words of the last column too.
fn fit(header: &[&str], rows: &[Vec<String>], width: usize) -> Option<Vec<Vec<String>>> {
    let mut rows = rows.to_vec();
    if fits(header, &rows, width) {
        return Some(rows);
    }

    for cell in rows.iter_mut().flatten() {
        *cell = cell.replace(", ", ",\n");
    }
    if fits(header, &rows, width) {
        return Some(rows);
    }

    let last = header.len() - 1;
    let left_for_last = width.saturating_sub(width_with_gutters(&header[..last], &rows));
    if left_for_last < MIN_WRAPPED_WIDTH {
        return None;
    }
    for row in &mut rows {
        row[last] = wrap(&row[last], left_for_last).join("\n");
    }
    if fits(header, &rows, width) { Some(rows) } else { None }
}

fn fits(header: &[&str], rows: &[Vec<String>], width: usize) -> bool {
    // No gutter is printed after the last column.
    width_with_gutters(header, rows) <= width + GUTTER
}

/// Measures the columns that `header` names, each with the gutter after it.
fn width_with_gutters(header: &[&str], rows: &[Vec<String>]) -> usize {
    let mut total = 0;
    for (column, title) in header.iter().enumerate() {
        let mut widest = display_width(title);
        for row in rows {
            for line in row[column].lines() {
                widest = widest.max(display_width(line));
            }
        }
        total += widest + GUTTER;
    }
    total
}

fn align(header: &[&str], rows: &[Vec<String>]) -> Vec<String> {
    let mut table = comfy_table::Table::new();
    table.load_style(presets::NOTHING).set_header(header.to_vec()).add_rows(rows);
    for column in table.column_iter_mut() {
        column.set_padding((0, GUTTER as u16));
    }
    table.lines().map(|line| line.trim_end().to_owned()).collect()
}

/// Breaks text into lines, only at spaces.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let options = textwrap::Options::new(width)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(text, options).into_iter().map(String::from).collect()
}
