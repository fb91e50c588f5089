//! A configured URL and its headers, as they go on the wire.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::percent_decode_str;
use reqwest::Url;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};

use super::error::TransportError;

/// The names of this machine, which is never reached by proxy.
const LOOPBACK_HOSTS: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

pub(super) struct Address {
    /// It has no login.
    pub url: Url,
    /// The configured headers, and the URL's login unless they have an `Authorization`.
    pub headers: HeaderMap,
}

impl Address {
    pub fn parse(url: &str, headers: &[(String, String)]) -> Result<Self, TransportError> {
        let mut url = Url::parse(url).map_err(TransportError::invalid_url)?;
        let mut headers = header_map(headers)?;

        if let Some(login) = take_login(&mut url) {
            headers.entry(AUTHORIZATION).or_insert(login);
        }

        Ok(Self { url, headers })
    }
}

/// Returns the host and port, which is all of a URL that may be logged.
pub(super) fn host_of(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default();

    match url.port() {
        Some(port) => format!("{host}:{port}"),
        None => host.to_owned(),
    }
}

pub(super) fn is_loopback(url: &Url) -> bool {
    url.host_str()
        .is_some_and(|host| LOOPBACK_HOSTS.contains(&host))
}

fn header_map(headers: &[(String, String)]) -> Result<HeaderMap, TransportError> {
    let mut map = HeaderMap::new();

    for (name, value) in headers {
        let invalid = || TransportError::InvalidHeader { name: name.clone() };
        let header_name = HeaderName::try_from(name).map_err(|_| invalid())?;
        let header_value = HeaderValue::from_bytes(value.as_bytes()).map_err(|_| invalid())?;

        map.append(header_name, header_value);
    }

    Ok(map)
}

/// Removes a URL's login, and returns it as the value of an `Authorization` header.
fn take_login(url: &mut Url) -> Option<HeaderValue> {
    if url.username().is_empty() && url.password().is_none() {
        return None;
    }

    let login = format!("{}:{}", url.username(), url.password().unwrap_or_default());
    let login: Vec<u8> = percent_decode_str(&login).collect();

    url.set_username("").ok()?;
    url.set_password(None).ok()?;

    HeaderValue::try_from(format!("Basic {}", BASE64_STANDARD.encode(login))).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn logins(url: &str, headers: &[(String, String)]) -> Vec<HeaderValue> {
        let address = Address::parse(url, headers).unwrap();
        assert_eq!(address.url.as_str(), "wss://example.com/");

        address.headers.values().cloned().collect()
    }

    #[test]
    fn a_login_is_decoded_and_leaves_the_url() {
        // These are `me:p@ss/w` and `token:`.
        for (url, login) in [
            ("wss://me:p%40ss%2Fw@example.com", "Basic bWU6cEBzcy93"),
            ("wss://me:p@ss%2fw@example.com", "Basic bWU6cEBzcy93"),
            ("wss://token@example.com", "Basic dG9rZW46"),
        ] {
            assert_eq!(logins(url, &[]), [login], "{url}");
        }
    }

    #[test]
    fn a_configured_authorization_takes_the_place_of_a_login() {
        let headers = [("Authorization".to_owned(), "Bearer t".to_owned())];

        assert_eq!(logins("wss://me:pw@example.com", &headers), ["Bearer t"]);
    }

    #[test]
    fn only_the_host_of_a_url_is_logged() {
        let url = Url::parse("https://me:hunter2@example.com:8443/hook/secret?key=k").unwrap();

        assert_eq!(host_of(&url), "example.com:8443");
    }
}
