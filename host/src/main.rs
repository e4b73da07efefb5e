fn main() -> std::process::ExitCode {
    hornbox::run_command_line()
}
