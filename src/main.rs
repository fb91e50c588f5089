fn main() -> std::process::ExitCode {
    dogwatch::main()
}
