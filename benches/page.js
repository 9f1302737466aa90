// The page in Chromium, against js-yaml in the same browser.
import { readFileSync, readdirSync } from "node:fs";

import { chromium } from "@playwright/test";

import { launchOptions, serve } from "../tests/browser/site.js";
import { bundlePath, deployments, incident, median, percentile, podList, repeat, report } from "./inputs.js";

const [site, browser] = [await serve(), await chromium.launch(launchOptions)];
const context = await browser.newContext({ viewport: { width: 1440, height: 1000 }, serviceWorkers: "block" });

async function inNewTab(address, use) {
  const page = await context.newPage();
  await page.goto(address);
  if (address === site.url) await page.waitForSelector("#timeline svg");
  // Lets the browser finish starting, which on two cores would count against whatever came first.
  await page.waitForTimeout(400);
  const result = await use(page);
  await page.close();
  return result;
}

const peerFile = readdirSync("node_modules/js-yaml", { recursive: true }).find((name) =>
  /umd\.min\.js$|js-yaml\.min\.js$/.test(name),
);

// Both sides get a new tab for each round, as a user's first paste does.
const peerParses = (text) =>
  inNewTab("about:blank", async (page) => {
    await page.addScriptTag({ path: `node_modules/js-yaml/${peerFile}` });
    return page.evaluate((text) => {
      const start = performance.now();
      globalThis.jsyaml.loadAll(text);
      return performance.now() - start;
    }, text);
  });

/** From the paste event until the new answer is in the page and laid out. */
const paste = (page, text) =>
  page.evaluate(async (text) => {
    const [source, clipboardData] = [document.querySelector("#source"), new DataTransfer()];
    clipboardData.setData("text/plain", text);
    source.select();
    const answered = new Promise((resolve) => {
      const check = () => document.querySelector(".results:not(.stale) .picker") && resolve();
      new MutationObserver(check).observe(document.querySelector(".results"), {
        subtree: true,
        childList: true,
        attributes: true,
      });
    });
    const start = performance.now();
    source.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
    await answered;
    document.body.getBoundingClientRect();
    return performance.now() - start;
  }, text);

const pasteToAnswer = (text) => median(5, () => inNewTab(site.url, (page) => paste(page, text)));

async function against(what, text, limit) {
  // Taking turns gives both the same share of whatever else the machine is doing.
  const rounds = await repeat(9, async () => [
    await inNewTab(site.url, (page) => paste(page, text)),
    await peerParses(text),
  ]);
  const [ours, peer] = [0, 1].map((side) =>
    percentile(
      rounds.map((round) => round[side]),
      0.5,
    ),
  );
  report(
    what,
    `${ours.toFixed(0)} ms, ${(ours / peer).toFixed(2)} × js-yaml's ${peer.toFixed(0)} ms`,
    `at most ${limit} ×`,
    ours <= limit * peer,
  );
  return ours;
}

/** Times each event of a type: our handlers and the updates they queue, `until` "script", "layout" or "paint" is done. */
async function watch(page, type, until) {
  await page.evaluate(
    ([type, until]) => {
      let start;
      globalThis.times = [];
      addEventListener(type, () => (start = performance.now()), true);
      addEventListener(type, async () => {
        for (let turn = 0; turn < 200; turn++) await null;
        if (until === "layout") document.body.getBoundingClientRect();
        const handled = performance.now() - start;
        if (until !== "paint") return globalThis.times.push(handled);
        await new Promise(requestAnimationFrame);
        // The first task after a frame's callbacks runs once that frame is painted.
        const frameBegan = performance.now();
        await globalThis.scheduler.postTask(() => {}, { priority: "user-blocking" });
        globalThis.times.push(handled + performance.now() - frameBegan);
      });
    },
    [type, until],
  );
  return () => page.evaluate(() => globalThis.times);
}

