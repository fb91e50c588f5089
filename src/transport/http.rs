//! HTTP requests. Errors never quote the URL, which may hold a credential.

use std::sync::OnceLock;
use std::time::Duration;

use reqwest::{Client, RequestBuilder, Response, Url};

use super::describe;

const CONNECT_PATIENCE: Duration = Duration::from_secs(10);
const KEEPALIVE: Duration = Duration::from_secs(15);
const ERROR_BODY_BYTES: usize = 4 << 10;

/// A GET, or a POST of a JSON body.
pub fn request(
    url: &str,
    headers: &[(String, String)],
    body: Option<String>,
) -> Result<RequestBuilder, String> {
    let url = Url::parse(url).map_err(|error| format!("its URL is not valid ({error})"))?;
    let client = client(matches!(
        url.host_str(),
        Some("localhost" | "127.0.0.1" | "[::1]")
    ))?;
    let request = match body {
        Some(body) => client
            .post(url)
            .header("content-type", "application/json")
            .body(body),
        None => client.get(url),
    };
    Ok(headers.iter().fold(request, |request, (name, value)| {
        request.header(name, value)
    }))
}

/// Any status but a success is an error, with the start of the body as its reason.
pub async fn send(request: RequestBuilder) -> Result<Response, String> {
    let mut response = request
        .send()
        .await
        .map_err(|error| describe(&error.without_url()))?;
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    }
    let body = tokio::time::timeout(Duration::from_secs(1), response.chunk())
        .await
        .ok()
        .and_then(Result::ok)
        .flatten()
        .unwrap_or_default();
    let body = String::from_utf8_lossy(&body[..body.len().min(ERROR_BODY_BYTES)]).into_owned();
    Err(format!(
        "HTTP {status} {}",
        if body.trim_start().starts_with('<') {
            ""
        } else {
            body.trim()
        }
    )
    .trim()
    .to_owned())
}

/// Built on first use, since loading certificates would slow every start. This machine is never reached by proxy.
fn client(is_loopback: bool) -> Result<Client, String> {
    static CLIENTS: [OnceLock<Result<Client, String>>; 2] = [OnceLock::new(), OnceLock::new()];
    let builder = || {
        let builder = Client::builder().user_agent(concat!("dogwatch/", env!("CARGO_PKG_VERSION")));
        let builder = builder
            .connect_timeout(CONNECT_PATIENCE)
            .tcp_keepalive(KEEPALIVE)
            .pool_max_idle_per_host(0);
        if is_loopback {
            builder.no_proxy()
        } else {
            builder
        }
    };
    // A machine with no certificates can still speak plain HTTP.
    let build = || {
        builder()
            .build()
            .or_else(|_| builder().tls_certs_only([]).build())
            .map_err(|error| describe(&error))
    };
    CLIENTS[usize::from(is_loopback)].get_or_init(build).clone()
}
