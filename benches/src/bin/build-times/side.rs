//! The two libraries that are compared, and the code that takes a program's `Data` through each.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Side {
    Anno,
    Serde,
}

impl Side {
    /// Whichever of the two is for this side.
    pub(crate) fn pick<T>(self, anno: T, serde: T) -> T {
        if self == Self::Anno { anno } else { serde }
    }

    pub(crate) fn dependencies(self, workspace: &Path) -> String {
        self.pick(
            format!(
                "anno = {{ package = \"anno-reflect\", path = {workspace:?}, default-features = false, \
                 features = [\"lua54\", \"vendored\", \"json\", \"checksum\"] }}"
            ),
            "mlua = { version = \"0.12\", features = [\"lua54\", \"vendored\", \"serde\"] }\n\
             serde = { version = \"1\", features = [\"derive\"] }\nserde_json = \"1\""
                .into(),
        )
    }

    pub(crate) fn derive(self) -> &'static str {
        self.pick("#[derive(anno::Reflect)]", "#[derive(serde::Serialize, serde::Deserialize)]")
    }

    /// A `main` that reads and writes `Data` as Lua and as JSON, and then runs `more` on `data`.
    pub(crate) fn main(self, more: &str) -> String {
        let round_trip = self.pick(
            "let lua = anno::lua::mlua::Lua::new();
            let data: Data = anno::lua::from_value(&lua, &lua.load(script).eval()?)?;
            let data: Data = anno::lua::from_value(&lua, &anno::lua::to_value(&lua, &data)?)?;
            let mut data: Data = anno::json::from_str(&anno::json::to_string(&data)?)?;
            let json = anno::json::to_string(&data)?;",
            "use mlua::LuaSerdeExt;
            let lua = mlua::Lua::new();
            let data: Data = lua.from_value(lua.load(script).eval()?)?;
            let data: Data = lua.from_value(lua.to_value(&data)?)?;
            let mut data: Data = serde_json::from_str(&serde_json::to_string(&data)?)?;
            let json = serde_json::to_string(&data)?;",
        );
        format!(
            "#[allow(unused_mut)]
            fn main() -> Result<(), Box<dyn std::error::Error>> {{
                let script = std::env::args().nth(1).unwrap();
                {round_trip}
                {more}
                println!(\"{{json}}\");
                Ok(())
            }}"
        )
    }
}
