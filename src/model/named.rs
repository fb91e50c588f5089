//! Enums whose variants have names.

/// Declares an enum whose variants have one spelling each, in JSON and on screen.
///
/// The enum gets `ALL`, `as_str`, `Display` and `FromStr`, and sorts in the order of its variants.
macro_rules! named {
    (
        $(#[$meta:meta])*
        $name:ident {
            $($(#[$variant_meta:meta])* $variant:ident = $text:literal),+ $(,)?
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $(
                $(#[$variant_meta])*
                #[serde(rename = $text)]
                $variant,
            )+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::model::problem::Problem;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                for variant in Self::ALL {
                    if variant.as_str() == text {
                        return Ok(*variant);
                    }
                }

                let choices = [$($text),+].join(", ");

                Err(Self::Err::new(format!("`{text}` is not one of {choices}")))
            }
        }
    };
}

pub(crate) use named;
