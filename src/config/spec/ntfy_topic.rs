//! The URL of a topic on an ntfy server.

use reqwest::Url;

use crate::model::Problem;

/// The longest name that the server takes.
const LONGEST_NAME: usize = 64;

/// A topic, and the server that has it.
#[derive(Clone, Debug)]
pub struct NtfyTopic {
    /// The server's root, under any prefix. It has the login and the query of the topic's URL.
    server: Url,
    name: String,
}

impl NtfyTopic {
    /// Takes the last part of the URL's path for the topic. The error quotes nothing of the URL.
    pub fn parse(url: &str) -> Result<Self, Problem> {
        let not_a_topic = || {
            Problem::new("not the URL of an ntfy topic").with_help(
                "write it like \"https://ntfy.example.com/alerts\"; \
                 a topic has up to 64 letters, digits, `-` and `_`",
            )
        };

        let url = Url::parse(url).map_err(|_| not_a_topic())?;
        let path = url.path().trim_end_matches('/');
        let (prefix, name) = path.rsplit_once('/').ok_or_else(not_a_topic)?;

        let is_allowed = |it: char| it.is_ascii_alphanumeric() || matches!(it, '-' | '_');
        if name.len() > LONGEST_NAME || !name.chars().all(is_allowed) {
            return Err(not_a_topic());
        }

        let mut server = url.clone();
        server.set_path(&format!("{prefix}/"));
        server.set_fragment(None);

        Ok(Self {
            server,
            name: name.to_owned(),
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn server(&self) -> &Url {
        &self.server
    }

    /// Returns the topic's URL, with `suffix` at the end of its path.
    pub fn url(&self, suffix: &str) -> Url {
        let mut url = self.server.clone();
        url.set_path(&format!("{}{}{suffix}", self.server.path(), self.name));

        url
    }

    /// Whether both are the same topic, whatever their credentials.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.name == other.name
            && self.server.origin() == other.server.origin()
            && self.server.path() == other.server.path()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_keeps_its_prefix_login_and_query() {
        let topic = NtfyTopic::parse("https://me:pw@example.com/ntfy/ask/?auth=x").unwrap();

        assert_eq!(topic.name(), "ask");
        assert_eq!(
            topic.server().as_str(),
            "https://me:pw@example.com/ntfy/?auth=x"
        );
        assert_eq!(
            topic.url("/json").as_str(),
            "https://me:pw@example.com/ntfy/ask/json?auth=x"
        );
    }

    #[test]
    fn a_url_with_no_topic_is_refused() {
        for path in ["", "/", "/a,b", "/a.b", &format!("/{}", "a".repeat(65))] {
            let parsed = NtfyTopic::parse(&format!("https://example.com{path}"));

            assert!(parsed.is_err(), "{path}");
        }
    }
}
