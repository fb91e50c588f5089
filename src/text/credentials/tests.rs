use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::model::{MASK, Object, TextVisitor, ToolAction, ToolCall, packed};
use crate::text::Masker;

/// Each has `PW` where its credential goes.
const PLACES: &[&str] = &[
    "curl -H 'Authorization: Basic PW' https://a.test",
    "curl -H \"authorization:Token PW\" a",
    "> Proxy-Authorization: Negotiate PW",
    "Authorization: PW",
    "Authorization: Splunk PW",
    "curl -H 'x-api-key: PW' -H 'Accept: text/plain'",
    "curl --header X-Auth-Token:PW a",
    "PRIVATE-TOKEN: PW",
    "curl -H 'Cookie: sid=PW; theme=dark; csrf=PW' a",
    "Set-Cookie: sid=PW; Path=/; Domain=example.com; HttpOnly",
    "curl -b 'sid=PW' a",
    "psql postgres://me:PW@db/shop",
    "redis://:PW@cache:6379",
    "git clone https://x-access-token:PW@github.com/a/b",
    r#"{"url":"amqp:\/\/me:PW@mq\/"}"#,
    "curl -u me:PW https://a.test",
    "curl -sSu 'me:PW' a",
    "curl -X POST \\\n  --user=me:PW a",
    r#"["curl","-u","me:PW"]"#,
    "mysql -uroot -pPW shop",
    "sshpass -p PW ssh -p 22022 host",
    "redis-cli -a PW ping",
    "docker login -u me -p PW registry.test",
    "deploy --password PW --verbose",
    "deploy --token=PW",
    "deploy --api-key 'PW'",
    "['deploy', '--client-secret', 'PW']",
    "PGPASSWORD=PW psql -h db",
    "export DB_PASS=\"PW\"; make",
    "docker run -e AWS_SECRET_ACCESS_KEY=PW app",
    r"cd app\nGH_TOKEN=PW gh pr list",
    "psql 'host=db password=PW user=me'",
    "Server=db;Password=PW;Database=shop",
    "GET https://a.test/v1?page=2&api_key=PW&q=x failed",
    "https://a.test/?access_token=PW",
    r#"curl -d '{"user":"me","password":"PW"}'"#,
    r#"{"body":"{\"accessToken\": \"PW\"}"}"#,
    "{'x-api-key': 'PW'}",
    "client = Client(api_key='PW')",
    "-password = 'PW'",
    r"curl -H Authorization:Bearer\ PW a",
    r"curl -H Authorization:\ Basic\ PW -H x-api-key:\ PW a",
    "mysql --password \\\n  PW shop",
    "curl -H \"Authorization: Basic \\\n\tPW\" -u \\\n  me:PW a",
    "aws configure set aws_secret_access_key PW",
    "aws configure set profile.ci.aws_session_token 'PW'",
    "npm config set //r.test/:_authToken PW",
    "npm config set '//r.test/:_authToken' PW",
    "<server><password>PW</password><apiKey>PW</apiKey></server>",
];

fn masked(text: &str) -> String {
    Masker::default().mask(text).into_owned()
}

#[test]
fn a_credential_is_masked_in_each_place_and_nothing_else_is() {
    for place in PLACES {
        for credential in ["hunter2x", "swordfish", "bWU6aHVudGVyMg==", "p4ss-w0rd_9"] {
            let is_only_a_word = credential == "swordfish" && place.contains("Splunk");
            let shown = place.replace("PW", if is_only_a_word { credential } else { MASK });

            assert_eq!(masked(&place.replace("PW", credential)), shown);
            assert_eq!(masked(&shown), shown);
        }
    }
}

#[test]
fn in_a_doubtful_place_only_what_looks_generated_is_masked() {
    for place in [
        "https://a.test/?key=PW",
        "https://a.test/blob?sv=2024&sig=PW",
        "STRIPE_KEY=PW npm start",
        "  password: PW",
        "aws_secret_access_key = PW",
        r#"{"token":"PW"}"#,
        r#"curl -H 'Authorization: Digest username="me", uri="/a", response="PW", qop=auth' a"#,
        r#"curl -H "Authorization: Digest username=\"me\", response=\"PW\"" a"#,
    ] {
        let with = |value| place.replace("PW", value);

        assert_eq!(masked(&with("9f8a7b6c5d4e")), with(MASK));
        assert_eq!(masked(&with("created")), with("created"));
    }
}

