//! Text, and paths.

use super::super::printf::{printf, quote};
use super::{ANY, Entries, Function, Halt, ListType, Outcome, Value, fits, printed};
use crate::schema::regexp;

pub const FUNCTIONS: &[Function] = &[
    ("print", 0..=ANY, |a| print(a).map(Value::from)),
    ("println", 0..=ANY, |a| {
        Ok((a.iter().map(Value::print).collect::<Result<Vec<_>, _>>()?.join(" ") + "\n").into())
    }),
    ("printf", 1..=ANY, |a| printf(a[0].text()?, &a[1..]).map(Value::from)),
    ("toString", 1..=1, |a| a[0].print().map(Value::from)),
    ("cat", 0..=ANY, |a| Ok(printed(a)?.join(" ").into())),
    ("quote", 0..=ANY, |a| {
        Ok(printed(a)?.iter().map(|it| quote(it)).collect::<Result<Vec<_>, _>>()?.join(" ").into())
    }),
    ("squote", 0..=ANY, |a| {
        Ok(Vec::from_iter(printed(a)?.iter().map(|it| format!("'{it}'"))).join(" ").into())
    }),
    ("upper", 1..=1, |a| in_case(a[0].text()?, char::to_uppercase)),
    ("lower", 1..=1, |a| in_case(a[0].text()?, char::to_lowercase)),
    ("title", 1..=1, |a| Ok(title(ascii(&a[0], "title")?).into())),
    ("snakecase", 1..=1, |a| separated(a[0].text()?, "_")),
    ("kebabcase", 1..=1, |a| separated(a[0].text()?, "-")),
    ("camelcase", 1..=1, |a| capitalised(ascii(&a[0], "camelcase")?)),
    ("trim", 1..=1, |a| Ok(a[0].text()?.trim().into())),
    ("trimAll", 2..=2, trim_all),
    ("trimall", 2..=2, trim_all),
    ("trimPrefix", 2..=2, |a| {
        Ok(a[1].text()?.strip_prefix(a[0].text()?).map_or(a[1].clone(), Value::from))
    }),
    ("trimSuffix", 2..=2, |a| {
        Ok(a[1].text()?.strip_suffix(a[0].text()?).map_or(a[1].clone(), Value::from))
    }),
    ("nospace", 1..=1, |a| Ok(ascii(&a[0], "nospace")?.replace(char::is_whitespace, "").into())),
    ("contains", 2..=2, |a| Ok(a[1].text()?.contains(a[0].text()?).into())),
    ("hasPrefix", 2..=2, |a| Ok(a[1].text()?.starts_with(a[0].text()?).into())),
    ("hasSuffix", 2..=2, |a| Ok(a[1].text()?.ends_with(a[0].text()?).into())),
    ("replace", 3..=3, |a| replace(a[2].text()?, a[0].text()?, a[1].text()?).map(Value::from)),
    ("repeat", 2..=2, |a| repeat(a[1].text()?, a[0].int()?).map(Value::from)),
    ("indent", 2..=2, |a| indent(a).map(Value::from)),
    ("nindent", 2..=2, |a| Ok(format!("\n{}", indent(a)?).into())),
    ("trunc", 2..=2, |a| truncate(a[1].text()?, a[0].int()?)),
    ("substr", 3..=3, |a| substring(a[2].text()?, a[0].int()?, a[1].int()?)),
    ("plural", 3..=3, |a| Ok([a[0].text()?, a[1].text()?][usize::from(a[2].int()? != 1)].into())),
    ("splitList", 2..=2, |a| {
        Ok(Value::list_of(ListType::Strings, split(a[1].text()?, a[0].text()?, -1)?))
    }),
    ("split", 2..=2, |a| split(a[1].text()?, a[0].text()?, -1).map(numbered)),
    ("splitn", 3..=3, |a| split(a[2].text()?, a[0].text()?, a[1].int()?).map(numbered)),
    ("base", 1..=1, |a| Ok(base(a[0].text()?).into())),
    ("dir", 1..=1, |a| directory(a[0].text()?)),
    ("ext", 1..=1, |a| Ok(extension(a[0].text()?).into())),
    ("isAbs", 1..=1, |a| Ok(a[0].text()?.starts_with('/').into())),
];

/// A space goes between two values of which neither is a string.
pub fn print(values: &[Value]) -> Result<String, Halt> {
    let mut output = String::new();
    for (at, value) in values.iter().enumerate() {
        if at > 0 && value.text().is_err() && values[at - 1].text().is_err() {
            output.push(' ');
        }
        output += &value.print()?;
    }
    Ok(output)
}

fn ascii<'a>(value: &'a Value, function: &str) -> Result<&'a str, Halt> {
    Some(value.text()?)
        .filter(|text| text.is_ascii())
        .ok_or_else(|| Halt::lacks(format!("{function} beyond ASCII")))
}

