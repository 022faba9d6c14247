//! It connects wherever kubectl connects, and nowhere else.

use crate::support::run::{BINARY, Run, assert_says, eventually};
use crate::support::server::{Server, free_port, openssl};
use crate::support::world::{place, steady};
use crate::support::write;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, channel};

const ASK: &str = "versions -n steady";

#[track_caller]
fn assert_connects(run: Run) {
    assert_says(&run.finish().success(), &["v1.32.3 ×3"]);
}

/// The tool with the server's kubeconfig, after an edit of that.
fn edited(server: &Server, path: &str, value: Value, words: &str) -> Run {
    let mut config = server.config();
    *place(&mut config, path) = value;
    server.tool(words).env("KUBECONFIG", write(&server.folder, "edited", config.to_string()))
}

#[test]
fn kubeconfigs_and_flags() {
    let server = Server::with(&steady());
    let (config, url, authority) =
        (server.path("kubeconfig"), server.url(), server.path("certs/apiserver.crt"));
    let (config, authority) = (config.display(), authority.display());

    assert_connects(Run::new(&format!("{ASK} --kubeconfig {config}")));
    write(&server.folder, ".kube/config", server.config().to_string());
    assert_connects(Run::new(ASK).env("HOME", server.folder.path()));
    assert_connects(edited(&server, "contexts.0.context.namespace", json!("steady"), "versions"));
    assert_connects(edited(
        &server,
        "clusters.0.cluster.certificate-authority",
        json!("certs/apiserver.crt"),
        ASK,
    ));

    let blanks = json!({"token": "admin", "tokenFile": "", "client-certificate": "", "client-key": "", "client-key-data": "", "as": ""});
    assert_connects(edited(&server, "users.0.user", blanks, ASK));
    assert_connects(edited(
        &server,
        "clusters.0.cluster.certificate-authority-data",
        json!(""),
        ASK,
    ));
    assert_connects(edited(
        &server,
        "clusters.0.cluster",
        json!({"server": url, "certificate-authority": "", "insecure-skip-tls-verify": true}),
        ASK,
    ));
    assert_connects(edited(&server, "contexts.1.context", json!({"namespace": "other"}), ASK));
    let mistyped = edited(&server, "users.0.user.as-groups", json!("s3cr3t"), ASK).finish();
    mistyped.assert_error(&["users[0].user.as-groups"]);
    assert!(!mistyped.stderr.contains("s3cr3t"));

    let blank =
        write(&server.folder, "blank", "apiVersion: v1\nkind: Config\ncurrent-context: \"\"\n");
    let own = write(
        &server.folder,
        "own",
        "current-context: nobody\nusers:\n- {name: nobody, user: {token: admin}}\n",
    );
    assert_connects(
        server.tool(ASK).env("KUBECONFIG", format!(":{blank}:{blank}.absent:{own}:{config}")),
    );

    let flags = "kubeconfig context cluster user server token as as-uid certificate-authority client-certificate client-key";
    assert_connects(
        flags.split(' ').fold(server.tool(ASK), |run, flag| run.arg(format!("--{flag}="))),
    );
    server.tool(ASK).arg("--context=nobody").finish().assert_error(&["403"]);
    assert_connects(
        server.tool(&format!("{ASK} --context nobody --user admin --request-timeout 90")),
    );
    assert_connects(server.tool(&format!("{ASK} --context nobody --token admin")));
    assert_connects(Run::new(&format!(
        "{ASK} -s {url} --token admin --certificate-authority {authority} --tls-server-name kubernetes"
    )));
    assert_connects(Run::new(&format!("{ASK} -s {url} --token admin --insecure-skip-tls-verify")));
    Run::new(&format!("{ASK} -s {url} --token admin")).finish().assert_error(&["certificate"]);
    server
        .tool(ASK)
        .arg("--tls-server-name=other.localhost")
        .finish()
        .assert_error(&["certificate"]);
    server.tool(ASK).arg("--token=wrong").finish().assert_error(&["401"]);
    for flag in ["context", "cluster", "user"] {
        server
            .tool(&format!("{ASK} --{flag} typo"))
            .finish()
            .assert_error(&[&format!("no {flag} \"typo\"")]);
    }

    server.tool(&format!("{ASK} --as nobody")).finish().assert_error(&["403"]);
    server
        .kubectl("create clusterrole posing --verb impersonate --resource users,groups")
        .finish()
        .success();
    server
        .kubectl("create clusterrolebinding posing --clusterrole posing --user reader")
        .finish()
        .success();
    let posing = || {
        server.tool(&format!(
            "{ASK} --context reader --as ann --as-group a --as-group system:masters"
        ))
    };
    eventually("the right to impersonate", || (posing().finish().code == 0).then_some(()));
    posing().arg("--as-uid=7").finish().assert_error(&["cannot impersonate resource \"uids\""]);
    server
        .tool(&format!("{ASK} --context nobody --as admin"))
        .finish()
        .assert_error(&["cannot impersonate"]);

    in_a_pod(&server);
}

