//! Who this supervisor is in the fleet, and the tickets that only it can issue.

use std::time::Duration;

use crate::fleet::wire::message::Beat;
use crate::fleet::wire::server::PATIENCE;
use crate::os;

/// A host's name, and what tells this supervisor from another of that name.
pub struct HostIdentity {
    name: String,
    beat: Beat,
}

/// Another supervisor had the host's name first.
#[derive(Debug, thiserror::Error)]
#[error(
    "the host name `{name}` is in use by another supervisor, so this one has not joined; \
     set `host` under [fleet], then `down` and `up`"
)]
pub struct NameTaken {
    name: String,
}

impl HostIdentity {
    /// Takes a name, with a dash for each character that a subject should not have.
    pub fn new(name: &str) -> Self {
        let beat = Beat {
            since: os::now(),
            instance: os::nonce(),
        };

        Self {
            name: name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-"),
            beat,
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn beat(&self) -> &Beat {
        &self.beat
    }

    /// Fails if a beat under our name is from a supervisor that came earlier. The later gives way.
    pub fn check_beat(&self, heard: &Beat) -> Result<(), NameTaken> {
        if *heard < self.beat {
            return Err(self.name_taken());
        }

        Ok(())
    }

    /// Fails if a ticket that was issued under our name is another supervisor's.
    pub fn check_issuer(&self, ticket: &str) -> Result<(), NameTaken> {
        if !ticket.starts_with(&self.beat.instance) {
            return Err(self.name_taken());
        }

        Ok(())
    }

    /// Returns a ticket: our instance, and then the milliseconds since this machine booted.
    ///
    /// Only we read it again, so no two clocks have to agree.
    pub fn issue_ticket(&self, since_boot: Duration) -> String {
        format!("{}{}", self.beat.instance, since_boot.as_millis())
    }

    /// Whether we issued this ticket so lately that its caller still waits for a reply.
    pub fn is_fresh(&self, ticket: &str, since_boot: Duration) -> bool {
        let Some(Ok(issued)) = ticket.strip_prefix(&self.beat.instance).map(str::parse) else {
            return false;
        };

        since_boot.as_millis().abs_diff(issued) < PATIENCE.as_millis()
    }

    fn name_taken(&self) -> NameTaken {
        NameTaken {
            name: self.name.clone(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Span;

    const ISSUED: Duration = Duration::from_secs(100);

    #[test]
    fn a_name_is_made_fit_for_a_subject() {
        assert_eq!(HostIdentity::new("büro_1.local *").name(), "b-ro_1-local--");
    }

    #[test]
    fn a_ticket_is_fresh_only_while_its_caller_waits() {
        let host = HostIdentity::new("a");
        let ticket = host.issue_ticket(ISSUED);

        assert!(host.is_fresh(&ticket, ISSUED + PATIENCE / 2));
        assert!(!host.is_fresh(&ticket, ISSUED + PATIENCE));
    }

    #[test]
    fn the_ticket_of_another_supervisor_is_not_taken() {
        let host = HostIdentity::new("a");
        let ticket = HostIdentity::new("a").issue_ticket(ISSUED);

        assert!(!host.is_fresh(&ticket, ISSUED));
        assert!(host.check_issuer(&ticket).is_err());
    }

    #[test]
    fn of_two_supervisors_with_one_name_the_later_gives_way() {
        let host = HostIdentity::new("a");
        let rival = |later: Span| Beat {
            since: host.beat().since + later,
            instance: "rival".into(),
        };

        assert!(host.check_beat(&rival(Span::seconds(-1))).is_err());
        assert!(host.check_beat(&rival(Span::seconds(1))).is_ok());
        assert!(host.check_beat(host.beat()).is_ok());
    }
}
