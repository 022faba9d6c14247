//! The connections to one origin: a single one where the server speaks HTTP/2.
//!
//! kube's own stack speaks only HTTP/1.1, which takes a connection and a TLS handshake for each
//! request in flight, and it never logs in to a SOCKS proxy. Its layers are used here on another
//! connector.

use std::pin::pin;
use std::time::Duration;

use anyhow::{Context, Result};
use http::{Request, Response, Uri};
use hyper::rt::{Read, Write};
use hyper_rustls::{FixedServerNameResolver, HttpsConnectorBuilder};
use hyper_util::client::legacy::connect::{Connection, HttpConnector, capture_connection};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use kube::client::{Body, ConfigExt};
use tokio::sync::OnceCell;
use tower::{BoxError, Service, ServiceBuilder};
use tower_http::decompression::DecompressionLayer;

use super::proxy;

/// As in client-go, a connection that is silent for this long gets a ping, and is closed if that
/// has no answer. Otherwise every later request would be sent into a dead connection.
const PING_AFTER: Duration = Duration::from_secs(30);
const PING_TIMEOUT: Duration = Duration::from_secs(15);
/// How much the server may send before it waits for this side. A stream's is that of Go's client.
const STREAM_WINDOW: u32 = 4 << 20;
const CONNECTION_WINDOW: u32 = 8 * STREAM_WINDOW;

pub struct ConnectionPool {
    client: kube::Client,
    /// Set once the first request has got a connection, or has failed to.
    first_connection: OnceCell<()>,
}

impl ConnectionPool {
    pub fn new(config: &kube::Config) -> Result<Self> {
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        // HTTP/2 writes small frames, which must not wait for each other's acknowledgement.
        tcp.set_nodelay(true);
        let client = match &config.proxy_url {
            None => client_over(tcp, config)?,
            Some(url) if proxy::is_socks(url) => client_over(proxy::socks(url, tcp), config)?,
            Some(url) if url.scheme_str() == Some("https") => {
                let tls = config.rustls_https_connector_with_connector(tcp)?;
                client_over(proxy::tunnel(url, tls)?, config)?
            }
            Some(url) => client_over(proxy::tunnel(url, tcp)?, config)?,
        };
        Ok(Self { client, first_connection: OnceCell::new() })
    }

    /// hyper learns only from a handshake that a connection can be shared, and until then opens one
    /// for each request. So the other requests wait for the first one's handshake, though not for
    /// its answer.
    pub async fn send(&self, mut request: Request<Body>) -> kube::Result<Response<Body>> {
        let mut connection = capture_connection(&mut request);
        let mut exchange = pin!(self.client.send(request));
        let mut early_answer = None;
        let connected = async {
            tokio::select! {
                _ = connection.wait_for_connection_metadata() => {}
                answer = &mut exchange => early_answer = Some(answer),
            }
        };
        self.first_connection.get_or_init(|| connected).await;
        match early_answer {
            Some(answer) => answer,
            None => exchange.await,
        }
    }
}

/// Adds TLS, HTTP, the credentials and decompression to a connector that reaches the server.
fn client_over<C>(connector: C, config: &kube::Config) -> Result<kube::Client>
where
    C: Service<Uri> + Clone + Send + Sync + 'static,
    C::Response: Connection + Read + Write + Send + Unpin + 'static,
    C::Future: Send + 'static,
    C::Error: Into<BoxError>,
{
    let mut tls = HttpsConnectorBuilder::new()
        .with_tls_config(config.rustls_client_config()?)
        .https_or_http();
    if let Some(name) = config.tls_server_name.clone() {
        let name = name.try_into().ok().context("tls-server-name is not a host's name")?;
        tls = tls.with_server_name_resolver(FixedServerNameResolver::new(name));
    }
    let http = hyper_util::client::legacy::Client::builder(TokioExecutor::new())
        .timer(TokioTimer::new())
        .http2_keep_alive_interval(PING_AFTER)
        .http2_keep_alive_timeout(PING_TIMEOUT)
        .http2_keep_alive_while_idle(true)
        .http2_initial_stream_window_size(STREAM_WINDOW)
        .http2_initial_connection_window_size(CONNECTION_WINDOW)
        .build(tls.enable_all_versions().wrap_connector(connector));
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .layer(DecompressionLayer::new().gzip(!config.disable_compression))
        .option_layer(config.auth_layer()?)
        .layer(config.extra_headers_layer()?)
        .map_err(BoxError::from)
        .service(http);
    Ok(kube::Client::new(service, &config.default_namespace))
}