#[test]
fn every_global_flag_of_kubectl_is_taken() {
    let folder = tempfile::tempdir().unwrap();
    let (config, dump) =
        (write(&folder, "config", ""), write(&folder, "dump.yaml", steady().yaml()));
    let options =
        Run::program("kubectl", &format!("--kubeconfig {config} options")).finish().success();
    // Each is listed as `--flag=DEFAULT:`.
    let flags = options
        .split_whitespace()
        .filter(|word| word.starts_with("--"))
        .filter_map(|it| it.strip_suffix(':'));
    let flags: Vec<String> =
        flags.map(|flag| flag.replace('\'', "").replace("[]", "a=b")).collect();
    assert!(flags.len() > 25, "{options}");
    assert_connects(flags.iter().fold(Run::new(&format!("versions --from {dump}")), Run::arg));
}

/// Needs a mount namespace, to put the service account where a Pod has it.
fn in_a_pod(server: &Server) {
    if Run::program("sh", "-c").arg("unshare -rm mount -t tmpfs none /var/run").finish().code != 0 {
        assert!(
            std::env::var("CI").as_deref() != Ok("true"),
            "unshare cannot make a mount namespace"
        );
        // Written past the harness, which hides what a passing test prints.
        return std::io::stderr()
            .write_all(
                b"SKIPPED: the in-cluster connection, as unshare cannot make a mount namespace\n",
            )
            .unwrap();
    }
    let set_up = "mount -t tmpfs none /var/run && d=/var/run/secrets/kubernetes.io/serviceaccount && mkdir -p $d &&
        echo admin > $d/token && echo steady > $d/namespace && cp \"$1\" $d/ca.crt && exec \"$0\" versions";
    let pod = || {
        (Run::program("unshare", "-rm sh -c")
            .arg(set_up)
            .arg(BINARY)
            .arg(server.path("certs/apiserver.crt")))
        .env("KUBERNETES_SERVICE_HOST", "127.0.0.1")
        .env("KUBERNETES_SERVICE_PORT", server.port.to_string())
    };
    assert_connects(pod());
    assert_says(&pod().env("POD_NAMESPACE", "other").finish().success(), &["No Clusters"]);
    let own_context = "current-context: a\ncontexts: [{name: a, context: {namespace: steady}}]";
    assert_connects(
        pod()
            .env("POD_NAMESPACE", "other")
            .env("KUBECONFIG", write(&server.folder, "own", own_context)),
    );
    assert_connects(pod().env("KUBECONFIG", server.path("kubeconfig")));
    for broken in
        ["clusters: [{name: a}]", "users: [{user: {token: s3cr3t}", "current-context: gone"]
    {
        let outcome = pod().env("KUBECONFIG", write(&server.folder, "broken", broken)).finish();
        outcome.assert_error(&["kubeconfig"]);
        assert!(!outcome.stderr.contains("s3cr3t"));
    }
}

