//! Types that several tests share.

pub mod cataclysm;
pub mod freedroid;

/// The folder of real games' data, which `ANNO_CORPUS` names.
pub fn corpus() -> std::path::PathBuf {
    std::env::var_os("ANNO_CORPUS").expect("set ANNO_CORPUS to the folder of real games' data").into()
}

/// The pages whose Rust runs as doctests.
#[cfg(doctest)]
mod docs {
    #[doc = include_str!("../../../docs/attributes.md")]
    struct Attributes;
    #[doc = include_str!("../../../docs/binary.md")]
    struct Binary;
    #[doc = include_str!("../../../docs/checksum.md")]
    struct Checksum;
    #[doc = include_str!("../../../docs/functions.md")]
    struct Functions;
    #[doc = include_str!("../../../docs/coming-from-serde.md")]
    struct ComingFromSerde;
    #[doc = include_str!("../../../docs/formats.md")]
    struct Formats;
    #[doc = include_str!("../../../docs/reading-rules.md")]
    struct ReadingRules;
    #[doc = include_str!("../../../docs/types.md")]
    struct Types;

    #[cfg(feature = "lua54")]
    mod mods {
        #[doc = include_str!("../../../docs/mods.md")]
        struct Loading;
        #[doc = include_str!("../../../docs/content.md")]
        struct Content;
        #[doc = include_str!("../../../docs/settings.md")]
        struct Settings;
        #[doc = include_str!("../../../docs/reports.md")]
        struct Reports;
        #[doc = include_str!("../../../docs/saves.md")]
        struct Saves;
        #[doc = include_str!("../../../docs/tooling.md")]
        struct Tooling;
    }
}
