#!/usr/bin/env node
// The `hornbox` of the npm package. The binary gets this process's own input and output, so a call never passes Node.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";

const isWindows = process.platform === "win32";

function findBinary() {
  // Windows on Arm runs x64 programs.
  const name = `hornbox-${process.platform}-${isWindows ? "x64" : process.arch}`;
  try {
    return createRequire(import.meta.url).resolve(`${name}/hornbox${isWindows ? ".exe" : ""}`);
  } catch {
    console.error(
      `Error: The package ${name} is not installed. Install hornbox again, without --omit=optional. ` +
        "There are builds for Windows on x64, and for macOS and Linux with glibc on x64 and arm64.",
    );
    process.exit(2);
  }
}

const binary = findBinary();
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
// npx starts us through a shell, which on Debian dies of a signal without passing it on.
if (process.env.npm_command && !isWindows) {
  const parent = process.ppid;
  const watching = setInterval(() => process.ppid !== parent && child.kill("SIGTERM") && clearInterval(watching), 200);
}
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  // A terminal sends Ctrl-C to the binary itself, and on Windows passing it on would kill that.
  process.on(signal, () => (signal === "SIGINT" && isWindows) || child.kill(signal));
}
child.on("error", (error) => {
  console.error(`Error: Cannot run ${binary}: ${error.message}`);
  process.exit(2);
});
child.on("exit", (code, signal) => process.exit(code ?? 128 + (signal ? constants.signals[signal] : 0)));
