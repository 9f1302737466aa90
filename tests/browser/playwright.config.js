import { defineConfig } from "@playwright/test";

import { launchOptions } from "./site.js";

export default defineConfig({
  outputDir: "../../target/browser-tests",
  reporter: "list",
  workers: 2,
  fullyParallel: true,
  forbidOnly: true,
  timeout: 60_000,
  use: { viewport: { width: 1440, height: 1000 }, launchOptions, serviceWorkers: "block" },
});
