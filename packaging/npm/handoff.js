#!/usr/bin/env node
// Starts the program that handoff-cli's package for this platform holds.
"use strict";

const { spawn } = require("node:child_process");
const { readFileSync } = require("node:fs");
const { constants } = require("node:os");
const { isatty } = require("node:tty");

/** @type {{ name: string, optionalDependencies: Record<string, string> }} */
const { name, optionalDependencies } = JSON.parse(readFileSync(`${__dirname}/../package.json`, "utf8"));

/** @type {(cause: string, hint: string) => never} */
const fail = (cause, hint) => {
  console.error(`error: ${cause}\nhint: ${hint}`);
  // Exit code 2 from a hook would block its client's prompt.
  process.exit(process.argv[2] === "hook" ? 1 : 2);
};

const FROM_SOURCE = `build it with \`cargo install --locked ${name}\``;

/** @returns {string} */
function nativeProgram() {
  const platform = `${process.platform}-${process.arch}`;
  const holder = `${name}-${platform}`;
  if (!(holder in optionalDependencies)) fail(`${name} has no program for ${platform}`, FROM_SOURCE);
  try {
    return require.resolve(`${holder}/bin/handoff${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    fail(`${holder} is not installed`, `install ${name} again with its optional dependencies, or ${FROM_SOURCE}`);
  }
}

// A hook tells terminals apart by its parent, which would otherwise be this process.
const env = { ...process.env, HANDOFF_LAUNCHER: `${process.pid}:${process.ppid}` };
const child = spawn(nativeProgram(), process.argv.slice(2), { stdio: "inherit", env });

process.on("SIGTERM", () => child.kill("SIGTERM"));
process.on("SIGHUP", () => child.kill("SIGHUP"));
// A terminal has sent Ctrl-C to the child too.
process.on("SIGINT", () => [0, 1, 2].some(isatty) || child.kill("SIGINT"));

child.on("error", (error) => fail(`cannot start handoff: ${error.message}`, FROM_SOURCE));
child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
