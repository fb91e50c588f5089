//! A bar on stderr, for work that turns out to be long.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// Work that is over sooner shows no bar.
const DELAY: Duration = Duration::from_secs(1);
const TEMPLATE: &str = "{msg} {wide_bar} {human_pos}/{human_len}, {eta} left";

/// It is drawn only on a terminal, and dropping it clears its line.
pub struct DelayedBar {
    bar: ProgressBar,
    /// `None` once it has been put on show.
    show_at: Option<Instant>,
}

impl DelayedBar {
    pub fn new(doing: &'static str) -> Self {
        let style = ProgressStyle::with_template(TEMPLATE);
        let bar = ProgressBar::hidden()
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
            .with_message(doing)
            .with_finish(ProgressFinish::AndClear);

        Self {
            bar,
            show_at: Some(Instant::now() + DELAY),
        }
    }

    pub fn set(&mut self, done: usize, total: usize) {
        if self.show_at.take_if(|at| *at <= Instant::now()).is_some() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }

        self.bar.update(|state| {
            state.set_len(total as u64);
            state.set_pos(done as u64);
        });
    }
}
