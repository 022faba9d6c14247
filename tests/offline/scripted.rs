//! A server that lists the `steady` recording, except where a script has it fail.

use crate::support::run::{Run, text};
use crate::support::server::plural;
use crate::support::world::steady;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub struct Request {
    pub url: String,
    /// How often the same address was asked for before.
    pub repeats: usize,
    pub has_credentials: bool,
    /// How many headers say whom to impersonate.
    pub impersonations: usize,
    /// What a sound server would list.
    pub items: Vec<Value>,
}

pub enum Reply {
    /// The code, more headers, and the message.
    Status(u16, &'static str, &'static str),
    Page(u16),
    /// A proxy's own words, with this code.
    Text(u16, String),
    Redirect(String),
    /// The items, and the token of the next page.
    List(Vec<Value>, &'static str),
    /// The right answer, in this many parts with this pause before each.
    Slow(usize, Duration),
    CutOff,
    Silence,
}

pub struct Scripted {
    pub url: String,
    seen: Arc<Mutex<Seen>>,
}

#[derive(Default)]
struct Seen {
    urls: Vec<String>,
    in_flight: usize,
    most_in_flight: usize,
}

type Script = dyn Fn(&Request) -> Option<Reply> + Send + Sync;

impl Request {
    pub fn is_for(&self, plural: &str) -> bool {
        self.url.contains(&format!("/{plural}?"))
    }
}

impl Scripted {
    pub fn start(script: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            seen: Arc::default(),
        };
        let (script, seen, objects) =
            (Arc::new(script), server.seen.clone(), Arc::new(steady().items));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (script, seen, objects) = (script.clone(), seen.clone(), objects.clone());
                std::thread::spawn(move || answer(stream, &*script, &seen, &objects));
            }
        });
        server
    }

    pub fn tool(&self, words: &str) -> Run {
        Run::new(&format!("{words} -A --server {}", self.url))
    }

    pub fn requests(&self) -> Vec<String> {
        self.seen.lock().unwrap().urls.clone()
    }

    pub fn most_in_flight(&self) -> usize {
        self.seen.lock().unwrap().most_in_flight
    }
}

fn answer(
    mut stream: TcpStream,
    script: &Script,
    seen: &Mutex<Seen>,
    objects: &[Value],
) -> Option<()> {
    let head: Vec<String> = BufReader::new(&stream)
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let url = head.first()?.split(' ').nth(1)?.to_owned();
    let items = objects
        .iter()
        .filter(|it| url.contains(&format!("/{}?", plural(text(&it["kind"])))))
        .cloned()
        .collect();
    let request = {
        let mut seen = seen.lock().unwrap();
        let repeats = seen.urls.iter().filter(|earlier| **earlier == url).count();
        seen.urls.push(url.clone());
        seen.in_flight += 1;
        seen.most_in_flight = seen.most_in_flight.max(seen.in_flight);
        let has_credentials =
            head.iter().any(|line| line.to_lowercase().starts_with("authorization:"));
        let impersonations =
            head.iter().filter(|line| line.to_lowercase().starts_with("impersonate-")).count();
        Request { url, repeats, has_credentials, impersonations, items }
    };
    let reply = script(&request).unwrap_or(Reply::Slow(1, Duration::ZERO));
    seen.lock().unwrap().in_flight -= 1;
    let list = |items: &[Value], next: &str| {
        json!({"items": items, "metadata": {"continue": next, "resourceVersion": "1"}}).to_string()
    };
    let (code, headers, body) = match &reply {
        Reply::Silence => return std::io::copy(&mut stream, &mut std::io::sink()).ok().map(drop),
        Reply::Redirect(url) => {
            return write!(
                stream,
                "HTTP/1.1 307 Scripted\r\nConnection: close\r\nLocation: {url}\r\n\r\n"
            )
            .ok();
        }
        Reply::Status(code, headers, message) => (
            *code,
            *headers,
            json!({"kind": "Status", "code": code, "message": message}).to_string(),
        ),
        Reply::Page(code) => {
            (*code, "Content-Type: text/html\r\n", "<html><h1>Sign in</h1></html>".to_owned())
        }
        Reply::Text(code, text) => (*code, "", text.clone()),
        Reply::List(items, next) => (200, "", list(items, next)),
        _ if request.url.starts_with("/apis?") || request.url == "/apis" => {
            (200, "", discovery(objects))
        }
        Reply::Slow(..) | Reply::CutOff => (200, "", list(&request.items, "")),
    };
    write!(
        stream,
        "HTTP/1.1 {code} Scripted\r\nConnection: close\r\nContent-Length: {}\r\n{headers}\r\n",
        body.len()
    )
    .ok()?;
    let (parts, pause) =
        if let Reply::Slow(parts, pause) = reply { (parts, pause) } else { (1, Duration::ZERO) };
    let body = &body.as_bytes()
        [..if matches!(reply, Reply::CutOff) { body.len() / 2 } else { body.len() }];
    body.chunks(body.len().div_ceil(parts)).try_for_each(|part| {
        std::thread::sleep(pause);
        stream.write_all(part).ok()
    })
}

/// The kinds of the objects, beside an aggregated API that is down.
fn discovery(objects: &[Value]) -> String {
    let mut resources = BTreeMap::from([("apps/v1", BTreeSet::from(["Deployment"]))]);
    for object in objects {
        resources.entry(text(&object["apiVersion"])).or_default().insert(text(&object["kind"]));
    }
    let stale = json!({"version": "v1beta1", "freshness": "Stale"});
    let mut groups = vec![json!({"metadata": {"name": "metrics.k8s.io"}, "versions": [stale]})];
    for (api_version, kinds) in resources {
        let (group, version) = api_version.split_once('/').unwrap();
        let resources: Vec<Value> = kinds
            .into_iter()
            .map(|kind| json!({"resource": plural(kind), "responseKind": {"kind": kind}}))
            .collect();
        let version = json!({"version": version, "resources": resources});
        groups.push(json!({"metadata": {"name": group}, "versions": [version]}));
    }
    json!({"kind": "APIGroupDiscoveryList", "items": groups}).to_string()
}
