// Records the public names that need no stored data.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { BINARY_PATH, findFreePort, type TestApp } from "../test-app.ts";
import { writeJson, writeText } from "./output.ts";

export async function recordPublicNames(app: TestApp): Promise<void> {
  writeText("public-names/help.txt", readHelp([]));

  const source = readFileSync(join(import.meta.dirname, "../../../domain/src/error.rs"), "utf8");
  const codes = [...source.matchAll(/ = "(\w+)" /g)].map(([, code]) => `${code}\n`);
  writeText("public-names/field-error-codes.txt", codes.sort().join(""));

  const metricsAddress = `127.0.0.1:${await findFreePort()}`;
  const address = `127.0.0.1:${await findFreePort()}`;
  await app.startServer(["--metrics-listen", metricsAddress], address);
  writeJson("public-names/openapi.json", await (await fetch(`http://${address}/api/v1/openapi.json`)).json());
  writeText("public-names/metrics.txt", await (await fetch(`http://${metricsAddress}/metrics`)).text());
}

/** Returns the help of `command` and of every subcommand, each after a line with its command line. */
function readHelp(command: string[]): string {
  const help = execFileSync(BINARY_PATH, [...command, "--help"], { env: {}, encoding: "utf8" });
  const commandList = help.split("Commands:\n")[1]?.split("\n\n")[0] ?? "";
  const subcommands = [...commandList.matchAll(/^ {2}(\S+)/gm)].map(([, name]) => name);
  const nested = subcommands.filter((name) => name !== "help").map((name) => readHelp([...command, name]));
  return [`$ policydesk ${[...command, "--help"].join(" ")}\n${help}`, ...nested].join("");
}