/** Types over a probe's period again and again, so that every key changes the figures. */
async function type(page, rounds, until) {
  const times = await watch(page, "input", until);
  await repeat(rounds, async (round) => {
    await page.evaluate(() => {
      const source = document.querySelector("#source");
      const at = source.value.search(/(?<=periodSeconds: )\d/);
      source.focus();
      source.setSelectionRange(at, at + 1);
    });
    await page.keyboard.type(String(2 + (round % 7)));
    // Lets the frame finish before the benchmark's own calls compete with it.
    await page.waitForTimeout(50);
    await page.waitForSelector(".results:not(.stale)");
  });
  return times();
}

async function drag(page) {
  const { x, y } = await page.getByRole("slider").boundingBox();
  await page.mouse.move(x + 10, y + 10);
  await page.mouse.down();
  const times = await watch(page, "pointermove", "paint");
  await repeat(100, (round) => page.mouse.move(x + 14 + 3 * round, y + 10));
  return times();
}

async function pasted(page, text) {
  await paste(page, text);
  await page.waitForTimeout(1000);
}

function withinFrame(what, times) {
  report(
    what,
    `${percentile(times, 0.95).toFixed(1)} ms at the 95th percentile`,
    "16 ms",
    percentile(times, 0.95) <= 16,
  );
}

const bundle = bundlePath() && readFileSync(bundlePath(), "utf8");
if (bundle) await against("Paste to answer, the bundle", bundle, 0.5);
const many = await against("Paste to answer, 2,000 Deployments", deployments(2000), 2.5);
const growth = many / (await pasteToAnswer(deployments(200)));
report("Ten times the input", `${growth.toFixed(1)} × the time`, "at most 12 ×", growth <= 12);
const paged = await pasteToAnswer(incident(150));
report("An incident of 150 pods and their events", `${paged.toFixed(0)} ms`, "1 s", paged <= 1000);
withinFrame("A keystroke", await inNewTab(site.url, (page) => type(page, 100, "paint")));
withinFrame("A drag step", await inNewTab(site.url, drag));
if (bundle) {
  const longest = Math.max(
    ...(await inNewTab(site.url, (page) => pasted(page, bundle).then(() => type(page, 15, "script")))),
  );
  report("Typing inside the bundle", `${longest.toFixed(0)} ms for our longest task`, "50 ms", longest <= 50);
}
const sorting = await inNewTab(site.url, async (page) => {
  await pasted(page, deployments(5000));
  const times = await watch(page, "click", "layout");
  await repeat(20, (round) =>
    page
      .locator("#workloads thead button")
      .nth(round % 6)
      .click(),
  );
  return Math.max(...(await times()));
});
report("Sorting 5,000 containers", `${sorting.toFixed(0)} ms at worst`, "50 ms", sorting <= 50);

await inNewTab(site.url, async (page) => {
  const text = podList(5000);
  await page.evaluate(() => {
    globalThis.tasks = [];
    new PerformanceObserver((list) => globalThis.tasks.push(...list.getEntries())).observe({ type: "longtask" });
  });
  // The first task also holds the benchmark's own handing over of the text.
  const longestTask = (skipped) =>
    page.evaluate(
      (skipped) =>
        Math.max(
          50,
          ...globalThis.tasks
            .splice(0)
            .slice(skipped)
            .map((task) => task.duration),
        ),
      skipped,
    );
  const answered = await paste(page, text);
  await page.waitForTimeout(1000);
  const reading = await longestTask(1);
  const what = `5,000 pods as one List, ${(text.length / 1e6).toFixed(0)} MB`;
  report(
    what,
    `answered in ${answered.toFixed(0)} ms; longest task ${reading.toFixed(0)} ms`,
    "100 ms",
    reading <= 100,
  );
  const began = performance.now();
  const key = Math.max(
    ...(await type(page, 1, "paint").then(async (times) => (await page.waitForTimeout(200), times))),
  );
  await page.waitForFunction(() => document.querySelector("#liveness-periodSeconds").value === "2");
  const followed = performance.now() - began;
  report(
    "A key in it",
    `shown in ${key.toFixed(0)} ms; figures in ${followed.toFixed(0)} ms`,
    "100 ms",
    followed <= 100,
  );
  const typing = await longestTask(0);
  report("The longest task after that key", `${typing.toFixed(0)} ms`, "100 ms", typing <= 100);
});

await browser.close();
site.close();
