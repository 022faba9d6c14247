//! What went wrong below HTTP, by the types in an error's chain.

use std::error::Error;
use std::io::{self, ErrorKind};

use rustls::{AlertDescription, CertificateError};

use super::certificates::SUPPORTED_KEYS;

type Link<'a> = &'a (dyn Error + 'static);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TransportCause {
    /// The connection ended before the answer did.
    Cut,
    /// Nothing listens there, or no route leads there.
    Unreachable,
    Authority,
    /// The authority signs with a kind of key that rustls lacks.
    AuthorityKey,
    /// The server shares no algorithm with rustls.
    Handshake,
    ProxyLogin,
    Proxy,
    Other,
}

impl TransportCause {
    /// The innermost cause that is known.
    pub fn of(error: Link) -> Self {
        chain(error).filter_map(Self::of_link).last().unwrap_or(Self::Other)
    }

    fn of_link(link: Link) -> Option<Self> {
        if let Some(error) = link.downcast_ref::<io::Error>() {
            return Self::of_io(error.kind());
        }
        if let Some(error) = link.downcast_ref::<hyper::Error>() {
            let is_cut = error.is_incomplete_message()
                || error.is_closed()
                || error.is_canceled()
                || error.is_timeout();
            return is_cut.then_some(Self::Cut);
        }
        if let Some(error) = link.downcast_ref::<h2::Error>() {
            return match error.get_io() {
                Some(error) => Self::of_io(error.kind()),
                // A server that shuts down or sheds load says GOAWAY, or resets the stream.
                None => (error.is_go_away() || error.is_reset()).then_some(Self::Cut),
            };
        }
        if let Some(error) = link.downcast_ref::<rustls::Error>() {
            return Self::of_tls(error).or(Self::of_text(&link.to_string()));
        }
        Self::of_text(&link.to_string())
    }

    fn of_tls(error: &rustls::Error) -> Option<Self> {
        use rustls::Error::{AlertReceived, InvalidCertificate};
        match error {
            InvalidCertificate(CertificateError::UnknownIssuer) => Some(Self::Authority),
            InvalidCertificate(
                CertificateError::UnsupportedSignatureAlgorithmContext { .. }
                | CertificateError::UnsupportedSignatureAlgorithmForPublicKeyContext { .. },
            ) => Some(Self::AuthorityKey),
            AlertReceived(AlertDescription::HandshakeFailure) => Some(Self::Handshake),
            _ => None,
        }
    }

    fn of_io(kind: ErrorKind) -> Option<Self> {
        use ErrorKind::*;
        match kind {
            ConnectionReset | ConnectionAborted | BrokenPipe | UnexpectedEof => Some(Self::Cut),
            ConnectionRefused | TimedOut | HostUnreachable | NetworkUnreachable | NetworkDown => {
                Some(Self::Unreachable)
            }
            _ => None,
        }
    }

    /// hyper-util does not export the errors of its proxies, and rustls erases the type of some of
    /// webpki's.
    fn of_text(text: &str) -> Option<Self> {
        let signs = [
            ("CaUsedAsEndEntity", Self::Authority),
            ("proxy authorization required", Self::ProxyLogin),
            ("authentication", Self::ProxyLogin),
            ("credentials not accepted", Self::ProxyLogin),
            ("tunnel error", Self::Proxy),
            ("SOCKS error", Self::Proxy),
        ];
        signs.into_iter().find_map(|(sign, cause)| text.contains(sign).then_some(cause))
    }
}

/// The root cause in words, and what to do where rustls is stricter than kubectl.
pub fn explain(error: Link) -> String {
    let root = chain(error).last().unwrap_or(error);
    if chain(error).any(|link| TransportCause::of_link(link) == Some(TransportCause::Proxy)) {
        return format!("{root} (through the proxy)");
    }
    match TransportCause::of(error) {
        TransportCause::Authority => format!(
            "{root} (the certificate authority has to be the issuer of the server's certificate; \
             the server's own certificate is not accepted as one)"
        ),
        TransportCause::AuthorityKey => {
            format!("cannot check the signature of certificate-authority: {SUPPORTED_KEYS}")
        }
        TransportCause::Handshake => {
            format!("{root} (the key of the server's certificate may be why: {SUPPORTED_KEYS})")
        }
        TransportCause::ProxyLogin | TransportCause::Proxy => format!("{root} (through the proxy)"),
        TransportCause::Cut | TransportCause::Unreachable | TransportCause::Other => {
            root.to_string()
        }
    }
}

/// `io::Error::source` passes over the error that it wraps, which is where rustls's is.
fn chain<'a>(error: Link<'a>) -> impl Iterator<Item = Link<'a>> {
    std::iter::successors(Some(error), |&link| match link.downcast_ref::<io::Error>() {
        Some(error) => error.get_ref().map(|wrapped| wrapped as Link),
        None => link.source(),
    })
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};
    use std::net::TcpListener;

    use super::*;
    use crate::source::live::pool::ConnectionPool;

    /// Answers each message of one client with the next of `replies`, and then hangs up.
    fn peer(replies: &'static [&'static [u8]]) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap().to_string();
        std::thread::spawn(move || {
            let (mut client, _) = listener.accept().unwrap();
            replies.iter().try_for_each(|reply| {
                client.read(&mut [0; 4096]).and_then(|_| client.write_all(reply))
            })
        });
        address
    }

    async fn cause(server: &str, proxy: Option<String>) -> TransportCause {
        let mut config = kube::Config::new(format!("http://{server}").parse().unwrap());
        config.proxy_url = proxy.map(|url| url.parse().unwrap());
        let request = http::Request::get("/").body(kube::client::Body::empty()).unwrap();
        TransportCause::of(&ConnectionPool::new(&config).unwrap().send(request).await.unwrap_err())
    }

    #[tokio::test]
    async fn the_real_errors_of_a_connection_are_told_apart() {
        let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        assert_eq!(cause(&closed, None).await, TransportCause::Unreachable);
        assert_eq!(cause(&peer(&[b""]), None).await, TransportCause::Cut);
        assert_eq!(cause(&peer(&[b"SSH-2.0\r\n\r\n"]), None).await, TransportCause::Other);
        for (scheme, address, expected) in [
            ("http", peer(&[b"HTTP/1.1 502 Bad Gateway\r\n\r\n"]), TransportCause::Proxy),
            ("http", peer(&[b"HTTP/1.1 407 Log In\r\n\r\n"]), TransportCause::ProxyLogin),
            ("socks5", peer(&[&[5, 0], &[5, 5, 0, 1, 0, 0, 0, 0, 0, 0]]), TransportCause::Proxy),
            ("socks5", peer(&[&[5, 0xff]]), TransportCause::ProxyLogin),
        ] {
            assert_eq!(
                cause(&closed, Some(format!("{scheme}://{address}"))).await,
                expected,
                "{scheme}"
            );
        }
    }

    #[test]
    fn the_errors_of_rustls_are_found_inside_others() {
        let unknown = rustls::Error::InvalidCertificate(CertificateError::UnknownIssuer);
        assert_eq!(
            TransportCause::of(&io::Error::other(io::Error::other(unknown))),
            TransportCause::Authority
        );
    }
}
