fn main() -> std::process::ExitCode {
    probetime::run_command()
}
