//! Clients over HTTP/2. kube's own speaks HTTP/1, which takes a socket for each watch, and leaves Nagle's algorithm
//! on, which delays the first request on each by 40 ms.

use std::time::Duration;

use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use kube::client::ConfigExt;
use kube::client::retry::RetryPolicy;
use tower::retry::RetryLayer;
use tower::{BoxError, ServiceBuilder};

use super::Api;

/// Gives a client with a connection of its own, which it opens on first use.
pub type Connect = Box<dyn Fn() -> Api + Send + Sync>;

pub fn connector(config: kube::Config) -> kube::Result<Connect> {
    // Only kube's client can tunnel.
    if config.proxy_url.is_some() {
        let api = Api::new(config.try_into()?);
        return Ok(Box::new(move || api.clone()));
    }
    let mut http = HttpConnector::new();
    http.enforce_http(false);
    http.set_nodelay(true);
    http.set_connect_timeout(Some(Duration::from_secs(5)));
    let mut https =
        hyper_rustls::HttpsConnectorBuilder::new().with_tls_config(config.rustls_client_config()?).https_or_http();
    if let Some(Ok(name)) = config.tls_server_name.clone().map(TryInto::try_into) {
        https = https.with_server_name_resolver(hyper_rustls::FixedServerNameResolver::new(name));
    }
    let https = https.enable_all_versions().wrap_connector(http);
    let agent = http::HeaderValue::from_static(concat!("flux-deps/", env!("CARGO_PKG_VERSION")));
    let layers = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .option_layer(config.default_retry.then(|| RetryLayer::new(RetryPolicy::server_retry())))
        .option_layer(config.auth_layer()?)
        .layer(config.extra_headers_layer()?)
        .map_request(move |mut request: http::Request<kube::client::Body>| {
            request.headers_mut().insert(http::header::USER_AGENT, agent.clone());
            request
        })
        .map_err(BoxError::from);
    Ok(Box::new(move || {
        let pool = hyper_util::client::legacy::Client::builder(TokioExecutor::new())
            .timer(TokioTimer::new())
            .pool_timer(TokioTimer::new())
            // A pool drops a connection on which no request has begun lately, and a later watch would dial anew.
            .pool_idle_timeout(None)
            .http2_keep_alive_interval(Duration::from_secs(10))
            .http2_keep_alive_timeout(Duration::from_secs(10))
            .build(https.clone());
        Api::new(kube::Client::new(layers.service(pool), "default"))
    }))
}
