//! Which redirects are followed, and what goes along.
//!
//! The HTTP client's own rules are a browser's: they turn a POST into a GET, and take every header
//! that they do not know to be a credential to any host.

use reqwest::header::LOCATION;
use reqwest::{Method, Response, StatusCode, Url};

use super::address::host_of;
use super::error::TransportError;
use crate::model::words;

/// As many as the HTTP client would follow by itself.
pub(super) const MOST_REDIRECTS: usize = 10;
/// Of a redirect's target, this many bytes are shown.
const SHOWN_BYTES: usize = 200;
/// A part of a configured path that is this long may be a credential, as a webhook's is.
const SHORTEST_SECRET: usize = 8;

/// A reply that names another address.
pub(super) struct Redirect {
    pub status: StatusCode,
    pub target: Url,
}

/// Why a redirect did not lead to a success.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RedirectFault {
    #[error("and following that would drop what was sent")]
    DropsBody,
    #[error("and nothing is posted to another origin")]
    OtherOrigin,
    #[error("which is a web page")]
    WebPage,
    #[error("which is not an HTTP address")]
    NotHttp,
    #[error("after {MOST_REDIRECTS} others")]
    TooMany,
    #[error("which got none of the headers or login, as another origin, and said HTTP {0}")]
    RefusedWithoutLogin(StatusCode),
    #[error("and a WebSocket follows none")]
    WebSocket,
}

impl Redirect {
    /// Returns the redirect that a response is, if it is one.
    pub fn of(response: &Response) -> Option<Self> {
        let location = response.headers().get(LOCATION)?;

        Self::new(response.url(), response.status(), location.as_bytes())
    }

    /// Returns the redirect that a reply from `url` is, if it is one.
    pub fn new(url: &Url, status: StatusCode, location: &[u8]) -> Option<Self> {
        if !keeps_method(status) && !turns_into_get(status) {
            return None;
        }

        let target = url.join(str::from_utf8(location).ok()?).ok()?;

        Some(Self { status, target })
    }

    /// Fails unless a request to `configured` may be made again at the target.
    pub fn check(&self, method: &Method, configured: &Url) -> Result<(), RedirectFault> {
        if !matches!(self.target.scheme(), "http" | "https") {
            return Err(RedirectFault::NotHttp);
        }

        if method == Method::GET {
            return Ok(());
        }

        if self.leaves(configured) {
            return Err(RedirectFault::OtherOrigin);
        }

        if turns_into_get(self.status) {
            return Err(RedirectFault::DropsBody);
        }

        Ok(())
    }

    /// Whether the target has another scheme, host or port.
    pub fn leaves(&self, configured: &Url) -> bool {
        self.target.origin() != configured.origin()
    }

    /// Whether the target has the same path but for a last slash, and no query of its own.
    ///
    /// A web page there is what was asked for. Anywhere else it may well be a login page.
    pub fn keeps_path(&self, configured: &Url) -> bool {
        let path = |url: &Url| url.path().trim_end_matches('/').to_owned();
        let has_own_query =
            self.target.query().is_some() && self.target.query() != configured.query();

        path(&self.target) == path(configured) && !has_own_query
    }

    pub fn failure(&self, fault: RedirectFault, configured: &Url) -> TransportError {
        TransportError::Redirect {
            status: self.status,
            target: self.shown_target(configured),
            fault,
        }
    }

    /// Returns the target without its login, its query, and what it repeats of a long configured path.
    fn shown_target(&self, configured: &Url) -> String {
        let mut path = self.target.path().to_owned();

        for part in configured.path().split('/') {
            if part.len() >= SHORTEST_SECRET {
                path = path.replace(part, "…");
            }
        }

        let scheme = self.target.scheme();
        let host = host_of(&self.target);

        words::line(&format!("{scheme}://{host}{path}"), SHOWN_BYTES)
    }
}

fn keeps_method(status: StatusCode) -> bool {
    matches!(
        status,
        StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT
    )
}

fn turns_into_get(status: StatusCode) -> bool {
    matches!(
        status,
        StatusCode::MOVED_PERMANENTLY | StatusCode::FOUND | StatusCode::SEE_OTHER
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    const CONFIGURED: &str = "https://example.com/hook/T0123456789?key=k";

    fn configured() -> Url {
        Url::parse(CONFIGURED).unwrap()
    }

    fn redirect_to(location: &str) -> Redirect {
        let status = StatusCode::TEMPORARY_REDIRECT;

        Redirect::new(&configured(), status, location.as_bytes()).unwrap()
    }

    #[test]
    fn another_scheme_host_or_port_is_another_origin() {
        for location in [
            "http://example.com/",
            "//a.example.com/",
            "//example.com:8443/",
        ] {
            assert!(redirect_to(location).leaves(&configured()), "{location}");
        }

        assert!(!redirect_to("https://EXAMPLE.com:443/b").leaves(&configured()));
    }

    #[test]
    fn only_a_last_slash_may_differ_in_a_path_that_is_kept() {
        for location in ["T0123456789/", "T0123456789/?key=k"] {
            assert!(
                redirect_to(location).keeps_path(&configured()),
                "{location}"
            );
        }

        for location in ["/login", "?login=1"] {
            assert!(
                !redirect_to(location).keeps_path(&configured()),
                "{location}"
            );
        }
    }

    #[test]
    fn what_may_be_a_credential_is_not_shown_of_a_target() {
        let redirect = redirect_to("https://me:pw@example.com:8443/hook/T0123456789/?key=k#a");

        assert_eq!(
            redirect.shown_target(&configured()),
            "https://example.com:8443/hook/…/"
        );
    }

    #[test]
    fn only_http_is_followed() {
        assert_eq!(
            redirect_to("file:///a").check(&Method::GET, &configured()),
            Err(RedirectFault::NotHttp)
        );
    }
}
