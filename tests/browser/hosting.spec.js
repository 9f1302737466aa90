import { appendFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

import puppeteer from "puppeteer-core";

import { drive, expect, fixture, test } from "./app.js";
import { DIST, serve } from "./site.js";

test("pasting, sharing and exporting send nothing, and markup stays text", async ({ app, page }) => {
  const requests = [];
  page.on("request", (request) => request.url().startsWith("data:") || requests.push(request.url()));
  const markup = "<img src=x id=injected>";
  const probe = { httpGet: { path: `/${markup}/ready`, port: markup }, [markup]: 1 };
  const containers = [{ name: markup, image: "a", livenessProbe: probe }, { name: "b" }];
  const pod = { kind: "Pod", metadata: { name: markup }, spec: { containers }, status: { phase: markup } };
  await app.paste(JSON.stringify([pod, pod, { kind: "Node", metadata: { name: markup } }, { kind: markup, spec: {} }]));
  await expect(page.locator("#diagnosis")).toContainText(markup);
  await app.press("Starts");

  await page.locator("#findings .disclose").click();
  await app.press("Share");
  await Promise.all([page.waitForEvent("download"), app.press("Save chart as PNG")]);
  for (const part of ["#workloads", "#findings", "#placement", ".marks", "#steps"])
    await expect(page.locator(part)).toContainText(markup);
  await expect(page.locator("#injected")).toHaveCount(0);
  expect(requests).toEqual([]);
});

test("the policy stops a request to another origin", async ({ app, page }) => {
  const other = await serve();
  const blocked = page.evaluate(
    () =>
      new Promise((resolve) =>
        addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective)),
      ),
  );
  await page.evaluate((url) => fetch(url, { mode: "no-cors" }).catch(() => {}), other.url);
  expect(await blocked).toBe("connect-src");
  await expect(app.figure("kill")).toBeVisible();
  other.close();
});

test("before the wasm arrives there is a page to paste into, and if it never does the page says so", async ({
  page,
  site,
}) => {
  for (const arrives of [true, false]) {
    const held = new Promise((resolve) => page.route("**/*.wasm", resolve));
    await page.goto(site.url, { waitUntil: "commit" });
    await page.getByLabel("Paste YAML").fill("livenessProbe: {periodSeconds: 5}");
    await drive(page).press("Help");
    await expect(page.getByRole("dialog")).toContainText("Glossary");
    await (arrives ? (await held).continue() : (await held).abort());
    if (arrives) await expect(drive(page).figure("kill")).toHaveText("11–16 s");
    else await expect(page.getByRole("alert")).toContainText("could not start");
  }
});

test("after a trap in the wasm the page says that its figures are no longer updated", async ({ page, site }) => {
  for (const trap of [
    () =>
      void setTimeout(() => {
        throw new WebAssembly.RuntimeError("unreachable");
      }),
    () => void Promise.reject(new WebAssembly.RuntimeError("unreachable")),
  ]) {
    await page.goto(site.url);
    await expect(page.locator("#notice")).toBeHidden();
    await page.evaluate(trap);
    await expect(page.locator("#notice")).toContainText("no longer updated");
    await expect(page.locator("#notice")).toBeVisible();
  }
});

test("the single file works from disk", async ({ page }) => {
  await page.goto(pathToFileURL(`${DIST}/probetime.html`).href);
  await drive(page).source.fill(fixture("pod.json"));
  await expect(drive(page).figure("kill")).toHaveText("90–95 s");
  await expect(page.locator("main")).toHaveCSS("display", "grid");
});

test.describe("with its service worker", () => {
  test.use({ serviceWorkers: "allow" });

  test("it takes a new release and an edited team file on the next load, and works offline", async ({ page }, {
    outputDir,
  }) => {
    cpSync(DIST, outputDir, { recursive: true });
    const site = await serve(outputDir);
    await page.goto(site.url);
    const kept = () =>
      page.evaluate(async () => (await (await caches.open(`probetime ${location.href}`)).keys()).length);
    await expect.poll(kept).toBeGreaterThanOrEqual(11);
    appendFileSync(`${outputDir}/probetime.yaml`, "lag: 7\n");
    writeFileSync(
      `${outputDir}/index.html`,
      readFileSync(`${outputDir}/index.html`, "utf8").replace("<title>", "<title>New "),
    );
    for (const step of [() => {}, site.close]) {
      step();
      await page.reload();
      await expect(page).toHaveTitle(/^New/);
      await expect(page.locator("#lag")).toHaveValue("7");
    }
  });
});

test("the main path works in Firefox", async ({ site }) => {
  test.skip(!process.env.FIREFOX, "no Firefox was found");
  const firefox = await puppeteer.launch({ browser: "firefox", executablePath: process.env.FIREFOX });
  try {
    const page = await firefox.newPage();
    const text = (selector) => page.$eval(selector, (element) => element.textContent);
    await page.setViewport({ width: 1440, height: 1000 });
    await page.goto(site.url);
    await page.waitForSelector("#timeline svg");
    await page.$eval("#source", (source) => (source.focus(), source.select()));
    await page.keyboard.type("livenessProbe: {periodSeconds: 5}");
    await page.type("#liveness-timeoutSeconds", "30");
    await expect.poll(() => text("[data-figure=kill]")).toBe("90–95 s");
    const [before, handle] = [await text("#timeline svg"), await (await page.$(".handle")).boundingBox()];
    await page.mouse.move(handle.x + 9, handle.y + 9);
    await page.mouse.down();
    await page.mouse.move(handle.x + 30, handle.y + 9);
    await expect.poll(() => text("#timeline svg")).not.toBe(before);
  } finally {
    await firefox.close();
  }
});
