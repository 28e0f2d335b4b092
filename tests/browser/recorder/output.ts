// Writes the files of a recording.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";

/** Replaces a value that differs between runs or is prose. The tests require only that its field exists. */
const WILDCARD = "<any>";

/** Returns the path of `name` in the directory that `OUTPUT_DIRECTORY` names, and creates its parent. */
export function prepareOutputPath(name: string): string {
  const outputDirectory = process.env.OUTPUT_DIRECTORY;
  if (!outputDirectory) throw new Error("set OUTPUT_DIRECTORY to the directory for the recording");
  const path = resolve(outputDirectory, name);
  mkdirSync(dirname(path), { recursive: true });
  return path;
}

export function writeText(name: string, text: string): void {
  writeFileSync(prepareOutputPath(name), text);
}

export function writeJson(name: string, value: unknown): void {
  writeText(name, `${JSON.stringify(value, null, 2)}\n`);
}

/** Writes a JSON array with one element on each line. */
export function writeJsonArray(name: string, elements: unknown[]): void {
  writeText(name, `[\n${elements.map((element) => JSON.stringify(element)).join(",\n")}\n]\n`);
}

/** Returns a copy of `value` with the wildcard in each field that `fields` names, at any depth. */
export function insertWildcards<T>(value: T, fields: string[]): T {
  return JSON.parse(JSON.stringify(value, (key, child) => (fields.includes(key) ? WILDCARD : child)));
}
