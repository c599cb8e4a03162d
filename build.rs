//! Generates the C and C++ headers into `OUT_DIR`. A test compares them with the committed ones.

#[cfg(feature = "c-api")]
mod codegen;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "c-api")]
    if let Err(cause) = codegen::generate() {
        println!("cargo::error={cause}");
    }
}
