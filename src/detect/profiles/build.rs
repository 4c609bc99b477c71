//! The build script. It turns the built-in profiles into JSON, which loads in a third of the time that TOML takes.

use std::error::Error;
use std::path::{Path, PathBuf};

const FOLDER: &str = "src/detect/profiles";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={FOLDER}");
    println!("cargo::rerun-if-changed=src/agent/programs");
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    for entry in Path::new(FOLDER).read_dir()? {
        let path = entry?.path();
        let Some(name) = path
            .file_name()
            .filter(|_| path.extension().is_some_and(|it| it == "toml"))
        else {
            continue;
        };
        let profile: serde_json::Value = toml::from_str(
            &(std::fs::read_to_string(&path)?
                + &std::fs::read_to_string(Path::new("src/agent/programs").join(name))?),
        )
        .map_err(|error| format!("{}: {error}", path.display()))?;
        let signs: Vec<&str> = profile["signs"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|it| it.as_str())
            .collect();
        std::fs::write(out.join(name).with_extension("signs"), signs.join("\0"))?;
        std::fs::write(out.join(name).with_extension("json"), profile.to_string())?;
    }
    Ok(())
}
