//! HTTP requests. Errors never quote the URL, which may hold a credential.

use std::sync::OnceLock;
use std::time::Duration;

use reqwest::{Client, ClientBuilder, RequestBuilder, Response, Url};
use tracing::{debug, warn};

use super::error::TransportError;
use super::retry_after::retry_after;

const USER_AGENT: &str = concat!("dogwatch/", env!("CARGO_PKG_VERSION"));
const CONNECT_PATIENCE: Duration = Duration::from_secs(10);
const KEEPALIVE: Duration = Duration::from_secs(15);
/// A refusal's body only adds a reason to its status, so little is read and the wait is short.
const ERROR_BODY_BYTES: usize = 4 << 10;
const ERROR_BODY_PATIENCE: Duration = Duration::from_secs(1);
/// The names of this machine, which is never reached by proxy.
const LOOPBACK_HOSTS: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

/// Builds a GET, or a POST if there is a JSON body.
pub fn request(
    url: &str,
    headers: &[(String, String)],
    body: Option<String>,
) -> Result<RequestBuilder, TransportError> {
    let url = Url::parse(url).map_err(|error| TransportError::InvalidHttpUrl {
        reason: error.to_string(),
    })?;
    let client = client_for(&url)?;

    let mut request = match body {
        Some(body) => client
            .post(url)
            .header("content-type", "application/json")
            .body(body),
        None => client.get(url),
    };
    for (name, value) in headers {
        request = request.header(name, value);
    }

    Ok(request)
}

/// Sends a request. Any status but a success is an error, with the start of the body as its reason.
pub async fn send(request: RequestBuilder) -> Result<Response, TransportError> {
    let (client, request) = request.build_split();
    let request = request.map_err(connection_error)?;
    let host = host_of(request.url());
    let method = request.method().clone();

    let outcome = match client.execute(request).await {
        Ok(response) if response.status().is_success() => Ok(response),
        Ok(response) => Err(refusal(response).await),
        Err(error) => Err(connection_error(error)),
    };

    match &outcome {
        Ok(response) => debug!(host, %method, status = %response.status(), "request answered"),
        Err(error) => debug!(host, %method, error = error.for_log(), "request failed"),
    }

    outcome
}

/// Returns the host and port, which is all of a URL that may be logged.
pub(super) fn host_of(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default();

    match url.port() {
        Some(port) => format!("{host}:{port}"),
        None => host.to_owned(),
    }
}

/// Converts the HTTP client's error, less the URL that it carries.
pub(super) fn connection_error(error: reqwest::Error) -> TransportError {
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

    let is_loopback = url
        .host_str()
        .is_some_and(|host| LOOPBACK_HOSTS.contains(&host));
    let client = if is_loopback {
        DIRECT.get_or_init(|| build_client(|| client_builder().no_proxy()))
    } else {
        PROXIED.get_or_init(|| build_client(client_builder))
    };

    client.clone()
}

fn client_builder() -> ClientBuilder {
    Client::builder()
        .user_agent(USER_AGENT)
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
        let (outcome, ()) = tokio::join!(send(request(&url, &[], None).unwrap()), serve);

        outcome.unwrap_err().to_string()
    }

    #[tokio::test]
    async fn a_refusal_quotes_its_body_unless_that_is_html() {
        assert_eq!(refused_with(" no\n").await, "HTTP 403 Forbidden no");
        assert_eq!(refused_with("\n<html>").await, "HTTP 403 Forbidden");
        assert_eq!(refused_with("").await, "HTTP 403 Forbidden");
    }

    #[test]
    fn only_the_host_of_a_url_is_logged() {
        let url = Url::parse("https://me:hunter2@example.com:8443/hook/secret?key=k").unwrap();

        assert_eq!(host_of(&url), "example.com:8443");
    }
}
