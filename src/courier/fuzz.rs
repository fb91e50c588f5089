//! The fuzz targets for what goes to a service, and what comes back.

use super::chat::{DISCORD, FEISHU, SLACK};
use super::ntfy::NTFY;
use super::reply::{ContentType, Service, tells_of_error, wait_asked_in};
use super::tap_stream::taps_in;
use crate::config::NtfyTopic;
use crate::engine::{LetterWording, Urgency};
use crate::model::ButtonSecret;
use crate::testing::fuzz::{QUICK_ROUNDS, for_each_round};
use crate::transport::Framer;

const TOPIC: &str = "{\"id\":\"a1\",\"time\":1,\"event\":\"open\"}\n\
                     {\"id\":\"b2\",\"event\":\"message\",\"message\":\"0123abcd\"}\n\
                     {\"id\":\"c3\",\"event\":\"message\",\"message\":\"é\",\"tags\":[\"x\"]}\n";

const HOSTILE: &str = "<!channel> & <at user_id=\"all\">界</at>\n# [a](b) 😀\u{202e}\x1b[2J\\";

fn secrets_in(bytes: &[u8], read_size: usize) -> Vec<ButtonSecret> {
    let mut framer = Framer::new(100);
    let reads = bytes.chunks(read_size);

    reads
        .flat_map(|it| taps_in(it, &mut framer).secrets)
        .collect()
}

#[test]
fn any_topic_gives_the_same_taps_however_it_is_cut() {
    for_each_round(QUICK_ROUNDS, |mutator| {
        let bytes = mutator.damage_text(TOPIC);
        let read_size = 1 + mutator.below(40);

        assert_eq!(
            secrets_in(&bytes, read_size),
            secrets_in(&bytes, usize::MAX)
        );
    });
}

#[test]
fn any_text_fits_its_service_and_mentions_nobody() {
    for_each_round(QUICK_ROUNDS / 10, |mutator| {
        let wording = LetterWording {
            title: String::new(),
            text: mutator
                .damage_one_of(&[HOSTILE])
                .repeat(1 << mutator.below(10)),
            cut_mark: "…".to_owned(),
            footer: "\nthe end".to_owned(),
            urgency: Urgency::Ordinary,
        };

        for (rules, forbidden) in [
            (SLACK, "<"),
            (DISCORD, "\n#"),
            (FEISHU, "<at"),
            (NTFY, "\x1b"),
        ] {
            let text = rules.fit(&wording).into_text();

            assert!(rules.unit.count(&text) <= rules.room, "{text}");
            assert!(text.ends_with("\nthe end"), "{text}");
            assert!(!text.contains(forbidden), "{text}");
        }
    });
}

#[test]
fn any_reply_is_judged_and_slack_is_the_strictest() {
    let replies = [r#"{"code":0,"ok":true,"retry_after":1.5}"#, "ok"];

    for_each_round(QUICK_ROUNDS, |mutator| {
        let body = mutator.damage_one_of(&replies);
        let _ = wait_asked_in(&body);

        if tells_of_error(Service::Feishu, ContentType::Other, &body) {
            assert!(
                tells_of_error(Service::Slack, ContentType::Other, &body),
                "{body}"
            );
        }
    });
}

#[test]
fn any_url_of_a_topic_is_refused_or_names_the_same_topic_again() {
    for_each_round(QUICK_ROUNDS, |mutator| {
        let url = mutator.damage_one_of(&["https://me:pw@example.com:8443/ntfy/ask?auth=a"]);

        if let Ok(topic) = NtfyTopic::parse(&url) {
            let again = NtfyTopic::parse(topic.url("").as_str()).unwrap();

            assert_eq!(again.name(), topic.name(), "{url}");
        }
    });
}
