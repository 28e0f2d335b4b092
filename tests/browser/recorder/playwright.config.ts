import { defineConfig } from "@playwright/test";
import base from "../playwright.config.ts";

export default defineConfig({ ...base, timeout: 600_000, projects: [{ testMatch: "record.ts" }] });