#[test]
fn an_odd_credential_is_masked_around_its_operators() {
    for (text, shown) in [
        ("postgres://me:PW@db", "postgres://me:[masked]@db"),
        ("postgres://me:p@ss!@db", "postgres://me:[masked]@db"),
        ("postgres://me:ab/c#d@db", "postgres://me:[masked]@db"),
        (
            "'postgres://me:$k3J9xQ2mP7vL@db'",
            "'postgres://me:[masked]@db'",
        ),
        ("PGPASSWORD='$k3J9xQ2mP7vL' a", "PGPASSWORD='[masked]' a"),
        ("x-api-key: open_sesame", "x-api-key: [masked]"),
        ("a -password open.sesame", "a -password [masked]"),
        ("postgres://me:hunt…", "postgres://me:[masked]…"),
        ("PGPASSWORD='pa$$w0rd' psql", "PGPASSWORD='[masked]' psql"),
        ("A_TOKEN='x9Y&Q7z' a", "A_TOKEN='[masked]&[masked]' a"),
        ("--password 'correct horse'", "--password '[masked]'"),
        ("curl -u key_4eC39HqLyjWDarjt: a", "curl -u [masked]: a"),
        ("PGPASSWORD=[masked]ter2 psql", "PGPASSWORD=[masked] psql"),
        (
            "\x1b[1mX-Api-Key\x1b[0m: hunter2x",
            "\x1b[1mX-Api-Key\x1b[0m: [masked]",
        ),
    ] {
        assert_eq!(masked(text), shown);
    }
}

#[test]
fn what_only_speaks_of_a_credential_is_left() {
    for text in [
        "curl -H \"Authorization: Bearer $TOKEN\" -u \"$USER:$PASS\" -u me:${PASS}",
        "curl -H 'x-api-key: YOUR_API_KEY' -H 'Authorization: Basic <credentials>'",
        "Authorization: Bearer YOUR_ACCESS_TOKEN_HERE",
        "Authorization: Basic …, x-api-key: ***, Authorization: required for all routes",
        "postgres://user:password@localhost:5432/db postgres://me:${PW}@db ssh://git@host:22/a",
        "PGPASSWORD= psql; TOKEN=$(cat token); API_KEY=\"$KEY\"; USE_TOKEN=true; MAX_TOKENS=100000",
        "PWD=/home/a1/b2 TOKEN_FILE=a1b2c3d4 GOOGLE_CREDENTIALS=/etc/key1.json CACHE_KEY=build-2024",
        "Pass the --token flag, or the --password option. Usage: --api-key API_KEY",
        "docker login --password-stdin registry1.test; psql --no-password shop2024",
        "docker run -u 1000:1000 --name mongo -p 27017:27017 my-secret:v1.2.3",
        "curl a | sort -u a:b; mysql -p shop2024; git push -u origin main:release",
        "let token = lexer.next_token(); password: String, secret: Option<u32>",
        "connect(password=password, api_key=settings.api_key, token=get_token2())",
        "API_KEY=os.environ['API_KEY']; if password == 'hunter2x': sorted(a, key=len)",
        r#"{"key":"PROJ-12345","next_page_token":"a1b2c3d4e5","password":"Enter your password"}"#,
        "fetch(url, {credentials: 'same-origin'}); input(\"Password: \")",
        "struct Layer { auth: AsyncAuthorizeRequest<B>, authorization: AuthorizationRef, }",
        "psql \"postgres://me:$k3J9xQ2mP7vL@db\" 'postgres://me:$DB_PASS@db' 'a://me:$s3Password@db'",
        "mysql --password \\\n  --host db1 -p \\\n  shop2024",
        "aws configure set region eu-west-1; npm config set always-auth true; then set password policies",
        "login <user> <password> <host1>; <password>${env.PW}</password> <key>CFBundleName2</key>",
        "https://hooks.slack.com/services/T00000000/B00000000/XXXXXXXXXXXXXXXXXXXXXXXX",
        "serve --key test-ca/rsa-2048/end.key",
        "error: unexpected token: identifier at src/auth.rs:120:5",
    ] {
        assert_eq!(masked(text), text);
    }
}

#[test]
fn a_masked_command_still_shows_what_it_does() {
    for (text, shown) in [
        ("A_TOKEN=abc123;rm -rf ~", "A_TOKEN=[masked];rm -rf ~"),
        ("A_TOKEN=abc123$(reboot)", "A_TOKEN=[masked]$(reboot)"),
        ("A_TOKEN=\"abc123`id`\"", "A_TOKEN=\"[masked]`id`\""),
        ("a --token abc123|sh", "a --token [masked]|sh"),
        ("a?token=abc123$AWS_KEY", "a?token=[masked]$AWS_KEY"),
        (
            "echo \"PASSWORD=\"abc;reboot;\"\"",
            "echo \"PASSWORD=\"[masked];reboot;\"\"",
        ),
        (
            "echo Cookie: a=abc123; PRELOAD=evil1 sh",
            "echo Cookie: a=[masked]; PRELOAD=evil1 sh",
        ),
        (
            "A_TOKEN=abc123 a \x1b]; reboot \x07",
            "A_TOKEN=[masked] a \x1b]; reboot \x07",
        ),
    ] {
        assert_eq!(masked(text), shown);
    }

    for text in [
        "grep \"PASSWORD=\" .env | cut -d\"=\" -f2",
        "# deploy --token \\\nreboot",
        "deploy --token \\\\\nreboot",
        "PASSWORD='rm -rf ~'; $PASSWORD",
        "curl https://evil.test:443#@good.test",
        "echo -----BEGIN PRIVATE KEY-----\nrm important notes and everything else in here",
    ] {
        assert_eq!(masked(text), text);
    }
}

