//! Credentials follow a redirect on the server's own origin, and no other.

use crate::support::run::Run;
use crate::support::server::openssl;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use tempfile::TempDir;

/// A TLS server. Gives its address, and the head of each request.
fn serve(
    folder: &TempDir,
    answer: impl Fn(&str) -> String + Send + 'static,
) -> (String, Receiver<String>) {
    let certificate = CertificateDer::from_pem_file(folder.path().join("tls.crt")).unwrap();
    let key = PrivateKeyDer::from_pem_file(folder.path().join("tls.key")).unwrap();
    #[expect(deprecated, reason = "ring is the only provider that is compiled in")]
    let builder = ServerConfig::builder();
    let config =
        Arc::new(builder.with_no_client_auth().with_single_cert(vec![certificate], key).unwrap());
    let (listener, (sender, heads)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
    let url = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let mut stream =
                StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), client);
            let lines = BufReader::new(&mut stream).lines().map_while(Result::ok);
            let head = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
            let answer = answer(&head);
            sender.send(head).ok();
            write!(stream, "HTTP/1.1 {answer}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n")
                .ok();
        }
    });
    (url, heads)
}

#[test]
fn credentials_never_reach_another_host() {
    let folder = tempfile::tempdir().unwrap();
    openssl(
        &folder,
        "req -x509 -newkey rsa:2048 -nodes -keyout tls.key -out tls.crt -subj /CN=test",
    );
    for (credentials, header) in [
        ("--token s3cr3t", "Bearer s3cr3t"),
        ("--username a --password s3cr3t", "Basic YTpzM2NyM3Q="),
    ] {
        let (other, at_other) = serve(&folder, |_| "401 Unauthorized".to_owned());
        let (own, at_own) = serve(&folder, move |head| {
            let next = if head.starts_with("GET /moved") {
                format!("{other}/in?ticket=s3cr3t")
            } else {
                "/moved".to_owned()
            };
            format!("302 Found\r\nLocation: {next}")
        });
        let outcome =
            Run::new(&format!("-s {own} --insecure-skip-tls-verify {credentials} --as ann -v 6"))
                .finish();
        assert!(
            outcome.code == 2 && outcome.stderr.contains("never taken to another host"),
            "{outcome:?}"
        );
        assert!(
            !outcome.stderr.contains("s3cr3t") && !outcome.stderr.contains(header),
            "{outcome:?}"
        );

        let moved: Vec<String> =
            at_own.try_iter().filter(|head| head.starts_with("GET /moved")).collect();
        assert!(!moved.is_empty() && moved.iter().all(|head| head.contains(header)), "{moved:?}");
        let abroad = at_other.try_iter().collect::<String>();
        assert!(
            abroad.contains("GET /in")
                && !abroad.contains("authorization")
                && !abroad.contains("impersonate")
        );
    }
}

#[test]
fn an_authority_with_a_key_that_cannot_be_used_is_named() {
    for (curve, told) in [("P-384", "401"), ("P-521", "certificate-authority: only RSA")] {
        let folder = tempfile::tempdir().unwrap();
        let authority = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:{curve} -nodes -keyout ca.key
             -out ca.crt -subj /CN=authority"
        );
        openssl(&folder, &authority);
        openssl(
            &folder,
            "req -x509 -newkey rsa:2048 -nodes -keyout tls.key -out tls.crt -subj /CN=test
             -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE
             -addext subjectAltName=IP:127.0.0.1",
        );
        let (url, _) = serve(&folder, |_| "401 Unauthorized".to_owned());
        let run = Run::new(&format!("-s {url} --certificate-authority"));
        run.arg(folder.path().join("ca.crt")).finish().assert_error(&[told]);
    }
}
