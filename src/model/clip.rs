//! Cutting text short.

/// What ends a text that was cut. Masking takes what comes before it for the possible start of a secret.
pub const CUT_MARK: char = '…';

/// Returns at most `bytes` of the text, with an ellipsis where more followed.
pub fn clip(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }

    let end = text.floor_char_boundary(bytes);

    format!("{}{CUT_MARK}", &text[..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_that_fits_is_left_alone() {
        assert_eq!(clip("four", 4), "four");
    }

    #[test]
    fn a_character_is_never_cut_in_half() {
        assert_eq!(clip("naïve", 3), "na…");
    }
}