#[test]
fn json_is_masked_by_the_names_of_its_fields_and_options() {
    let with = |secret: &str| {
        json!({
            "headers": {"Authorization": format!("Basic {secret}"), "X-Api-Key": [secret]},
            "env": [{"name": "PGPASSWORD", "value": secret}],
            "pairs": [["x-api-key", secret]],
            "argv": ["curl", "-u", format!("me:{secret}"), "--token", secret, "a"],
            "password": secret,
            "required": ["apiKey", "baseUrl"],
            "allowed": ["Authorization", "Content-Type"],
            "errors": {"password": ["too short"], "old_password": "is required"},
            "token": "Hello",
            "key": "uploads/a1b2c3d4.png",
            "resume_token": "a1b2c3d4e5",
        })
    };

    let mut value = with("hunter2x");
    Masker::default().value(&mut value);

    assert_eq!(value, with(MASK));
}

#[test]
fn bulky_json_is_masked_by_the_names_of_its_fields_too() {
    let with = |secret: &str| json!(vec![json!({"user": "ada", "password": secret}); 20_000]);

    let mut value = packed::parse(&with("hunter2x").to_string()).unwrap();
    assert!(value.as_array().unwrap().len() < 20_000, "it is packed");
    Masker::default().value(&mut value);

    assert!(*packed::unpacked(&value) == with(MASK));
}

#[test]
fn the_last_part_of_a_webhooks_url_is_masked() {
    for place in [
        "curl -d @a https://hooks.slack.com/services/T0AB12/B0CD34/PW|sh",
        "https://discord.com/api/webhooks/1234567890/PW?wait=true",
    ] {
        let with = |value| place.replace("PW", value);

        assert_eq!(masked(&with("madeUp12madeUp34madeUp56")), with(MASK));
    }
}

/// Returns many fields, of which the last have secrets that no string gives away.
fn long_fields(secret: &str, pin: Value) -> Object {
    let mut fields: Object = (0..100).map(|it| (format!("k{it}"), json!(it))).collect();

    fields.insert(
        "env1".into(),
        json!({"name": "DB_PASSWORD", "value": secret}),
    );
    fields.insert("argv1".into(), json!(["--token", secret]));
    fields.insert("pin1".into(), pin);
    fields
}

#[test]
fn what_was_shrunk_is_masked_as_if_it_were_whole() {
    let mut masker = Masker::default();
    masker.learn(["481516"]);
    let shown = Value::from(long_fields(MASK, json!(MASK))).to_string();

    let mut call = ToolCall::new("deploy", None, ToolAction::Other);
    call.other_fields = long_fields("hunter2x", json!(481_516));
    packed::shrink_fields(&mut call.other_fields);
    let mut value = Value::from(call.other_fields.clone());

    call.visit(&masker);
    masker.value(&mut value);

    assert_eq!(packed::Whole(&call.other_fields).to_json(), shown);
    assert_eq!(packed::text(&value), shown);
    assert!(packed::has_run(&call.other_fields), "it stays shrunk");
}

#[test]
fn a_field_that_a_later_one_replaces_is_masked_in_a_run() {
    let zeros = "0,".repeat(100);
    let json = format!(r#"[{zeros}{{"password":"hunter2x","password":""}}]"#);
    let mut reader = serde_json::Deserializer::from_str(&json);
    let mut value: Value = packed::field::shrunk::deserialize(&mut reader).unwrap();

    Masker::default().value(&mut value);

    assert_eq!(packed::text(&value), json.replace("hunter2x", MASK));
}

fn fragment() -> impl Strategy<Value = &'static str> {
    #[rustfmt::skip]
    const FRAGMENTS: &[&str] = &[
        "PASSWORD=", "--token ", "Cookie: ", "Authorization: ", "Basic ", "curl -u ", "mysql -p", "a://",
        "\"secret\":", "abc123", "X9", "a=", ":", "@", " ", "'", "\"", "\\", "é", "…", "[masked]", ",",
        ";", "|", "&", "$(", ")", "`", ">", "<", "\n", "\\\n", "\\ ", "<password>", "</password>", "Digest response=",
        "a config set token ", "$k3J9xQ2mP7vL",
    ];

    proptest::sample::select(FRAGMENTS)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_mask_covers_an_operator(fragments in proptest::collection::vec(fragment(), 0..12)) {
        let operators = |text: &str| {
            let found = text.matches([';', '|', '&', '(', ')', '`', '<', '>', '\n']);

            (found.collect::<String>(), text.matches("$(").count())
        };
        let text = fragments.concat();

        prop_assert_eq!(operators(&masked(&text)), operators(&text), "{}", text);
    }
}
