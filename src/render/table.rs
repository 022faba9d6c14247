//! Fits a table into a terminal. A name or a version is never broken, so that it can be copied and
//! searched for.

use comfy_table::presets;
use textwrap::core::display_width;

use super::escape::for_terminal;
use super::page::Table;

pub const GUTTER: usize = 3;
/// The last column's words are not wrapped into less.
const NARROWEST_PROSE: usize = 20;

/// Its lines, the header first. It gives up its spare columns one by one, and None means that even
/// so it is too wide.
pub fn lines(table: &Table, room: Option<usize>) -> Option<Vec<String>> {
    let cells = |row: &Vec<String>| row.iter().map(|cell| for_terminal(cell)).collect();
    let mut rows: Vec<Vec<String>> = table.rows.iter().map(cells).collect();
    let mut header = table.header.clone();
    let Some(room) = room else { return Some(laid_out(&header, &rows)) };
    for spare in table.spare.iter().map(Some).chain([None]) {
        if let Some(fitted) = fitted(&header, &rows, room) {
            return Some(laid_out(&header, &fitted));
        }
        if let Some(at) = header.iter().position(|title| Some(title) == spare) {
            header.remove(at);
            rows.iter_mut().for_each(|row| drop(row.remove(at)));
        }
    }
    None
}

/// The rows as they are, or with each list broken between its entries, or with the last column
/// wrapped as well.
fn fitted(header: &[&str], rows: &[Vec<String>], room: usize) -> Option<Vec<Vec<String>>> {
    let fits = |rows: &Vec<Vec<String>>| {
        widths(header, rows).sum::<usize>() + GUTTER * header.len() <= room + GUTTER
    };
    let mut rows = rows.to_vec();
    if fits(&rows) {
        return Some(rows);
    }
    rows.iter_mut().flatten().for_each(|cell| *cell = cell.replace(", ", ",\n"));
    if fits(&rows) {
        return Some(rows);
    }
    let others: usize =
        widths(header, &rows).take(header.len() - 1).map(|width| width + GUTTER).sum();
    let left = room.checked_sub(others).filter(|left| *left >= NARROWEST_PROSE)?;
    rows.iter_mut()
        .filter_map(|row| row.last_mut())
        .for_each(|cell| *cell = wrapped(cell, left).join("\n"));
    Some(rows).filter(fits)
}

fn widths<'a>(header: &'a [&str], rows: &'a [Vec<String>]) -> impl Iterator<Item = usize> + 'a {
    header.iter().enumerate().map(|(at, title)| {
        rows.iter()
            .flat_map(|row| row[at].lines())
            .chain([*title])
            .map(display_width)
            .max()
            .unwrap_or(0)
    })
}

fn laid_out(header: &[&str], rows: &[Vec<String>]) -> Vec<String> {
    let mut table = comfy_table::Table::new();
    table.load_style(presets::NOTHING).set_header(header.to_vec()).add_rows(rows);
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, GUTTER as u16)));
    table.lines().map(|line| line.trim_end().to_owned()).collect()
}

/// Broken only at spaces.
pub fn wrapped(text: &str, room: usize) -> Vec<String> {
    let options = textwrap::Options::new(room)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(text, options).into_iter().map(String::from).collect()
}
