use proptest::prelude::*;

use super::*;

/// The samples are put together here, so that this file holds nothing that a scanner would take for a secret.
fn noise(length: usize) -> String {
    "q7Zk2Vm9Rb4Tn".chars().cycle().take(length).collect()
}

fn key(between_lines: &str) -> String {
    let label = |side| format!("-----{side} RSA PRIVATE {}-----", "KEY");
    [label("BEGIN"), noise(64), noise(64), noise(9), label("END")].join(between_lines)
}

#[test]
fn secrets_are_found_by_their_file_or_their_form() {
    let secret = noise(13);
    for (path, text) in [
        (".env", "REGION=north\n".into()),
        ("api/.ENV.local", "\u{feff}export A = 'b c'\r\n".into()),
        (".env.production", "PORT=80\nDB_PASSWORD=plum\n".into()),
        ("prod.env", "URL=postgres://app:plum@db/app".into()),
        (".env.example", format!("API_KEY={secret}")),
        (".npmrc", format!("//host/:_authToken={secret}")),
        (
            "secrets.json",
            r#"{"user": "a", "password": "plum"}"#.into(),
        ),
        ("deploy/id_ed25519", "anything".into()),
        ("store.p12", "\0\u{1}".into()),
        ("notes.txt", key("\r\n")),
        ("account.json", format!(r#"{{"k": "{}"}}"#, key("\\n"))),
        ("a.py", format!("KEY = (\"{}\")", key("\\n\"\n    \""))),
        ("a.js", format!("const t = 'ghp_{}'", noise(36))),
        (
            "a.go",
            format!("id := \"AKIA{}\"", noise(16).to_uppercase()),
        ),
        ("a.rb", format!("secret_access_key: '{}'", noise(40))),
        (
            "README.md",
            format!("mysql://app:{secret}@db.shop.internal"),
        ),
    ] {
        assert!(!find(path, &text, false).is_empty(), "{path}: {text}");
    }
}

#[test]
fn honest_files_are_quiet() {
    for (path, text) in [
        (
            ".env.example",
            "DB_PASSWORD=\nAPI_KEY=your-key-here\nPORT=3000\nTOKEN=abc123".into(),
        ),
        (
            ".env.sample",
            "URL=postgres://user:hunter2@localhost/db".into(),
        ),
        (
            ".env",
            "# Fill these in.\nTOKEN=\nKEY=\"\"\nB=${OTHER}\n".into(),
        ),
        (
            ".env.test",
            "PORT=1\nDB_PASSWORD=postgres\nTOKEN_TTL=60\nSECRET=test-secret".into(),
        ),
        (
            ".npmrc",
            "//host/:_authToken=${NPM_TOKEN}\nsave-exact=true".into(),
        ),
        ("src/env.py", "PASSWORD = os.environ['PASSWORD']".into()),
        ("src/secrets.rs", "let token = next_token();".into()),
        ("test_login.py", "login(password='correct-horse-42')".into()),
        ("id_rsa.pub", format!("ssh-rsa {}", noise(200))),
        ("Cargo.lock", format!("checksum = \"{}\"", noise(64))),
        (
            "pem.py",
            format!("if line == '{}':", key("\n").lines().next().unwrap()),
        ),
        (
            "README.md",
            format!("export GITHUB_TOKEN=ghp_{}", "x".repeat(36)),
        ),
        (
            "README.md",
            format!("AKIA{}EXAMPLE", noise(9).to_uppercase()),
        ),
        (
            "compose.yml",
            format!("url: postgres://app:{}@db:5432", noise(13)),
        ),
    ] {
        assert_eq!(find(path, &text, false), [], "{path}: {text}");
    }
    assert_eq!(find(".env", "PORT=3000", true), []);
    assert_eq!(find(".env", "PORT=3000\nAPI_TOKEN=plum", true).len(), 1);
}

#[test]
fn redacting_hides_the_value_and_keeps_its_name() {
    let secret = noise(13);
    for (text, redacted) in [
        (
            "+DB_PASSWORD=plum\n+PORT=1".into(),
            "+DB_PASSWORD=[redacted]\n+PORT=1",
        ),
        (
            format!("I set the password to `{secret}`."),
            "I set the password to `[redacted]`.",
        ),
        (format!("auth token={secret} é"), "auth token=[redacted] é"),
        (
            format!("Authorization: Bearer {secret}"),
            "Authorization: Bearer [redacted]",
        ),
        (
            format!("{{\"apiKey\": \"{secret}\"}}"),
            "{\"apiKey\": \"[redacted]\"}",
        ),
        (format!("got npm_{}!", noise(36)), "got [redacted]!"),
        (
            "diff --git a/.env b/.env\n@@ -1 +1 @@\n-A=b\ndiff --git a/c b/c\n@@ -1 +1 @@\n+A=b"
                .into(),
            "diff --git a/.env b/.env\n@@ -1 +1 @@\n-A=[redacted]\ndiff --git a/c b/c\n@@ -1 +1 @@\n+A=b",
        ),
        ("redis://:plum@cache".into(), "redis://:[redacted]@cache"),
    ] {
        assert_eq!(redact(&text), redacted);
        assert_eq!(redact(redacted), redacted);
    }
    for text in [
        key("\n+"),
        key("\\n"),
        key("\n")[40..].into(),
        key("\n")[..130].into(),
    ] {
        assert!(!redact(&text).contains(&noise(9)), "{}", redact(&text));
    }
    let known = values_in("PORT=808080\nDB_PASS='ripe plum'\nTOKEN=secret");
    assert_eq!(
        redact_with("ripe plum, secret, 808080", &known),
        "[redacted], secret, 808080"
    );
}

#[test]
fn redacting_leaves_code_readable() {
    let labels = key("\n")
        .replace(&noise(64), "# x")
        .replace(&noise(9), "exit(0)");
    for text in [
        "password = form.password\nlet key = sha256sum(data);\ntoken = self.oauth2_token",
        "test_token passed in 12.5s; see key src/base64.rs",
        "API_KEY=$API_KEY USE_AUTH=true make",
        &labels,
    ] {
        assert_eq!(redact(text), text);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_token_is_hidden_whatever_surrounds_it(before in "\\PC{0,40}", after in "\\PC{0,40}") {
        let text = format!("{before} ghp_{} {after}", noise(36));
        prop_assert!(!redact(&text).contains(&noise(36)));
        prop_assert!(!find(".env", &text, false).is_empty());
    }
}
