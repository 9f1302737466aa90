// The built page in Chromium, and the ways in which it is timed.
import { chromium } from "@playwright/test";

import { launchOptions, serve } from "../tests/browser/site.js";
import { percentile, repeat, report } from "./inputs.js";

export const site = await serve();
const browser = await chromium.launch(launchOptions);
const context = await browser.newContext({
  viewport: { width: 1440, height: 1000 },
  serviceWorkers: "block",
  permissions: ["clipboard-read", "clipboard-write"],
});

export async function close() {
  await browser.close();
  site.close();
}

export async function inNewTab(use, address = site.url) {
  const page = await context.newPage();
  await page.goto(address);
  if (address === site.url) await page.waitForSelector("#timeline svg");
  // Lets the browser finish starting, which on two cores would count against whatever came first.
  await page.waitForTimeout(400);
  const result = await use(page);
  await page.close();
  return result;
}

/** From the next event of this type until `selector` is in the page and that frame is painted. */
export async function timeUntil(page, type, selector, act) {
  await page.evaluate(
    ([type, selector]) => {
      globalThis.timed = (async () => {
        const event = await new Promise((resolve) => addEventListener(type, resolve, { capture: true, once: true }));
        do await new Promise(requestAnimationFrame);
        while (!document.querySelector(selector));
        // The first task after a frame's callbacks runs once that frame is painted.
        await globalThis.scheduler.postTask(() => {}, { priority: "user-blocking" });
        return performance.now() - event.timeStamp;
      })();
    },
    [type, selector],
  );
  await act();
  return page.evaluate(() => globalThis.timed);
}

/** From the key of a real paste to the painted answer, with its text in the editor. */
export async function paste(page, text, answered = ".results:not(.stale) .picker") {
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await page.focus("#source");
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.down("ControlOrMeta");
  await page.waitForTimeout(200);
  const millis = await timeUntil(page, "keydown", answered, () => page.keyboard.press("v"));
  await page.keyboard.up("ControlOrMeta");
  if (!text.includes(await page.inputValue("#source"))) throw new Error("the editor does not hold the pasted text");
  return millis;
}

/** Times each event of a type: our handlers and the updates they queue, `until` "script", "layout" or "paint" is done. */
export async function watch(page, type, until) {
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
        const frameBegan = performance.now();
        await globalThis.scheduler.postTask(() => {}, { priority: "user-blocking" });
        globalThis.times.push(handled + performance.now() - frameBegan);
      });
    },
    [type, until],
  );
  return () => page.evaluate(() => globalThis.times);
}

/** Gives the longest task since it was last asked, or 50 ms, below which the browser reports none. */
export async function watchTasks(page) {
  await page.evaluate(() => {
    globalThis.tasks = [];
    new PerformanceObserver((list) => globalThis.tasks.push(...list.getEntries())).observe({ type: "longtask" });
  });
  const longest = (since) =>
    Math.max(
      50,
      ...globalThis.tasks
        .splice(0)
        .flatMap((task) => (task.startTime + task.duration > (globalThis[since] ?? 0) ? task.duration : [])),
    );
  return (since) => page.evaluate(longest, since);
}

export const selectPeriod = (page) =>
  page.evaluate(() => {
    const source = document.querySelector("#source");
    const at = source.value.search(/(?<=periodSeconds: )\d/);
    source.focus();
    source.setSelectionRange(at, at + 1);
  });

/** Types over a probe's period again and again, so that every key changes the figures. */
export async function type(page, rounds, until) {
  const times = await watch(page, "input", until);
  await repeat(rounds, async (round) => {
    await selectPeriod(page);
    await page.keyboard.type(String(2 + (round % 7)));
    // Lets the frame finish before the benchmark's own calls compete with it.
    await page.waitForTimeout(50);
    await page.waitForSelector(".results:not(.stale)");
  });
  return times();
}

export async function drag(page) {
  const { x, y } = await page.getByRole("slider").boundingBox();
  await page.mouse.move(x + 10, y + 10);
  await page.mouse.down();
  const times = await watch(page, "pointermove", "paint");
  await repeat(100, (round) => page.mouse.move(x + 14 + 3 * round, y + 10));
  await page.mouse.up();
  return times();
}

export function reportFrames(what, times, limit) {
  const slow = percentile(times, 0.95);
  report(what, `${slow.toFixed(1)} ms at the 95th percentile`, `${limit} ms`, slow <= limit);
}
