//! The forms that secrets take in text.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// What its issuer puts at the start of a token, and what follows.
const TOKENS: &[(&str, &str)] = &[
    ("an AWS key", r"(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    (
        "a GitHub token",
        r"gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{60,}",
    ),
    ("a GitLab token", r"gl(?:pat|rt|dt|ptt)-[\w-]{20,}"),
    ("an Anthropic key", r"sk-ant-[a-z]+\d\d-[\w-]{32,}"),
    (
        "an OpenAI key",
        r"sk-(?:proj|svcacct|admin)-[\w-]{40,}|sk-[A-Za-z0-9]{48}\b",
    ),
    ("an OpenRouter key", r"sk-or-v1-[0-9a-f]{64}"),
    ("a Google key", r"AIza[\w-]{35}|GOCSPX-[\w-]{28}"),
    (
        "a Slack token",
        r"xox[abeprs]-\d+-[A-Za-z0-9-]{16,}|xapp-\d-[A-Za-z0-9-]{30,}",
    ),
    (
        "a Slack webhook",
        r"hooks\.slack\.com/services/T\w+/B\w+/\w{24}",
    ),
    ("a Stripe key", r"[sr]k_live_[A-Za-z0-9]{20,}"),
    ("an npm token", r"npm_[A-Za-z0-9]{36}\b"),
    ("a PyPI token", r"pypi-AgE[\w-]{50,}"),
    ("a Hugging Face token", r"hf_[A-Za-z0-9]{34}\b"),
    ("a SendGrid key", r"SG\.[\w-]{22}\.[\w-]{43}"),
    ("a DigitalOcean token", r"do[opr]_v1_[0-9a-f]{64}"),
    ("a Shopify token", r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}"),
    ("a Docker token", r"dckr_pat_[\w-]{27,}"),
    ("a Vault token", r"hvs\.[\w-]{90,}"),
    ("an age key", r"AGE-SECRET-KEY-1[0-9A-Z]{58}"),
];

const KEY_LABEL: &str = r"[A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----";
/// What lies between two lines of a key: in its own file, in a diff, or in the strings of a program.
const KEY_GAP: &str = r#"(?:[\s"'+,>#-]|\\[nr])"#;

