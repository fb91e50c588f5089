//! Choosing a name that is not in use.

use std::path::Path;

/// Returns the first that is free of `base`, `base-2`, `base-3` and so on.
pub fn first_free(base: &str, is_free: impl Fn(&str) -> bool) -> String {
    let mut name = base.to_owned();
    let mut number = 1;

    while !is_free(&name) {
        number += 1;
        name = format!("{base}-{number}");
    }

    name
}

/// Returns what the sessions of a program in one folder are named after, such as `claude-shop`.
pub fn name_for_folder(program: &str, folder: &str) -> String {
    let last_part = Path::new(folder).file_name().map(|it| it.to_string_lossy());

    format!("{program}-{}", last_part.as_deref().unwrap_or("root"))
}
