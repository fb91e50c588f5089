//! The bodies that the webhooks of Slack, Discord and Feishu take. In each, a text stays only text.

use serde_json::{Value, json};

use super::fit::{InText, LengthUnit, TextRules};
use crate::engine::LetterWording;

/// Slack splits a longer text into several messages.
pub const SLACK: TextRules = TextRules {
    room: 4_000,
    unit: LengthUnit::Utf16Units,
    escape: escape_for_slack,
};

/// Discord refuses a longer text.
pub const DISCORD: TextRules = TextRules {
    room: 2_000,
    unit: LengthUnit::Utf16Units,
    escape: escape_for_discord,
};

/// Feishu refuses a request of over 20 KB. This leaves room for the rest of it.
pub const FEISHU: TextRules = TextRules {
    room: 19_900,
    unit: LengthUnit::JsonBytes,
    escape: escape_for_feishu,
};

/// The flag by which Discord fetches no preview of a link.
const SUPPRESS_EMBEDS: u32 = 1 << 2;

pub fn slack_body(wording: &LetterWording) -> Value {
    json!({
        "text": SLACK.fit(wording).into_text(),
        "mrkdwn": false,
        "unfurl_links": false,
        "unfurl_media": false,
    })
}

pub fn discord_body(wording: &LetterWording) -> Value {
    json!({
        "content": DISCORD.fit(wording).into_text(),
        "allowed_mentions": {"parse": []},
        "flags": SUPPRESS_EMBEDS,
    })
}

pub fn feishu_body(wording: &LetterWording) -> Value {
    json!({
        "msg_type": "text",
        "content": {"text": FEISHU.fit(wording).into_text()},
    })
}

/// Every mention and every labelled link is between angle brackets.
fn escape_for_slack(place: InText<'_>) -> Option<String> {
    let entity = match place.character {
        '&' => "&amp;",
        '<' => "&lt;",
        '>' => "&gt;",
        _ => return None,
    };

    Some(entity.to_owned())
}

/// Its Markdown cannot be switched off.
fn escape_for_discord(place: InText<'_>) -> Option<String> {
    let has_meaning = match place.character {
        '\\' | '*' | '_' | '~' | '`' | '|' | '[' | ']' | '<' => true,
        '#' | '>' | '-' => {
            let before = place.before.trim_end_matches([' ', '\t']);

            before.is_empty() || before.ends_with('\n')
        }
        _ => false,
    };

    if has_meaning {
        Some(format!("\\{}", place.character))
    } else {
        None
    }
}

/// A text has no escapes. So what would open a tag, such as the mention `<at>`, or the address of a
/// labelled link, is written in its full-width form.
fn escape_for_feishu(place: InText<'_>) -> Option<String> {
    let opens_a_tag = |after: &str| {
        let name = after.strip_prefix('/').unwrap_or(after);

        name.starts_with(|it: char| it.is_ascii_alphabetic())
    };

    match place.character {
        '<' if opens_a_tag(place.after) => Some("＜".to_owned()),
        '(' if place.before.ends_with(']') => Some("（".to_owned()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Urgency;

    fn wording(text: &str) -> LetterWording {
        LetterWording {
            title: String::new(),
            text: text.to_owned(),
            cut_mark: "…".to_owned(),
            footer: String::new(),
            urgency: Urgency::Ordinary,
        }
    }

    #[test]
    fn slack_is_sent_no_mention_and_no_labelled_link() {
        let body = slack_body(&wording("<!channel> <http://e.test|bank> a&b \x07"));

        assert_eq!(
            body["text"],
            "&lt;!channel&gt; &lt;http://e.test|bank&gt; a&amp;b &lt;U+0007&gt;"
        );
    }

    #[test]
    fn discord_is_sent_no_markup_and_may_mention_nobody() {
        let body = discord_body(&wording("# a-b @everyone <@1>\n - [x](y) ||z|| `*`"));

        assert_eq!(
            body["content"],
            "\\# a-b @everyone \\<@1>\n \\- \\[x\\](y) \\|\\|z\\|\\| \\`\\*\\`"
        );
        assert_eq!(body["allowed_mentions"], json!({"parse": []}));
    }

    #[test]
    fn feishu_is_sent_no_tag_and_no_labelled_link() {
        let body = feishu_body(&wording(r#"<at user_id="all">a</at> 1 < 2 [x](y)"#));

        assert_eq!(
            body["content"]["text"],
            r#"＜at user_id="all">a＜/at> 1 < 2 [x]（y)"#
        );
    }

    #[test]
    fn the_whole_of_a_request_to_feishu_is_within_its_limit() {
        let body = feishu_body(&wording(&"\"界\n".repeat(20_000))).to_string();

        assert!((19_900..=20_000).contains(&body.len()), "{}", body.len());
    }
}
