//! Credentials inside a longer text.

mod assignments;
mod logins;

use std::borrow::Cow;
use std::ops::Range;

use crate::tree::random;

const BLANK: &str = "***";

/// Blanks each credential in a message, and leaves the rest of it as it is.
pub fn redact(text: &str) -> Cow<'_, str> {
    let mut credentials: Vec<Range<usize>> = credentials(text).collect();
    if credentials.is_empty() {
        return Cow::Borrowed(text);
    }
    credentials.sort_by_key(|credential| credential.start);
    let (mut redacted, mut copied) = (String::new(), 0);
    for credential in credentials {
        if credential.start >= copied {
            redacted.extend([&text[copied..credential.start], BLANK]);
        }
        copied = copied.max(credential.end);
    }
    Cow::Owned(redacted + &text[copied..])
}

/// Whether text that may be a sentence holds a credential. In doubt it does not.
pub fn is_in_prose(text: &str) -> bool {
    credentials(text).next().is_some()
}

/// Whether a free-form value holds a credential. In doubt it does.
pub fn is_in_value(text: &str) -> bool {
    is_in_prose(text)
        || assignments::may_set_credential(text)
        || assignments::may_tell_credential(text)
}

fn credentials(text: &str) -> impl Iterator<Item = Range<usize>> {
    let found = (logins::passwords(text).chain(logins::bearer_tokens(text)))
        .chain(assignments::credentials(text))
        .chain(random::tokens(text));
    found.filter(|credential| !credential.is_empty() && *credential != BLANK).map(|credential| {
        let start = random::offset(text, credential);
        start..start + credential.len()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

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
            assert!(!is_in_prose(&blanked), "{blanked}");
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
            r#"failed to retrieve kubeconfig secret for Cluster a/b: Secret "b-kubeconfig" not found"#,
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
            r#"kubectl patch md/prod-auth --type merge -p '{"spec":{"taints":[{"key":"a","effect":"NoSchedule"}]}}'"#,
            "kubectl auth can-i list machines.cluster.x-k8s.io --token=$TOKEN",
            "kubectl annotate machine/a hook.example/token-cleanup- -n auth",
            "prod-auth: outdated",
            "extraArgs[token-auth-file]: /etc/tokens.csv, secretName=prod-ca",
            "ALL=(ALL) NOPASSWD: ALL",
        ];
        rows.iter()
            .for_each(|text| assert!(matches!(redact(text), Cow::Borrowed(_)), "{}", redact(text)));
    }
}
