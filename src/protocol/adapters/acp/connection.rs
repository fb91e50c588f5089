//! Our requests to the agent, and the steps by which a session is opened.

use std::mem;

use serde_json::{Value, json};

use super::error;
use super::login::LoginMethods;
use super::program::AcpProgram;
use crate::model::{Answer, Outcome, SessionId, lenient};
use crate::protocol::adapter::Setup;
use crate::protocol::json::Loose;
use crate::protocol::out::Out;
use crate::protocol::outcome::failure_of;

const PROTOCOL_VERSION: u32 = 1;

/// One connection. It has at most one request of ours under way.
pub struct AcpConnection {
    cwd: String,
    program: AcpProgram,
    last_request_id: u64,
    stage: ConnectionStage,
    session: Option<Value>,
    /// The session that it is to go on with, in place of a new one.
    to_load: Option<SessionId>,
    login_methods: LoginMethods,
    has_tried_login: bool,
}

enum ConnectionStage {
    Greeting,
    /// No step is under way.
    Greeted,
    OpeningSession,
    /// The operator is asked how to log in, after this error.
    ChoosingLogin(Value),
    LoggingIn,
    /// The agent cannot be spoken to, so every prompt ends in this.
    Unusable(Box<Outcome>),
}

/// Whether the agent can take a prompt.
pub enum Readiness {
    Ready,
    NotYet,
}

impl AcpConnection {
    pub fn new(setup: &Setup, program: AcpProgram) -> Self {
        Self {
            cwd: setup.cwd.clone(),
            to_load: setup.session.clone(),
            program,
            last_request_id: 0,
            stage: ConnectionStage::Greeting,
            session: None,
            login_methods: LoginMethods::default(),
            has_tried_login: false,
        }
    }

    pub fn program(&self) -> AcpProgram {
        self.program
    }

    /// The session's folder, if we know it.
    pub fn cwd(&self) -> Option<&str> {
        if self.cwd.is_empty() {
            None
        } else {
            Some(&self.cwd)
        }
    }

    /// The id of our session, once there is one.
    pub fn session(&self) -> Option<&Value> {
        self.session.as_ref()
    }

    /// Whether the agent is opening an earlier session.
    pub fn is_loading(&self) -> bool {
        self.to_load.is_some() && self.session.is_none()
    }

    /// Whether `reply` answers our latest request. One with a null id answers what could not be read.
    pub fn is_latest(&self, reply: &Value) -> bool {
        let id = &reply["id"];

        id.is_null() || lenient::prose(id) == self.last_request_id.to_string()
    }

    pub fn greet(&mut self, out: &mut Out) {
        let params = json!({
            "protocolVersion": PROTOCOL_VERSION,
            "clientCapabilities": {
                "fs": {"readTextFile": false, "writeTextFile": false},
                "terminal": false,
                "elicitation": {"form": {}, "url": {}},
            },
            "clientInfo": {"name": "dogwatch", "version": env!("CARGO_PKG_VERSION")},
        });

        self.call("initialize", &params, out);
    }

    /// Says whether a prompt can be sent. If there is no session and none on its way, asks for one.
    pub fn prepare(&mut self, out: &mut Out) -> Result<Readiness, Box<Outcome>> {
        match &self.stage {
            ConnectionStage::Greeted if self.session.is_some() => return Ok(Readiness::Ready),
            ConnectionStage::Greeted => self.open_session(out),
            ConnectionStage::Unusable(outcome) => return Err(outcome.clone()),
            ConnectionStage::Greeting
            | ConnectionStage::OpeningSession
            | ConnectionStage::ChoosingLogin(_)
            | ConnectionStage::LoggingIn => {}
        }

        Ok(Readiness::NotYet)
    }

    pub fn prompt(&mut self, texts: &[String], out: &mut Out) {
        let blocks = texts
            .iter()
            .map(|text| json!({"type": "text", "text": text}));
        let params = json!({"sessionId": self.session, "prompt": Value::from_iter(blocks)});

        self.call("session/prompt", &params, out);
    }

    /// Asks the agent to end its turn.
    pub fn cancel(&self, out: &mut Out) {
        out.send(json!({
            "jsonrpc": "2.0",
            "method": "session/cancel",
            "params": {"sessionId": self.session},
        }));
    }

    /// Takes the next step after the `result` of one. An error is why no prompt can be sent.
    pub fn read_result(
        &mut self,
        result: &Value,
        model: Option<&str>,
        out: &mut Out,
    ) -> Result<(), Box<Outcome>> {
        match self.stage {
            ConnectionStage::Greeting => self.read_greeting(result, out),
            ConnectionStage::OpeningSession => self.read_session(result, model, out),
            ConnectionStage::LoggingIn => {
                self.stage = ConnectionStage::Greeted;
                self.prepare(out).map(drop)
            }
            ConnectionStage::Greeted
            | ConnectionStage::ChoosingLogin(_)
            | ConnectionStage::Unusable(_) => Ok(()),
        }
    }

