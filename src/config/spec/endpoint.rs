//! An address to connect to.

use crate::config::context::Context;

/// A URL and its headers, with their variables filled in. Either may hold a credential.
#[derive(Clone, Debug, PartialEq)]
pub struct Endpoint {
    pub url: String,
    /// Names and values, in the order given.
    pub headers: Vec<(String, String)>,
    /// Variables that the URL or headers name and the environment lacks.
    pub unset: Vec<String>,
}

impl Endpoint {
    /// Takes a URL as it is, with no headers.
    pub fn literal(url: String) -> Self {
        Self {
            url,
            headers: Vec::new(),
            unset: Vec::new(),
        }
    }

    /// Fills in each `${VAR}` of a URL and of its headers' values.
    pub fn expanded(url: &str, headers: &[(String, String)], context: &Context) -> Self {
        let mut expanded_headers = Vec::new();
        let mut unset = Vec::new();

        for (name, value) in headers {
            let value = context.expand(value);
            expanded_headers.push((name.clone(), value.text));
            unset.extend(value.unset);
        }

        let url = context.expand(url);
        unset.extend(url.unset);

        Self {
            url: url.text,
            headers: expanded_headers,
            unset,
        }
    }
}
