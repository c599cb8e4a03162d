//! Compiles the C++ target, with the same sanitizer and coverage as the Rust code.

fn main() {
    println!("cargo::rerun-if-changed=src/typed.cpp");
    println!("cargo::rerun-if-changed=../include");
    let mut build = cc::Build::new();
    if std::env::var_os("CARGO_CFG_SANITIZE").is_some() {
        build.compiler("clang++").flag("-fsanitize=address,undefined,fuzzer-no-link").flag("-fsanitize-trap=undefined");
        build.flag("-fno-sanitize=vptr,function");
    }
    build.cpp(true).std("c++17").include("../include").file("src/typed.cpp").compile("typed");
}
