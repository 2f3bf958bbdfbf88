fn main() -> std::process::ExitCode {
    blindpair::main()
}
