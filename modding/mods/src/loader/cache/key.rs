//! One hash of everything that a load depends on, apart from the bytes of the files that it reads.

use std::hash::{Hash, Hasher};

use anno_core::shape::Shape;
use anno_lua::mlua::Lua;
use twox_hash::XxHash3_128;

use crate::config::{Config, Setup};
use crate::run::Plan;
use crate::settings::SettingType;

/// Collects the bytes that `Hash` writes, for a hash of 128 bits. A `Hasher`'s own result has only 64.
#[derive(Default)]
struct Material(Vec<u8>);

impl Hasher for Material {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        XxHash3_128::oneshot(&self.0) as u64
    }
}

pub(super) fn of(plan: &Plan, shape: &'static Shape, version: &str) -> u128 {
    let mut material = Material::default();
    let lua_version = Lua::new().globals().get::<String>("_VERSION").ok();
    // `math.sin` and the like are the platform's.
    let platform = (std::env::consts::ARCH, std::env::consts::OS);
    (version, env!("CARGO_PKG_VERSION"), lua_version, platform).hash(&mut material);
    anno_core::__private::outline::hash_rules(shape, &mut material);
    hash_config(&plan.config, &mut material);
    hash_packages(plan, &mut material);
    for (name, setting) in plan.settings.iter().flat_map(|settings| settings.iter()) {
        if setting.setting_type == SettingType::Startup {
            format!("{name:?} {:?}", setting.value).hash(&mut material);
        }
    }
    XxHash3_128::oneshot(&material.0)
}

/// Every field is named, so that a new one does not compile until it has been thought about.
fn hash_config(config: &Config, material: &mut Material) {
    let Config {
        content,
        has_settings,
        stages,
        root,
        defines,
        setups,
        fallback,
        memory_limit,
        file_size_limit,
        read_options,
        deny_warnings,
        locate_warnings,
        // These count through the packages and the settings that they have led to.
        sources: _,
        describer: _,
        choose: _,
        first: _,
        order: _,
        libraries: _,
        chosen_settings: _,
        settings_given_twice: _,
        // These do not change what a good load gives, and `check` uses no cache.
        print: _,
        progress: _,
        time_limit: _,
        cache: _,
        is_checking: _,
        play: _,
        #[cfg(feature = "tools")]
            has_run_command: _,
    } = config;
    (has_settings, stages, root, fallback.is_some(), memory_limit, file_size_limit).hash(material);
    (deny_warnings, locate_warnings, format!("{defines:?} {read_options:?}"), setups.len()).hash(material);
    for step in setups {
        if let Setup::Lua(text) = step { Some(text) } else { None }.hash(material);
    }
    let content = content.as_ref().map(|it| {
        let keys = [&it.kind_key, &it.name_key, &it.parent_key, &it.abstract_key];
        (keys, it.modifier_keys(), &it.related_kinds, it.numbers_unnamed)
    });
    content.hash(material);
}

/// A file is only ever looked for in its package's list. So hashing the lists also covers each file that
/// was looked for and absent, and each name that a message suggested.
fn hash_packages(plan: &Plan, material: &mut Material) {
    let mods: Vec<_> = plan.set.mods.iter().map(|found| (found.name(), found.version())).collect();
    (mods, plan.set.packages.len()).hash(material);
    for package in &plan.set.packages {
        package.files.hash_list(material);
        if let Some(content) = &plan.config.content {
            package.files.names().for_each(|name| content.holds(name).hash(material));
        }
    }
}