#[test]
fn credentials_and_proxies() {
    let server = Server::with(&steady());
    let as_user = |user: Value| edited(&server, "users.0.user", user, ASK);
    assert_connects(as_user(json!({"tokenFile": write(&server.folder, "token", "admin\n")})));

    let issue = "req -x509 -newkey rsa:2048 -nodes -keyout ann.key -out ann.crt -subj /O=system:masters/CN=ann";
    openssl(
        &server.folder,
        &format!("{issue} -CA clients.crt -CAkey sa.key -addext basicConstraints=CA:FALSE"),
    );
    assert_connects(as_user(json!({"client-certificate": "ann.crt", "client-key": "ann.key"})));
    let folder = server.folder.path().display();
    assert_connects(
        as_user(json!({}))
            .arg(format!("--client-certificate={folder}/ann.crt"))
            .arg(format!("--client-key={folder}/ann.key")),
    );

    let plugin = |command: &str, status: Value| {
        let printed =
            json!({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status})
                .to_string();
        json!({"token": "", "exec": {
            "apiVersion": "client.authentication.k8s.io/v1", "interactiveMode": "IfAvailable", "installHint": "Ask the platform team.",
            "command": command, "args": ["-c", format!("echo >> {folder}/runs; printf %s \"$ANSWER\"")], "env": [{"name": "ANSWER", "value": printed}],
        }})
    };
    let read = |name| std::fs::read_to_string(server.path(name)).unwrap();
    assert_connects(as_user(plugin("sh", json!({"token": "admin"}))));
    assert_connects(as_user(plugin("sh", json!({}))).arg("--token=admin"));
    assert_eq!(read("runs"), "\n");
    assert_connects(as_user(plugin(
        "sh",
        json!({"clientCertificateData": read("ann.crt"), "clientKeyData": read("ann.key")}),
    )));
    as_user(plugin("absent-login", json!({})))
        .finish()
        .assert_error(&["absent-login is not installed", "Ask the platform team."]);

    let (socks, greetings) = proxy("socks5", server.port, greet_socks);
    assert_connects(edited(&server, "clusters.0.cluster.proxy-url", json!(socks), ASK));
    assert_eq!(greetings.try_recv().unwrap(), "SOCKS5");
    let (socks, logins) = proxy("socks5", server.port, greet_socks_with_password);
    let as_ann = |scheme: &str, password: &str| {
        let url = socks.replace("socks5://", &format!("{scheme}://ann:{password}@"));
        edited(&server, "clusters.0.cluster.proxy-url", json!(url), ASK)
    };
    assert_connects(as_ann("socks5", "p%40ss"));
    assert_eq!(logins.try_recv().unwrap(), "\x01\x03ann\x04p@ss");
    for (scheme, cause) in [("socks5", "credentials not accepted"), ("socks4", "socks5 URL")] {
        let outcome = as_ann(scheme, "s3cr3t").finish();
        outcome.assert_error(&["proxy", cause]);
        assert!(!outcome.stderr.contains("s3cr3t"));
    }
    let (proxy, tunnels) = proxy("http", server.port, greet_http);
    assert_connects(
        edited(&server, "clusters.0.cluster.proxy-url", json!(proxy), ASK).env("NO_PROXY", "*"),
    );
    assert!(tunnels.try_iter().count() > 0);
    let with_login = proxy.replace("//", "//ann:p%40ss@");
    assert_connects(edited(&server, "clusters.0.cluster.proxy-url", json!(with_login), ASK));
    assert_says(&tunnels.try_iter().collect::<String>(), &["Basic YW5uOnBAc3M="]);
    assert_connects(
        server
            .tool(ASK)
            .env("HTTPS_PROXY", format!("http://127.0.0.1:{}", free_port()))
            .env("NO_PROXY", "a,,"),
    );
    // The proxy takes any name to the test's own server, so this one is never looked up.
    assert_connects(
        server
            .tool(&format!(
                "{ASK} -s https://api.localhost:{} --tls-server-name kubernetes",
                server.port
            ))
            .env("HTTPS_PROXY", &proxy),
    );
    assert_says(&tunnels.try_iter().collect::<String>(), &["CONNECT api.localhost:"]);
}

#[test]
fn an_oidc_token_is_used_and_never_refreshed() {
    let server = Server::with(&steady());
    let issuer = TcpListener::bind("127.0.0.1:0").unwrap();
    let with_token = |token: &str| {
        let config = json!({
            "idp-issuer-url": format!("https://{}", issuer.local_addr().unwrap()),
            "client-id": "a", "client-secret": "b", "refresh-token": "once", "id-token": token,
        });
        edited(
            &server,
            "users.0.user",
            json!({"auth-provider": {"name": "oidc", "config": config}}),
            ASK,
        )
    };
    let jwt = |expiry: i64| {
        format!("e30.{}.c2ln", BASE64_URL_SAFE_NO_PAD.encode(json!({"exp": expiry}).to_string()))
    };
    assert_connects(with_token("admin"));
    with_token(&jwt(1 << 33)).finish().assert_error(&["401"]);
    for token in [&jwt(1), ""] {
        with_token(token).finish().assert_error(&["expired", "run any kubectl command first"]);
    }
    issuer.set_nonblocking(true).unwrap();
    assert!(issuer.accept().is_err());
}

/// Takes every connection to the test's server. Gives its address, and what `greet` made of each
/// client's request.
fn proxy(
    scheme: &str,
    server_port: u16,
    greet: fn(&mut TcpStream) -> String,
) -> (String, Receiver<String>) {
    let (listener, (sender, receiver)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
    let url = format!("{scheme}://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            sender.send(greet(&mut client)).ok();
            let server = TcpStream::connect(("127.0.0.1", server_port)).unwrap();
            for (mut from, mut to) in
                [(client.try_clone().unwrap(), server.try_clone().unwrap()), (server, client)]
            {
                std::thread::spawn(move || std::io::copy(&mut from, &mut to));
            }
        }
    });
    (url, receiver)
}

