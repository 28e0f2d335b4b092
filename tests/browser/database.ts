// Additional databases in the PostgreSQL of a `TestApp`.

import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import type { TestApp } from "./test-app.ts";

export type Database = { name: string; url: string; socketDirectory: string };

/** Creates a database. It is empty, unless `sqlFile` names a script to run in it. */
export function createDatabase(app: TestApp, sqlFile?: string): Database {
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  const socketDirectory = app.runSql("\\echo :HOST");
  const url = `postgres:///${name}?host=${socketDirectory}&user=policydesk`;
  app.runSql(`create database ${name}`);
  if (sqlFile) execFileSync("psql", ["--quiet", "--set=ON_ERROR_STOP=1", "--file", sqlFile, url]);
  return { name, url, socketDirectory };
}
