//! HTTP requests. Errors never quote the URL, which may hold a credential.

use std::sync::OnceLock;
use std::time::Duration;

use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::redirect::Policy;
use reqwest::{Client, ClientBuilder, Method, Response, StatusCode, Url};
use tracing::{debug, warn};

use super::address::{Address, host_of, is_loopback};
use super::error::TransportError;
use super::redirect::{MOST_REDIRECTS, Redirect, RedirectFault};
use super::retry_after::retry_after;

const USER_AGENT: &str = concat!("dogwatch/", env!("CARGO_PKG_VERSION"));
const CONNECT_PATIENCE: Duration = Duration::from_secs(10);
const KEEPALIVE: Duration = Duration::from_secs(15);
/// The wait for the body of a success, which may tell of an error all the same.
const BODY_PATIENCE: Duration = Duration::from_secs(5);
/// A refusal's body only adds a reason to its status, so little is read and the wait is short.
const ERROR_BODY_BYTES: usize = 4 << 10;
const ERROR_BODY_PATIENCE: Duration = Duration::from_secs(1);

/// A GET, a DELETE, or a POST of JSON.
pub struct HttpRequest {
    method: Method,
    address: Address,
    /// Those that dogwatch adds. They hold no credential, and a configured one takes their place.
    own_headers: HeaderMap,
    body: Option<String>,
}

impl HttpRequest {
    /// Makes a GET, or a POST if there is a JSON body.
    pub fn new(
        url: &str,
        headers: &[(String, String)],
        body: Option<String>,
    ) -> Result<Self, TransportError> {
        let mut own_headers = HeaderMap::new();
        let mut method = Method::GET;

        if body.is_some() {
            method = Method::POST;
            own_headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        }

        Ok(Self {
            method,
            address: Address::parse(url, headers)?,
            own_headers,
            body,
        })
    }

    pub fn delete(url: &str, headers: &[(String, String)]) -> Result<Self, TransportError> {
        Ok(Self {
            method: Method::DELETE,
            ..Self::new(url, headers, None)?
        })
    }

    pub(super) fn add_header(&mut self, name: HeaderName, value: HeaderValue) {
        self.own_headers.insert(name, value);
    }

    /// Sends it. Any status but a success is an error, with the start of the body as its reason.
    pub async fn send(self) -> Result<Response, TransportError> {
        let host = host_of(&self.address.url);
        let method = &self.method;

        let outcome = self.follow_redirects().await;

        match &outcome {
            Ok(response) => debug!(host, %method, status = %response.status(), "request answered"),
            Err(error) => debug!(host, %method, error = error.for_log(), "request failed"),
        }

        outcome
    }

    async fn follow_redirects(&self) -> Result<Response, TransportError> {
        let configured = &self.address.url;
        let mut credentials = self.address.headers.clone();
        let mut response = self.send_to(configured, &credentials).await?;
        let mut followed: Vec<Redirect> = Vec::new();

        while let Some(redirect) = Redirect::of(&response) {
            if followed.len() == MOST_REDIRECTS {
                return Err(redirect.failure(RedirectFault::TooMany, configured));
            }

            if let Err(fault) = redirect.check(&self.method, configured) {
                return Err(redirect.failure(fault, configured));
            }

            // For good, or the other origin could choose what is asked of ours in our name.
            if redirect.leaves(configured) {
                credentials.clear();
            }

            response = self.send_to(&redirect.target, &credentials).await?;
            followed.push(redirect);
        }

        if let Some(last) = followed.last() {
            let status = response.status();
            let wants_login = matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN);

            if wants_login && credentials != self.address.headers {
                return Err(last.failure(RedirectFault::RefusedWithoutLogin(status), configured));
            }

            // A service that is up may well send a check on to its front page.
            let is_other_page = is_web_page(&response) && !last.keeps_path(configured);
            if status.is_success() && self.method != Method::GET && is_other_page {
                return Err(last.failure(RedirectFault::WebPage, configured));
            }
        }

        if !response.status().is_success() {
            return Err(refusal(response).await);
        }

        Ok(response)
    }

    async fn send_to(
        &self,
        url: &Url,
        credentials: &HeaderMap,
    ) -> Result<Response, TransportError> {
        let mut request = client_for(url)?
            .request(self.method.clone(), url.clone())
            .headers(self.own_headers.clone())
            .headers(credentials.clone());

        if let Some(body) = &self.body {
            request = request.body(body.clone());
        }

        request.send().await.map_err(connection_error)
    }
}