/// The patterns are ASCII, which keeps them small and fast on text in any script.
fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?-u){source}")).expect("it is valid")
}

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let groups: Vec<_> = TOKENS.iter().map(|(_, form)| format!("({form})")).collect();
    pattern(&format!(r"\b(?:{})", groups.join("|")))
});
static LABELLED_CLOUD_KEY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?i:secret_?access_?key|AccountKey)["']? *[=:] *["']?([A-Za-z0-9/+]{40,}=*)"#)
});
/// Only Base64 counts as the body, so that no code can hide from the verifier between two such labels.
static PRIVATE_KEY: LazyLock<Regex> = LazyLock::new(|| {
    let headers = format!(r"(?:{KEY_GAP}+(?:Proc-Type|DEK-Info|Version|Comment): [\w ,.:/()-]+)*");
    let body = format!(
        r"[A-Za-z0-9+/]{{32,}}=*(?:{KEY_GAP}+[A-Za-z0-9+/]{{32,}}=*)*(?:{KEY_GAP}+[A-Za-z0-9+/=]+{KEY_GAP}+END )?"
    );
    pattern(&format!(
        "-----BEGIN {KEY_LABEL}{headers}{KEY_GAP}*({body})"
    ))
});
static KEY_FILE: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"\A\s*-----BEGIN {KEY_LABEL}\r?\n[A-Za-z0-9+/]")));
static END_OF_KEY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"((?:[A-Za-z0-9+/=]{{32,}}{KEY_GAP}+)*[A-Za-z0-9+/=]+){KEY_GAP}+-----END {KEY_LABEL}"
    ))
});
static ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"://[\w.%+-]*:([\w.%+~!*=^$-]+)@([\w.-]+)"));
/// A line of a file of settings, in the shell's way or as in JSON, YAML, TOML and INI. A comment has no groups.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let value = r#"(?u:"([^"\r\n]*)"|'([^'\r\n]*)'|([^ \t\r\n#]+))"#;
    pattern(&format!(
        r#"(?m)^[ \t]*#(?u:.*)|(?:^(?u:\x{{feff}})?|[{{,])[ \t]*(?:export +|//[\w./:@-]+:)?["']?([\w.-]+)["']?[ \t]*[=:][ \t]*{value}"#
    ))
});
/// A value that follows the name of a secret, anywhere in a text.
static LABELLED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"([\w.-]*(?i:pass|pwd|secret|token|key|credential|auth|bearer)\w*)["'`]?(=|[ \t]*[=:][ \t]*| is | to | )["'`]?([\w+/~!@#%^*$.-]*[\w+/~!@#%^*$-]=*)"#,
    )
});
static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)(?:password|passwd|passphrase|secret|token|credentials?|(?:api|access|secret|private)key|(?:^|[_.-])(?:pass|pwd|key|key_base|auth|bearer))(?:_?\d+)?$",
    )
});
static PUBLIC_NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)public|publishable"));
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^$|^[<\[{(%]|^\$[{(]|^\$[a-z_]+$|^\.\.\.|\.\.\.$|^\*+$|^x+$|xxxxx|00000000|example$|examplekey|placeholder|redacted|change[_-]?(?:me|this)|replace[_-]?(?:me|this|with)|(?:^|[_-])your[_ -]|[_-]here$|^(?:todo|tbd)$",
    )
});

pub struct Assignment<'a> {
    /// From the name to the end of the value.
    pub whole: &'a str,
    pub name: &'a str,
    pub value: Range<usize>,
}

/// What is a secret in whatever file it stands, and where it is.
pub fn well_known(text: &str) -> Vec<(&'static str, Range<usize>)> {
    let mut found = Vec::new();
    for groups in TOKEN.captures_iter(text) {
        let mut kinds = TOKENS.iter().zip(groups.iter().skip(1));
        found.extend(kinds.find_map(|((what, _), token)| Some((*what, token?.range()))));
    }
    let cloud_keys = first_groups(&LABELLED_CLOUD_KEY, text);
    found.extend(cloud_keys.map(|place| ("a cloud key", place)));
    for groups in ADDRESS.captures_iter(text) {
        let (password, host) = (&groups[1], &groups[2]);
        let is_real_host = host.contains('.')
            && !host.starts_with("127.")
            && !host
                .split('.')
                .any(|part| ["example", "test", "invalid", "localhost"].contains(&part));
        if is_real_host && looks_made_by_a_machine(password) {
            found.extend(
                groups
                    .get(1)
                    .map(|password| ("an address with its password", password.range())),
            );
        }
    }
    found.retain(|(_, place)| !is_placeholder(&text[place.clone()]));
    found.extend(first_groups(&PRIVATE_KEY, text).map(|place| ("a private key", place)));
    found
}

fn first_groups(pattern: &'static Regex, text: &str) -> impl Iterator<Item = Range<usize>> {
    let groups = pattern.captures_iter(text);
    groups.filter_map(|groups| Some(groups.get(1)?.range()))
}

pub fn is_key_file(text: &str) -> bool {
    KEY_FILE.is_match(text)
}

/// Output is cut from its start, which may take the first line of a key with it.
pub fn ends_of_keys(text: &str) -> impl Iterator<Item = Range<usize>> {
    first_groups(&END_OF_KEY, text)
}

pub fn passwords_in_addresses(text: &str) -> impl Iterator<Item = Range<usize>> {
    first_groups(&ADDRESS, text).filter(|place| {
        let password = &text[place.clone()];
        !is_placeholder(password) && !is_common_word(password)
    })
}

pub fn has_password(address: &str) -> bool {
    passwords_in_addresses(address).next().is_some()
}

pub fn assignments(text: &str) -> impl Iterator<Item = Assignment<'_>> {
    ASSIGNMENT.captures_iter(text).filter_map(|groups| {
        let (name, value) = (groups.get(1)?, groups.iter().skip(2).flatten().next()?);
        Some(Assignment {
            whole: &text[name.start()..value.end()],
            name: name.as_str(),
            value: value.range(),
        })
    })
}

/// `DB_PASSWORD=word` is a secret, but `password = form.password` is code, which the verifier must be able to read.
pub fn labelled_values(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut from) = (Vec::new(), 0);
    while let Some(groups) = LABELLED.captures_at(text, from)
        && let Some(place) = groups.get(3)
    {
        let (name, value) = (&groups[1], place.as_str());
        let is_variable = &groups[2] == "=" && !name.contains(char::is_lowercase);
        let is_code = text[place.end()..].starts_with(['(', '[']) || is_path_in_code(value);
        let is_secret = names_a_secret(name)
            && !is_placeholder(value)
            && !is_common_word(value)
            && (is_variable || !is_code && looks_like_a_password(value));
        if is_secret {
            found.push(place.range());
        }
        // What is no secret may be the name of one, as in `auth token=…`.
        from = if is_secret {
            place.end()
        } else {
            place.start()
        };
    }
    found
}

/// Such as `self.sha256_key` or `src/oauth2.rs`.
fn is_path_in_code(value: &str) -> bool {
    let is_name =
        |part: &str| part.len() < 24 && !part.contains(|c: char| !c.is_alphanumeric() && c != '_');
    value.contains(['.', '_']) && value.split(['.', '/']).all(is_name)
}

pub fn names_a_secret(name: &str) -> bool {
    SECRET_NAME.is_match(name) && !PUBLIC_NAME.is_match(name)
}

/// Whether it only shows where a value goes, or takes one from elsewhere.
pub fn is_placeholder(value: &str) -> bool {
    PLACEHOLDER.is_match(value)
}

/// What people use for the database on their own machine, and the values of switches.
pub fn is_common_word(value: &str) -> bool {
    const WORDS: &[&str] = &[
        "password",
        "pass",
        "secret",
        "token",
        "key",
        "test",
        "testing",
        "dev",
        "development",
        "local",
        "dummy",
        "fake",
        "postgres",
        "mysql",
        "root",
        "admin",
        "user",
        "guest",
        "true",
        "false",
        "none",
        "null",
        "yes",
        "no",
        "0",
        "1",
    ];
    let value = value.to_lowercase();
    value.split(['-', '_']).all(|word| WORDS.contains(&word))
}

fn looks_like_a_password(value: &str) -> bool {
    value.len() >= 8
        && value.contains(|c: char| c.is_ascii_digit())
        && value.contains(char::is_alphabetic)
}

/// People put their digits at the end of a word. In a generated value they are all over.
pub fn looks_made_by_a_machine(value: &str) -> bool {
    let pairs = value.as_bytes().windows(2);
    let changes = pairs.filter(|pair| pair[0].is_ascii_digit() && pair[1].is_ascii_alphabetic());
    value.len() >= 12 && changes.count() >= 3
}
