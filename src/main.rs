fn main() -> std::process::ExitCode {
    codeman::main()
}