fn greet_http(client: &mut TcpStream) -> String {
    let head = BufReader::new(&*client)
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").ok();
    head
}

/// Agrees to go without authentication, and then to the connection.
fn greet_socks(client: &mut TcpStream) -> String {
    let mut request = [0; 512];
    for reply in [&[5, 0][..], &[5, 0, 0, 1, 127, 0, 0, 1, 0, 0]] {
        client.read(&mut request).and_then(|_| client.write_all(reply)).ok();
    }
    format!("SOCKS{}", request[0])
}

/// Demands a password, and gives the login as it was sent.
fn greet_socks_with_password(client: &mut TcpStream) -> String {
    let mut message = [0; 512];
    client.read(&mut message).and_then(|_| client.write_all(&[5, 2])).ok();
    let length = client.read(&mut message).unwrap_or(0);
    let login = String::from_utf8_lossy(&message[..length]).into_owned();
    client.write_all(&[1, u8::from(!login.ends_with("p@ss"))]).ok();
    client
        .read(&mut message)
        .and_then(|_| client.write_all(&[5, 0, 0, 1, 127, 0, 0, 1, 0, 0]))
        .ok();
    login
}

#[test]
fn all_requests_and_watches_share_one_connection() {
    let server = Server::with(&steady());
    let direct = proxy("https", server.port, |_| String::new());
    let tunnel = proxy("http", server.port, greet_http);
    let socks = proxy("socks5", server.port, greet_socks);
    for (field, (url, connections)) in
        [("server", direct), ("proxy-url", tunnel), ("proxy-url", socks)]
    {
        for words in ["rollout prod -n steady", "rollout prod -n steady --wait"] {
            let field = format!("clusters.0.cluster.{field}");
            let requests = server.audit(|| {
                let run = edited(&server, &field, json!(url), words);
                run.arg("--context=audited").finish().success();
            });
            // HTTP/1.1 could not hold the watches open side by side on one connection.
            assert!(requests.len() > 8, "{requests:#?}");
            assert_eq!(connections.try_iter().count(), 1, "{words} through {url}");
        }
    }
}

#[test]
fn no_credential_is_dropped_and_a_certificate_that_cannot_be_used_is_named() {
    let server = Server::with(&steady());
    let as_user = |user: Value| edited(&server, "users.0.user", user, ASK);
    let empty = write(&server.folder, "empty", "\n");
    assert_connects(as_user(json!({"tokenFile": empty, "token": "admin"})));
    as_user(json!({"tokenFile": empty})).finish().assert_error(&[&empty, "is empty"]);
    let plugin = json!({"command": "echo", "args": [r#"{"status": {"token": ""}}"#]});
    as_user(json!({"exec": plugin})).finish().assert_error(&["plugin echo printed no"]);

    let unchecked =
        edited(&server, "clusters.0.cluster.insecure-skip-tls-verify", json!(true), ASK);
    unchecked.finish().assert_error(&["certificate-authority", "insecure-skip-tls-verify"]);
    assert_connects(server.tool(ASK).arg("--insecure-skip-tls-verify"));

    for curve in ["P-384", "P-521"] {
        let issue = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:{curve} -nodes -keyout {curve}.key
             -out {curve}.crt -subj /O=system:masters/CN=ann -CA clients.crt -CAkey sa.key
             -addext basicConstraints=CA:FALSE"
        );
        openssl(&server.folder, &issue);
    }
    let wrapped = |name: &str| {
        let bytes = std::fs::read(server.path(name)).unwrap();
        String::from_iter(bytes.chunks(57).map(|line| BASE64_STANDARD.encode(line) + "\n"))
    };
    let with_data = |certificate: &str, key: &str| {
        let (certificate, key) = (wrapped(certificate), wrapped(key));
        as_user(json!({"client-certificate-data": certificate, "client-key-data": key}))
    };
    assert_connects(with_data("P-384.crt", "P-384.key"));
    for (certificate, key, told) in [
        ("P-521.crt", "P-521.key", ["cannot use client-key-data", "P-521"]),
        ("P-384.crt", "sa.key", ["client-key-data is not the key", "client-certificate-data"]),
        ("tokens.csv", "P-384.key", ["client-certificate-data", "no PEM certificate"]),
        ("P-384.crt", "tokens.csv", ["client-key-data", "no unencrypted PEM private key"]),
    ] {
        with_data(certificate, key).finish().assert_error(&told);
    }
    as_user(json!({"client-certificate": "P-384.crt", "client-key": "absent.key"}))
        .finish()
        .assert_error(&["cannot read client-key /", "absent.key"]);
}
