//! Finds credentials by their own pattern, inside a text that may be a sentence.

mod assignments;
mod logins;
mod spans;

use std::ops::Range;

use crate::tree::tokens;
use spans::{BLANK, offset};

pub use spans::blanked;

pub fn holds_credential(text: &str) -> bool {
    !credentials(text).is_empty()
}

/// Where the credentials stand in `text`. A word that may be plain prose does not count.
pub fn credentials(text: &str) -> Vec<Range<usize>> {
    let mut found = logins::passwords(text);
    found.extend(logins::authorization_tokens(text));
    found.extend(assignments::credentials(text));
    found.extend(tokens::find(text));

    let mut ranges = Vec::new();
    for credential in found {
        if !credential.is_empty() && credential != BLANK {
            let start = offset(text, credential);
            ranges.push(start..start + credential.len());
        }
    }
    ranges
}

#[cfg(test)]
mod tests {
    use std::borrow::Cow;

    use super::*;

    fn redact(text: &str) -> Cow<'_, str> {
        blanked(text, credentials(text))
    }

    #[test]
    fn only_the_credential_is_blanked() {
        let rows = [
            (r#"Get "https://bot:§@git.example/a": EOF"#, "p/a@ss"),
            ("clone https://§@git.example/a failed", "maple"),
            ("redis://:§@db.example, then", "maple"),
            ("dial root:§@tcp(db.example:3306)/k3s", "maple"),
            ("proxy=http://a:§@one.example,http://b:§@two.example", "maple"),
            ("GET https://blob.example/a?sv=2024&sig=§&sp=r: 403", "a%2Fb"),
            ("https://s3.example/a?X-Amz-Credential=§&X-Amz-Signature=§", "maple"),
            ("sent Authorization: Bearer § twice", "maple"),
            ("sent Authorization: Basic §", "Ym90Om1hcGxl"),
            ("host=db.example password=§ sslmode=require", "maple"),
            ("Server=db.example;Pwd=§;Port=1", "maple"),
            ("password = '§' is set", "two words"),
            (r#"body {"user": "bot", "token": "§"}"#, r#"a\"b"#),
            (r#"body "{\"apiKey\":\"§\"}""#, "maple"),
            (r#"{"pin":§,"a":1}"#, "4711"),
            ("adminPassword: §", "plum-kettle"),
            ("bad values {user: bot, password: §}", "maple"),
            ("größe: login with password: §", "maple71"),
            ("ran kubeadm join --token § --v 5", "maple71"),
            ("the token § has expired", "abcdef.0123456789abcdef"),
        ];
        for (text, credential) in rows {
            let blanked = text.replace('§', BLANK);
            assert_eq!(redact(&text.replace('§', credential)), blanked);
            assert!(!holds_credential(&blanked), "{blanked}");
        }
    }

    #[test]
    fn prose_stays_as_it_is() {
        let rows = [
            "",
            "Secret foo not found",
            "failed to get token: timeout",
            "failed to get token: x509: certificate has expired",
            "failed to refresh token: 401 Unauthorized",
            r#"failed to get secret: secrets "prod-1-ca" not found"#,
            "failed to retrieve kubeconfig secret for Cluster a/b: Secret \"b-kubeconfig\" not \
             found",
            "failed to read secret: prod-1-ca",
            "invalid bearer token, Bearer token has expired",
            r#"User "oidc:ann@corp.example" cannot list resource "secrets""#,
            r#"User "system:serviceaccount:a:b" cannot get https://api.example:6443/a@b"#,
            "pull registry.example:5000/app:v1@sha256:9f86d081884c7d659a2feaa0c55ad015",
            "clone ssh://git@git.example/a and git@git.example:a/b",
            "* BootstrapToken: Waiting for the control plane",
            "DataSecretAvailable=False (WaitingForToken), TokenValid=Unknown",
            "rpc error: code = Unavailable desc = token expired",
            "Values are masked; --show-secrets prints them. The --token flag is not set.",
            concat!(
                "kubectl patch md/prod-auth --type merge -p ",
                r#"'{"spec":{"taints":[{"key":"a","effect":"NoSchedule"}]}}'"#,
            ),
            "kubectl auth can-i list machines.cluster.x-k8s.io --token=$TOKEN",
            "kubectl annotate machine/a hook.example/token-cleanup- -n auth",
            "prod-auth: outdated",
            "extraArgs[token-auth-file]: /etc/tokens.csv, secretName=prod-ca",
            "ALL=(ALL) NOPASSWD: ALL",
        ];
        for text in rows {
            assert!(matches!(redact(text), Cow::Borrowed(_)), "{}", redact(text));
        }
    }
}
