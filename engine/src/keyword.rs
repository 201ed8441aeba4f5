//! A macro for enums whose variants LLVM IR writes as keywords.
//!
//! It takes the variants with their keywords, and gives the enum with a conversion each way.

/// Declares an enum with the keyword that writes each variant.
macro_rules! keyword_enum {
    ($(#[$meta:meta])* $visibility:vis $name:ident { $($(#[$first:meta])* $variant:ident = $keyword:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        $visibility enum $name {
            $(#[doc = concat!("Written \"", $keyword, "\".")] $(#[$first])* $variant,)*
        }

        impl $name {
            /// How LLVM IR writes it.
            $visibility const fn keyword(self) -> &'static str {
                match self {
                    $($name::$variant => $keyword,)*
                }
            }

            /// What this keyword stands for.
            pub(crate) fn from_keyword(keyword: &str) -> Option<$name> {
                match keyword {
                    "" => None,
                    _ => [$($name::$variant),*].into_iter().find(|it| it.keyword() == keyword),
                }
            }
        }
    };
}
pub(crate) use keyword_enum;
