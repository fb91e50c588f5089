//! Compiles and runs a filter with jaq. Nothing here bounds its time or memory.

use jaq_core::compile::Undefined;
use jaq_core::data::JustLut;
use jaq_core::load::parse::Def;
use jaq_core::load::{self, Arena, File, Loader};
use jaq_core::native::Fun;
use jaq_core::{Bind, Compiler, Ctx, Exn, Native, Vars};
use jaq_json::Val;

use super::bounds;
use super::failure::FilterFailure;
use super::json::{self, JsonLines};
use crate::model::{Problem, words};

/// What jq offers that would reach outside the filter's input.
const WITHHELD: &[&str] = &[
    "$ENV",
    "env",
    "halt",
    "halt_error",
    "input",
    "input_filename",
    "input_line_number",
    "inputs",
    "localtime",
    "strflocaltime",
];

/// Functions of jq that jaq lacks, or has in a stricter form.
const ADDED: &str = include_str!("added.jq");

const SYNTAX_HELP: &str = "correct the filter; put it in 'single quotes' to keep its \"strings\"";
const WITHHELD_HELP: &str = "a filter gets its input, and no environment, files or modules";

/// A function's name, its arguments and its code.
type NativeFunction<'a> = (&'a str, Box<[Bind]>, Native<JustLut<Val>>);

pub struct CompiledFilter {
    filter: jaq_core::Filter<JustLut<Val>>,
}

impl CompiledFilter {
    /// Compiles a filter, or returns its first mistake.
    pub fn new(code: &str) -> Result<Self, Problem> {
        let arena = Arena::default();
        let file = File { code, path: () };

        let loader = Loader::new(definitions());
        let modules = loader
            .load(&arena, file)
            .and_then(|modules| load::import(&modules, |_| Err(String::new())).map(|()| modules))
            .map_err(|errors| first_mistake(errors, |error| syntax_mistake(code, &error)))?;

        let filter = Compiler::default()
            .with_funs(functions())
            .compile(modules)
            .map_err(|errors| first_mistake(errors, |names| name_mistake(code, &names)))?;

        Ok(Self { filter })
    }

    /// Runs the filter on each value in a text, and returns all that it gives as JSON Lines.
    pub fn run(&self, text: &str) -> Result<Vec<u8>, FilterFailure> {
        let mut output = JsonLines::new(bounds::output(text.len()));

        for input in json::read_values(text)? {
            let context = Ctx::<JustLut<Val>>::new(&self.filter.lut, Vars::new([]));

            for value in self.filter.id.run((context, input)) {
                output.push(&value.map_err(raised)?)?;
            }
        }

        Ok(output.into_bytes())
    }
}

fn definitions<'a>() -> Vec<Def<&'a str>> {
    let added = load::parse(ADDED, |parser| parser.defs()).unwrap_or_default();

    jaq_core::defs()
        .chain(jaq_std::defs())
        .chain(jaq_json::defs())
        .chain(added)
        .filter(|definition| !WITHHELD.contains(&definition.name))
        .collect::<Vec<Def>>()
}

fn functions<'a>() -> Vec<NativeFunction<'a>> {
    jaq_core::funs()
        .chain(jaq_std::funs())
        .chain(jaq_json::funs())
        .filter(|(name, _, _)| !WITHHELD.contains(name))
        .collect::<Vec<Fun<_>>>()
}

fn raised(exception: Exn<'_, Val>) -> FilterFailure {
    let message = match exception.get_err().map(jaq_core::Error::into_val) {
        Ok(Val::TStr(text)) => String::from_utf8_lossy(&text).into_owned(),
        Ok(value) => value.to_string(),
        Err(_) => "it broke off".to_owned(),
    };

    FilterFailure::Raised(words::clip(&message, bounds::ERROR_BYTES))
}

fn first_mistake<E>(
    errors: load::Errors<&str, (), E>,
    describe: impl Fn(E) -> Option<Problem>,
) -> Problem {
    let first = errors.into_iter().find_map(|(_, error)| describe(error));

    first.unwrap_or_else(|| Problem::new("the filter does not compile").with_help(SYNTAX_HELP))
}

fn syntax_mistake(code: &str, error: &load::Error<&str>) -> Option<Problem> {
    let (expected, found) = match error {
        load::Error::Io(imports) => {
            let place = place_of(imports.first()?.0, code);

            return Some(
                Problem::new(format!("nothing can be imported, {place}")).with_help(WITHHELD_HELP),
            );
        }
        load::Error::Lex(errors) => errors.first().map(|(it, found)| (it.as_str(), *found))?,
        load::Error::Parse(errors) => errors.first().map(|(it, found)| (it.as_str(), *found))?,
    };

    let expected = match expected {
        "token" => "a character that jq knows".to_owned(),
        "nothing" => "an operator or the end".to_owned(),
        "term" => "a value".to_owned(),
        words if words.contains(' ') => words.to_owned(),
        word => format!("`{word}`"),
    };
    let place = place_of(found, code);

    Some(Problem::new(format!("expected {expected} {place}")).with_help(SYNTAX_HELP))
}

fn name_mistake(code: &str, names: &[(&str, Undefined)]) -> Option<Problem> {
    let (name, kind) = names.first()?;
    let place = place_of(name, code);

    if WITHHELD.contains(name) {
        return Some(
            Problem::new(format!("`{name}` is not available, {place}")).with_help(WITHHELD_HELP),
        );
    }

    let Undefined::Filter(arity) = kind else {
        let what = format!("there is no {} `{name}`, {place}", kind.as_str());

        return Some(Problem::new(what).with_help("define it before it is used"));
    };

    let defined = definitions().into_iter().map(|definition| definition.name);
    let known: Vec<&str> = defined
        .chain(functions().into_iter().map(|(name, _, _)| name))
        .collect();

    if known.contains(name) {
        let arguments = words::count(arity, "argument");
        let what = format!("there is no function `{name}` with {arguments}, {place}");

        return Some(Problem::new(what).with_help("arguments are separated by `;`"));
    }

    let other_meanings = format!("a field is `.{name}`, and a string is \"{name}\"");
    let help = match words::nearest(name, known) {
        Some(nearest) => format!("did you mean `{nearest}`? Otherwise, {other_meanings}"),
        None => other_meanings,
    };

    Some(Problem::new(format!("there is no function `{name}`, {place}")).with_help(help))
}

/// Says where a slice of the filter begins. The filter is not quoted: it may hold a credential.
fn place_of(part: &str, code: &str) -> String {
    let offset = part.as_ptr().addr().checked_sub(code.as_ptr().addr());
    let before = offset.and_then(|offset| code.get(..offset)).unwrap_or(code);

    let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
    let column = before[line_start..].chars().count() + 1;
    let position = if code.trim_end().contains('\n') {
        format!("line {}, column {column}", before.matches('\n').count() + 1)
    } else {
        format!("column {column}")
    };

    if before.len() == code.len() {
        format!("at the end of the filter ({position})")
    } else {
        format!("at {position} of the filter")
    }
}
