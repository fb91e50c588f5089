//! Makes agent text safe to keep and to show: decoding, masking, escaping and width.

mod command_secrets;
mod credentials;
mod decode;
mod escape;
mod file_secrets;
mod frame_secrets;
#[cfg(test)]
mod fuzz;
mod known;
mod last_error;
mod markdown;
mod mask;
mod pattern;
mod reading;
mod restore;
mod secrets;
mod shapes;
mod spaces;
mod unescape;
mod width;

pub use command_secrets::secrets_in_command;
pub use decode::{BYTE_ORDER_MARK, Transcoder, decode};
pub use escape::{inert, inert_json, plain, visible, without_colours};
pub use file_secrets::{PrivateKeyBlock, hide_in_file};
pub use frame_secrets::secrets_in_frame;
pub use last_error::last_error;
pub use markdown::markdown;
pub use mask::{Masker, Missing};
pub use pattern::Pattern;
pub use restore::restore_answer;
pub use secrets::{
    is_placeholder, is_secret_name, parts_after_host, secrets_in_header, secrets_in_url,
    secrets_in_variables,
};
pub use spaces::NO_BREAK_SPACES;
pub use width::{fit, fit_ends, pad, width, wrap};
