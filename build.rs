//! Generates the C and C++ headers into `OUT_DIR`. A test compares them with the committed ones.

#[cfg(feature = "c-api")]
mod codegen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "c-api")]
    codegen::generate()?;
    Ok(())
}
