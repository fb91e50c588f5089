//! A WebSocket's connection to its server: direct, or through the proxy that the environment names.
//!
//! The HTTP client would not do. It hands a plain request to the proxy, which drops the upgrade,
//! where RFC 6455 asks for a tunnel.

use std::error::Error;

use hyper_rustls::HttpsConnectorBuilder;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::{SocksV4, SocksV5, Tunnel};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use hyper_util::rt::TokioIo;
use reqwest::Url;
use rustls::crypto::aws_lc_rs::default_provider;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_tungstenite::tungstenite::http::Uri;
use tower::{Service, ServiceExt};

use super::address::{host_of, is_loopback};
use super::error::TransportError;

pub(super) trait ByteStream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> ByteStream for T {}

type Connected = Result<Box<dyn ByteStream>, Box<dyn Error + Send + Sync>>;

/// Connects to the server of a `ws` or `wss` URL. TLS with that server is left to the caller.
pub(super) async fn connect(url: &Url) -> Result<Box<dyn ByteStream>, TransportError> {
    let server = as_http(url)?;

    let proxy = if is_loopback(url) {
        None
    } else {
        Matcher::from_env().intercept(&server)
    };
    let Some(proxy) = proxy else {
        let connected = connect_by(tcp(), server).await;

        return connected.map_err(|error| TransportError::connection(&*error));
    };

    let connected = connect_through(&proxy, server).await;

    connected.map_err(|error| TransportError::Proxy {
        proxy: proxy.uri().to_string(),
        cause: TransportError::connection(&*error).to_string(),
    })
}

/// Returns the server's address with the scheme by which a proxy is chosen for it.
fn as_http(url: &Url) -> Result<Uri, TransportError> {
    let scheme = if url.scheme() == "wss" {
        "https"
    } else {
        "http"
    };
    let address = format!("{scheme}://{}", host_of(url));

    address.parse().map_err(TransportError::invalid_url)
}

async fn connect_through(proxy: &Intercept, server: Uri) -> Connected {
    let address = proxy.uri().clone();

    match proxy.uri().scheme_str() {
        Some(scheme @ ("socks4" | "socks4a")) => {
            let socks = SocksV4::new(address, tcp()).local_dns(scheme == "socks4");

            connect_by(socks, server).await
        }
        Some(scheme @ ("socks5" | "socks5h")) => {
            let mut socks = SocksV5::new(address, tcp()).local_dns(scheme == "socks5");
            if let Some((user, password)) = proxy.raw_auth() {
                socks = socks.with_auth(user.into(), password.into());
            }

            connect_by(socks, server).await
        }
        Some("https") => {
            let tls =
                HttpsConnectorBuilder::new().with_provider_and_native_roots(default_provider())?;
            let tls = tls.https_only().enable_http1().wrap_connector(tcp());

            connect_by(tunnel(proxy, tls), server).await
        }
        _ => connect_by(tunnel(proxy, tcp()), server).await,
    }
}

fn tunnel<C>(proxy: &Intercept, connector: C) -> Tunnel<C> {
    let tunnel = Tunnel::new(proxy.uri().clone(), connector);

    match proxy.basic_auth() {
        Some(login) => tunnel.with_auth(login.clone()),
        None => tunnel,
    }
}

fn tcp() -> HttpConnector {
    let mut connector = HttpConnector::new();
    connector.enforce_http(false);

    // An answer is small and someone is waiting for it, so it is never held back to fill a packet.
    connector.set_nodelay(true);

    connector
}

async fn connect_by<C>(connector: C, server: Uri) -> Connected
where
    C: Service<Uri, Error: Into<Box<dyn Error + Send + Sync>>>,
    TokioIo<C::Response>: ByteStream + 'static,
{
    let stream = connector.oneshot(server).await.map_err(Into::into)?;

    Ok(Box::new(TokioIo::new(stream)))
}
