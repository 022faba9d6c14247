//! The bare download that the tool is compared with, and a proxy that puts the server far away.

use crate::support::run::text;
use crate::support::server::{Server, http};
use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

const IN_FLIGHT: usize = 8;
const ROUND_TRIP: Duration = Duration::from_millis(100);

/// The first page of each list that the tool asks for.
pub fn lists_of(server: &Server, words: &str) -> Vec<String> {
    let requests =
        server.audit(|| _ = server.tool(words).arg("--context=audited").finish().success());
    let lists = requests
        .iter()
        .filter(|request| request["verb"] == "list")
        .map(|request| text(&request["requestURI"]));
    lists.filter(|url| !url.contains("continue=")).map(str::to_owned).collect()
}

/// Seconds to fetch every page, all lists known beforehand, with nothing parsed but the token for
/// the next page.
pub fn download(server: &Server, lists: &[String], user: &str) -> f64 {
    let (start, queue, url) = (Instant::now(), Mutex::new(lists.iter()), server.url());
    let fetch_all = || {
        let (client, next_list) = (http(), || queue.lock().unwrap().next());
        while let Some(list) = next_list() {
            let mut page = Some(list.clone());
            while let Some(path) = page {
                let mut response = client
                    .get(format!("{url}{path}"))
                    .header("Authorization", format!("Bearer {user}"))
                    .call()
                    .unwrap();
                let body = std::io::read_to_string(response.body_mut().as_reader()).unwrap();
                let token = body
                    .rsplit_once("\"continue\":\"")
                    .and_then(|(_, rest)| rest.split('"').next());
                page = token
                    .filter(|token| !token.is_empty())
                    .map(|token| format!("{list}&continue={token}"));
            }
        }
    };
    thread::scope(|scope| (0..IN_FLIGHT).for_each(|_| _ = scope.spawn(fetch_all)));
    start.elapsed().as_secs_f64()
}

/// The port of a proxy that delays each direction by half a round trip, and each new connection by
/// a whole one.
pub fn slow_proxy(server_port: u16) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            thread::spawn(move || {
                thread::sleep(ROUND_TRIP);
                let server = TcpStream::connect(("127.0.0.1", server_port)).unwrap();
                relay(client.try_clone().unwrap(), server.try_clone().unwrap());
                relay(server, client);
            });
        }
    });
    port
}

fn relay(mut from: TcpStream, mut to: TcpStream) {
    let (sender, receiver) = mpsc::channel();
    to.set_nodelay(true).unwrap();
    thread::spawn(move || {
        let mut chunk = vec![0; 1 << 16];
        while let Ok(length @ 1..) = from.read(&mut chunk) {
            sender.send((Instant::now() + ROUND_TRIP / 2, chunk[..length].to_vec())).ok();
        }
    });
    thread::spawn(move || {
        for (due, bytes) in receiver {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            to.write_all(&bytes).ok();
        }
        to.shutdown(Shutdown::Write).ok();
    });
}