/// Returns a URL and its headers as they go on the wire, where a login is a header.
pub fn as_sent(
    url: &str,
    headers: &[(String, String)],
) -> Result<(String, Vec<(String, String)>), TransportError> {
    let address = Address::parse(url, headers)?;
    let mut headers = headers.to_vec();

    let is_authorization = |name: &str| name.eq_ignore_ascii_case(AUTHORIZATION.as_str());
    if !headers.iter().any(|(name, _)| is_authorization(name))
        && let Some(Ok(login)) = address.headers.get(AUTHORIZATION).map(HeaderValue::to_str)
    {
        headers.push(("Authorization".to_owned(), login.to_owned()));
    }

    Ok((address.url.into(), headers))
}

/// Returns the wait that a response asks for in its `Retry-After`.
pub fn asked_wait(response: &Response) -> Option<Duration> {
    retry_after(response.headers())
}

/// Returns at most `most` bytes of a body: as many as come soon, and before any break.
pub async fn read_start(mut response: Response, most: usize) -> String {
    let mut body = Vec::new();

    let reading = async {
        while body.len() < most
            && let Ok(Some(bytes)) = response.chunk().await
        {
            body.extend_from_slice(&bytes);
        }
    };
    let _ = tokio::time::timeout(BODY_PATIENCE, reading).await;

    body.truncate(most);
    String::from_utf8_lossy(&body).into_owned()
}

pub fn is_web_page(response: &Response) -> bool {
    let Some(kind) = response.headers().get(CONTENT_TYPE) else {
        return false;
    };

    kind.as_bytes()
        .to_ascii_lowercase()
        .starts_with(b"text/html")
}

/// Converts the HTTP client's error, less the URL that it carries.
pub fn connection_error(error: reqwest::Error) -> TransportError {
    TransportError::connection(&error.without_url())
}

async fn refusal(response: Response) -> TransportError {
    let status = response.status();
    let retry_after = retry_after(response.headers());
    let body = start_of_body(response).await;

    TransportError::Status {
        status,
        body,
        retry_after,
    }
}

/// Returns how the body begins, unless it is empty, slow to come, or HTML.
async fn start_of_body(mut response: Response) -> Option<String> {
    let first_chunk = tokio::time::timeout(ERROR_BODY_PATIENCE, response.chunk()).await;
    let Ok(Ok(Some(bytes))) = first_chunk else {
        return None;
    };

    let start = &bytes[..bytes.len().min(ERROR_BODY_BYTES)];
    let text = String::from_utf8_lossy(start);
    let text = text.trim();
    if text.is_empty() || text.starts_with('<') {
        return None;
    }

    Some(text.to_owned())
}

/// Returns the shared client for this URL. Each is built on first use, since loading certificates would slow every start.
fn client_for(url: &Url) -> Result<Client, TransportError> {
    static DIRECT: OnceLock<Result<Client, TransportError>> = OnceLock::new();
    static PROXIED: OnceLock<Result<Client, TransportError>> = OnceLock::new();

    let client = if is_loopback(url) {
        DIRECT.get_or_init(|| build_client(|| client_builder().no_proxy()))
    } else {
        PROXIED.get_or_init(|| build_client(client_builder))
    };

    client.clone()
}

fn client_builder() -> ClientBuilder {
    Client::builder()
        .user_agent(USER_AGENT)
        .redirect(Policy::none())
        .connect_timeout(CONNECT_PATIENCE)
        .tcp_keepalive(KEEPALIVE)
        .pool_max_idle_per_host(0)
}

/// Builds a client, without certificates if need be: a machine that has none can still speak plain HTTP.
fn build_client(builder: impl Fn() -> ClientBuilder) -> Result<Client, TransportError> {
    match builder().build() {
        Ok(client) => Ok(client),
        Err(error) => {
            let error = connection_error(error);
            warn!(%error, "cannot set up HTTPS; trying again with no certificates");

            builder()
                .tls_certs_only([])
                .build()
                .map_err(connection_error)
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::net::TcpListener;

    use super::*;

    /// Returns the error of a request to a server of our own that refuses with `body`.
    async fn refused_with(body: &str) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let length = body.len();
        let reply = format!("HTTP/1.1 403 Forbidden\r\ncontent-length: {length}\r\n\r\n{body}");

        let serve = async {
            let (mut stream, _) = listener.accept().await.unwrap();
            let mut head = Vec::new();
            while !head.ends_with(b"\r\n\r\n") {
                head.push(stream.read_u8().await.unwrap());
            }
            stream.write_all(reply.as_bytes()).await.unwrap();
        };
        let (outcome, ()) = tokio::join!(HttpRequest::new(&url, &[], None).unwrap().send(), serve);

        outcome.unwrap_err().to_string()
    }

    #[tokio::test]
    async fn a_refusal_quotes_its_body_unless_that_is_html() {
        assert_eq!(refused_with(" no\n").await, "HTTP 403 Forbidden no");
        assert_eq!(refused_with("\n<html>").await, "HTTP 403 Forbidden");
        assert_eq!(refused_with("").await, "HTTP 403 Forbidden");
    }
}