    /// Begins a login if that is what `error` asks for and one can be tried. Otherwise it fails.
    pub fn read_error(&mut self, error: &Value, out: &mut Out) -> Result<(), Box<Outcome>> {
        match mem::replace(&mut self.stage, ConnectionStage::Greeted) {
            ConnectionStage::Greeting => Err(self.give_up(error::outcome(error))),
            ConnectionStage::Unusable(outcome) => Err(self.give_up(*outcome)),
            ConnectionStage::LoggingIn => Err(self.login_methods.failure(error).into()),
            ConnectionStage::Greeted
            | ConnectionStage::OpeningSession
            | ConnectionStage::ChoosingLogin(_) => {
                if error::asks_for_login(error) {
                    self.log_in(error, out)
                } else {
                    Err(error::outcome(error).into())
                }
            }
        }
    }

    /// Whether the operator is being asked how to log in.
    pub fn awaits_login_choice(&self) -> bool {
        matches!(self.stage, ConnectionStage::ChoosingLogin(_))
    }

    /// Logs in as the operator chose, or fails if they chose no way.
    pub fn choose_login(&mut self, answer: &Answer, out: &mut Out) -> Result<(), Box<Outcome>> {
        let ConnectionStage::ChoosingLogin(error) = &self.stage else {
            return Ok(());
        };

        let Some(method) = self.login_methods.chosen(answer) else {
            let outcome = self.login_methods.failure(error);

            self.stage = ConnectionStage::Greeted;
            return Err(outcome.into());
        };

        self.authenticate(&method, out);

        Ok(())
    }

    fn read_greeting(&mut self, result: &Value, out: &mut Out) -> Result<(), Box<Outcome>> {
        let version = lenient::prose(&result["protocolVersion"]);

        if !version.is_empty() && version != PROTOCOL_VERSION.to_string() {
            let text = format!(
                "the agent speaks ACP protocol version {version}, and dogwatch only version \
                 {PROTOCOL_VERSION}: use a release of the agent that speaks it"
            );

            return Err(self.give_up(failure_of(&text, None)));
        }

        if self.to_load.is_some() && result["agentCapabilities"]["loadSession"] != true {
            return Err(self.give_up(failure_of(
                "the agent does not offer to load a session",
                None,
            )));
        }

        self.program = AcpProgram::named(&result["agentInfo"]).unwrap_or(self.program);
        self.login_methods = LoginMethods::new(&result["authMethods"]);
        self.open_session(out);

        Ok(())
    }

    fn read_session(
        &mut self,
        result: &Value,
        model: Option<&str>,
        out: &mut Out,
    ) -> Result<(), Box<Outcome>> {
        self.stage = ConnectionStage::Greeted;
        self.session = match &self.to_load {
            Some(loaded) => Some(loaded.as_str().into()),
            None => result["sessionId"].non_null(),
        };

        let Some(id) = &self.session else {
            return Err(failure_of("the agent gave its session no id", None).into());
        };

        out.session_on_model(&lenient::prose(id), model);

        Ok(())
    }

    /// Tries the agent's only way to log in. Among several, the choice is the operator's.
    fn log_in(&mut self, error: &Value, out: &mut Out) -> Result<(), Box<Outcome>> {
        let methods = self.login_methods.usable_ids();

        if methods.is_empty() || self.has_tried_login || !self.program.can_be_logged_in() {
            return Err(self.login_methods.failure(error).into());
        }

        if let [only] = &methods[..] {
            self.authenticate(only, out);
        } else {
            self.stage = ConnectionStage::ChoosingLogin(error.clone());
            out.pause(self.login_methods.question());
        }

        Ok(())
    }

    fn authenticate(&mut self, method: &str, out: &mut Out) {
        self.has_tried_login = true;
        self.stage = ConnectionStage::LoggingIn;
        self.call("authenticate", &json!({"methodId": method}), out);
    }

    fn open_session(&mut self, out: &mut Out) {
        let mut params = json!({"cwd": self.cwd, "mcpServers": []});

        self.stage = ConnectionStage::OpeningSession;

        if let Some(session) = &self.to_load {
            params["sessionId"] = session.as_str().into();
            self.call("session/load", &params, out);
        } else {
            self.call("session/new", &params, out);
        }
    }

    fn give_up(&mut self, outcome: Outcome) -> Box<Outcome> {
        self.stage = ConnectionStage::Unusable(outcome.clone().into());

        outcome.into()
    }

    fn call(&mut self, method: &str, params: &Value, out: &mut Out) {
        self.last_request_id += 1;

        out.send(json!({
            "jsonrpc": "2.0",
            "id": self.last_request_id,
            "method": method,
            "params": params,
        }));
    }
}