/// Go maps each character to one.
fn in_case<I: ExactSizeIterator<Item = char>>(text: &str, map: fn(char) -> I) -> Outcome {
    if text.chars().any(|c| map(c).len() > 1) {
        return Err(Halt::lacks("upper or lower on a letter that becomes several"));
    }
    Ok(String::from_iter(text.chars().flat_map(map)).into())
}

fn title(text: &str) -> String {
    let words = text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_');
    words.map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}

const CONNECTORS: [char; 3] = [' ', '-', '_'];

/// Sprig has many more rules for digits, symbols and runs of capitals.
fn separated(text: &str, connector: &str) -> Outcome {
    let is_plain =
        regexp::compile(r"^(?:[A-Z]?[a-z]+|[ _-]|[.,:/]+\b)*$").is_some_and(|it| it.is_match(text));
    let hump = regexp::compile("([a-z])([A-Z])").filter(|_| is_plain);
    let hump =
        hump.ok_or_else(|| Halt::lacks("snakecase or kebabcase on anything but plain words"))?;
    Ok(hump.replace_all(text, "$1 $2").replace(CONNECTORS, connector).to_lowercase().into())
}

/// Connectors at either end stay.
fn capitalised(text: &str) -> Outcome {
    let inner = text.trim_matches(CONNECTORS);
    let word = |word: &str| {
        let is_plain = word.as_bytes().get(1).is_none_or(|c| !c.is_ascii_uppercase())
            && !word.contains(char::is_whitespace);
        Some(word.get(..1).filter(|_| is_plain)?.to_uppercase() + &word[1..])
    };
    let joined: Option<String> = inner.split(CONNECTORS).map(word).collect();
    let joined = joined.or(text.is_empty().then(String::new));
    let joined = joined.ok_or_else(|| Halt::lacks("camelcase on anything but plain words"))?;
    Ok(text.replacen(inner, &joined, 1).into())
}

fn trim_all(arguments: &[Value]) -> Outcome {
    let unwanted = arguments[0].text()?;
    Ok(arguments[1].text()?.trim_matches(|c| unwanted.contains(c)).into())
}

fn replace(text: &str, old: &str, new: &str) -> Result<String, Halt> {
    fits(text.matches(old).count(), new.len())?;
    Ok(text.replace(old, new))
}

fn repeat(text: &str, count: i64) -> Result<String, Halt> {
    let count =
        usize::try_from(count).map_err(|_| Halt::error("its template has a negative count"))?;
    fits(count, text.len())?;
    Ok(text.repeat(count))
}

fn indent(arguments: &[Value]) -> Result<String, Halt> {
    let spaces = repeat(" ", arguments[0].int()?)?;
    Ok(format!("{spaces}{}", replace(arguments[1].text()?, "\n", &format!("\n{spaces}"))?))
}

/// A negative length keeps the end.
fn truncate(text: &str, length: i64) -> Outcome {
    let whole = text.len() as i64;
    if length < 0 {
        substring(text, (whole + length).max(0), whole)
    } else {
        substring(text, 0, length)
    }
}

fn substring(text: &str, start: i64, end: i64) -> Outcome {
    let whole = text.len() as i64;
    let end = if start >= 0 && !(0..=whole).contains(&end) { whole } else { end };
    if start.max(0) > end || end > whole {
        return Err(Halt::error("its template takes a substring that is out of range"));
    }
    text.get(start.max(0) as usize..end as usize)
        .map(Value::from)
        .ok_or_else(|| Halt::lacks("half a character"))
}

fn split<'a>(text: &'a str, separator: &str, most: i64) -> Result<Vec<&'a str>, Halt> {
    if separator.is_empty() {
        return Err(Halt::lacks("an empty separator"));
    }
    Ok(text.splitn(usize::try_from(most).unwrap_or(usize::MAX), separator).collect())
}

fn numbered(parts: Vec<&str>) -> Value {
    Entries::from_iter(
        parts.into_iter().enumerate().map(|(at, part)| (format!("_{at}"), part.into())),
    )
    .into()
}

fn base(path: &str) -> &str {
    path.rsplit('/').find(|name| !name.is_empty()).unwrap_or(if path.is_empty() {
        "."
    } else {
        "/"
    })
}

fn directory(path: &str) -> Outcome {
    let Some((parent, _)) = path.rsplit_once('/') else { return Ok(".".into()) };
    let names = Vec::from_iter(parent.split('/').filter(|name| !matches!(*name, "" | ".")));
    match (path.starts_with('/'), names.join("/")) {
        _ if names.contains(&"..") => Err(Halt::lacks("dir on a path with ..")),
        (true, names) => Ok(format!("/{names}").into()),
        (false, names) => Ok(if names.is_empty() { ".".into() } else { names.into() }),
    }
}

fn extension(path: &str) -> &str {
    path.rfind(['.', '/'])
        .map(|at| &path[at..])
        .filter(|end| end.starts_with('.'))
        .unwrap_or_default()
}
