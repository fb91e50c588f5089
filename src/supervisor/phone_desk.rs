//! What the phone's buttons need from outside the engine: secrets, and an ear on their topic.

use std::sync::Arc;

use tokio::runtime::Handle;
use tokio::task::JoinHandle;

use super::hub::Hub;
use super::sources;
use crate::config::Endpoint;
use crate::model::{ButtonSecret, DrawnSecrets};
use crate::os;

pub struct PhoneDesk {
    hub: Arc<Hub>,
    runtime: Handle,
    listener: Option<JoinHandle<()>>,
}

impl PhoneDesk {
    pub fn new(hub: Arc<Hub>, runtime: Handle) -> Self {
        Self {
            hub,
            runtime,
            listener: None,
        }
    }

    /// Listens to a topic, in place of any other.
    pub fn listen(&mut self, replies: Endpoint, cursor: Option<String>) {
        self.stop_listening();

        let listening = sources::listen_for_taps(replies, cursor, self.hub.clone());
        self.listener = Some(self.runtime.spawn(listening));
    }

    pub fn stop_listening(&mut self) {
        if let Some(listener) = self.listener.take() {
            listener.abort();
        }
    }
}

pub fn draw_secrets() -> DrawnSecrets {
    DrawnSecrets {
        // Several supervisors may share a topic, so a pause's id would not do.
        sequence_id: format!("dogwatch-{}", os::nonce()),
        resume: ButtonSecret::new(os::secret_word()),
        cancel: ButtonSecret::new(os::secret_word()),
    }
}
