//! A scripted forge on loopback: the comments of one pull request, as GitHub and GitLab serve them,
//! and the files of a release.

use crate::support::run::text;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

pub const TOKEN: &str = "may-write";
pub const FORK_TOKEN: &str = "may-read";
pub const RELEASE: &str = concat!("/tools/explain/releases/download/v", env!("CARGO_PKG_VERSION"));
const GITHUB_COMMENTS: &str = "/repos/platform/fleet/issues/7/comments";
const GITHUB_COMMENT: &str = "/repos/platform/fleet/issues/comments/";
const GITLAB_NOTES: &str = "/projects/3/merge_requests/7/notes";
const JOB_USER: u64 = 1;

pub struct Forge {
    pub url: String,
    /// Each has the author's fields of both forges.
    comments: Arc<Mutex<Vec<Value>>>,
}

#[derive(Default)]
struct ForgeRequest {
    method: String,
    path: String,
    query: String,
    token: String,
    is_for_gitlab: bool,
    body: Value,
}

impl Forge {
    /// `release` is the folder whose files it serves.
    pub fn start(release: PathBuf) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let comments = Arc::<Mutex<Vec<Value>>>::default();
        let shared = comments.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let request = read_request(&stream);
                let (code, body) = match request.path.strip_prefix(&format!("{RELEASE}/")) {
                    Some(file) => {
                        std::fs::read(release.join(file)).map_or((404, Vec::new()), |it| (200, it))
                    }
                    None => {
                        let (code, body) = answer(&request, &mut shared.lock().unwrap());
                        (code, body.to_string().into_bytes())
                    }
                };
                let length = body.len();
                let head = format!("HTTP/1.0 {code} Scripted\r\nContent-Length: {length}\r\n\r\n");
                stream.write_all(&[head.into_bytes(), body].concat()).ok();
            }
        });
        Self { url, comments }
    }

    pub fn add_comment_of_a_person(&self, body: &str) {
        add(&mut self.comments.lock().unwrap(), json!({"id": 2, "type": "User"}), body);
    }

    pub fn comments(&self) -> Vec<String> {
        self.comments.lock().unwrap().iter().map(|it| text(&it["body"]).to_owned()).collect()
    }

    #[track_caller]
    pub fn only_comment(&self) -> String {
        let mut comments = self.comments();
        assert_eq!(comments.len(), 1, "{comments:#?}");
        comments.remove(0)
    }
}

fn read_request(stream: &TcpStream) -> ForgeRequest {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
    let start = Vec::from_iter(head[0].split(' '));
    let (path, query) = start[1].split_once('?').unwrap_or((start[1], ""));
    let mut request = ForgeRequest {
        method: start[0].to_owned(),
        path: path.to_owned(),
        query: query.to_owned(),
        ..ForgeRequest::default()
    };
    for (name, value) in head.iter().filter_map(|line| line.split_once(": ")) {
        match name {
            "Authorization" => request.token = value.trim_start_matches("Bearer ").to_owned(),
            "PRIVATE-TOKEN" => (request.token, request.is_for_gitlab) = (value.to_owned(), true),
            "Content-Length" => {
                let mut body = vec![0; value.parse().unwrap()];
                reader.read_exact(&mut body).unwrap();
                request.body = serde_json::from_slice(&body).unwrap();
            }
            _ => {}
        }
    }
    request
}

fn answer(request: &ForgeRequest, comments: &mut Vec<Value>) -> (u16, Value) {
    let (list, one, update) = match request.is_for_gitlab {
        true => (GITLAB_NOTES, format!("{GITLAB_NOTES}/"), "PUT"),
        false => (GITHUB_COMMENTS, GITHUB_COMMENT.to_owned(), "PATCH"),
    };
    let body = text(&request.body["body"]);
    match (request.method.as_str(), request.path.as_str()) {
        _ if request.token != TOKEN && request.token != FORK_TOKEN => (401, Value::Null),
        ("GET", "/user") if request.is_for_gitlab => (200, json!({"id": JOB_USER})),
        // GitHub's token for a job is of no user.
        ("GET", "/user") => (403, Value::Null),
        ("GET", path) if path == list => {
            let size = parameter(request, "per_page").unwrap_or(30).min(100);
            let page = parameter(request, "page").unwrap_or(1);
            (200, json!(comments.chunks(size).nth(page - 1).unwrap_or_default()))
        }
        _ if request.token == FORK_TOKEN => (403, Value::Null),
        _ if body.chars().count() > 65_536 => (422, Value::Null),
        ("POST", path) if path == list => {
            add(comments, json!({"id": JOB_USER, "type": "Bot"}), body);
            (201, json!({}))
        }
        (method, path) if method == update && path.starts_with(&one) => {
            let id: usize = path[one.len()..].parse().unwrap();
            comments[id]["body"] = body.into();
            (200, json!({}))
        }
        _ => (404, Value::Null),
    }
}

fn parameter(request: &ForgeRequest, name: &str) -> Option<usize> {
    let mut pairs = request.query.split('&').filter_map(|pair| pair.split_once('='));
    pairs.find(|(key, _)| *key == name)?.1.parse().ok()
}

fn add(comments: &mut Vec<Value>, author: Value, body: &str) {
    comments.push(json!({"id": comments.len(), "user": author, "author": author, "body": body}));
}
