import { expect, fixture, test } from "./app.js";

test("it opens on the worked example, with the textbook's figures beside ours", async ({ app, page }) => {
  const figures = {
    removal: "15–25 s",
    kill: "25–35 s",
    restart: "25–65 s",
    recovery: "40–60 s",
    killFromStart: "55–65 s",
  };
  for (const [name, range] of Object.entries(figures)) await expect(app.figure(name)).toHaveText(range);
  for (const how of await page.getByRole("button", { name: /^How/ }).all()) await how.click();
  const textbook = page.locator(".workings > div", { hasText: "The textbook" }).locator("b");
  await expect(textbook.filter({ visible: true })).toHaveText(["15 s", "25 s", "65 s", "55 s", "65 s"]);
  await app.press("returning errors");
  await expect(page.locator("#sentence")).toHaveText(/returns errors.*10–20 s.*20–30 s/);
});

test("a pasted bundle is answered, container by container", async ({ app, page }) => {
  await app.paste(fixture("bundle.yaml"));
  await expect(app.figure("kill")).toHaveText("43–63 s");
  await expect(app.figure("restart")).toHaveText("43–108 s");
  await expect(page.locator("#read-as")).toHaveText("Read as: manifest. Skipped: 1 × Service.");
  await app.press("metrics");
  await expect(app.figure("kill")).toHaveText("121–181 s");
  await page.getByRole("button", { name: "StatefulSet db" }).click();
  await expect(app.figure("recovery")).toHaveText("0–7 s");
});

test("a paste over everything scrolls to its probes, and a long one keeps every character", async ({ app, page }) => {
  const scrolledLines = () => app.source.evaluate((box) => Math.round(box.scrollTop / 19));
  for (const comment of ["# a", `# ${"設定".repeat(400)}`]) {
    const comments = `${comment}\n`.repeat(100);
    const text = `${comments}livenessProbe: {periodSeconds: 5}\n${comments}`;
    await app.paste(text);
    await expect(app.figure("kill")).toHaveText("11–16 s");
    await expect(app.source).toHaveValue(text);
    await expect.poll(scrolledLines).toBe(97);
    await app.press("Clear");
  }
  await app.paste("NAME   READY   STATUS   RESTARTS   AGE\nweb-1   0/1   OOMKilled   3   5m");
  await expect(page.locator(".answer")).toContainText("Paste its description or its manifest too");
  await expect(page.locator("#probes")).toBeHidden();
});

test("the deepest nesting that is allowed fits the page's stack", async ({ app, page }) => {
  for (const [open, close, depth] of [
    ["{a: ", "}", 125],
    ["{apiVersion: a/v1, kind: A, spec: ", "}", 125],
  ]) {
    await app.paste(`${open.repeat(depth)}{livenessProbe: {periodSeconds: 5}}${close.repeat(depth)}`);
    await expect(app.figure("kill")).toHaveText("11–16 s");
    await page.getByLabel("Liveness failures").fill("4");
    await expect(app.figure("kill")).toHaveText("16–21 s");
  }
});

test("broken YAML keeps the text and the last answer, and names its line", async ({ app, page }) => {
  const broken = "livenessProbe:\n  periodSeconds: 5\n    timeoutSeconds: 30\n";
  await app.paste(broken);
  await expect(page.locator("#unreadable")).toContainText("line 3");
  await expect(page.locator(".marks .error")).toHaveCount(1);
  await expect(app.source).toHaveValue(broken);
  await expect(page.locator(".stale [data-figure=kill]")).toHaveText("25–35 s");
  await app.source.fill(broken.replace("    timeout", "  timeout"));
  await expect(app.figure("kill")).toHaveText("90–95 s");
  await expect(page.locator(".stale")).toHaveCount(0);
});

test("a refused value gives the figures and the error", async ({ app, page }) => {
  await app.paste(
    (await app.source.inputValue()).replace("failureThreshold: 3", "failureThreshold: 4\n  successThreshold: 6"),
  );
  await expect(app.figure("kill")).toHaveText("35–45 s");
  await expect(page.locator("#findings .error")).toContainText("must be 1");
  await expect(page.locator("#refused")).toContainText("1 error");
  await app.press("line 9");
  expect(await app.source.evaluate((box) => box.value.slice(box.selectionStart, box.selectionEnd))).toBe("6");
});

test("every example and every story draws", async ({ app, page }) => {
  const names = await page
    .locator("#examples optgroup option")
    .evaluateAll((options) => options.map((option) => option.value));
  expect(names.length).toBeGreaterThanOrEqual(15);
  for (const name of names.reverse()) {
    await page.selectOption("#examples", name);
    for (const tab of await page.locator(".tabs button:visible").all()) {
      await tab.dispatchEvent("click");
      await expect(page.locator("#story")).not.toBeEmpty();
    }
  }
  await expect(app.figure("kill")).toHaveText("25–35 s");
});

test("assumptions and the version change the figures", async ({ app, page }) => {
  await page.fill("#stop", "5");
  await expect(app.figure("restart")).toHaveText("30–40 s");
  await page.fill("#boot", "55");
  await expect(page.locator(".figures")).toContainText("fits only sometimes");
  await page.selectOption("#version", "1.20");
  await expect(app.figure("recovery")).toHaveText("50–60 s");
  await expect(page.locator("footer")).toContainText("not recorded");
  await app.press("answering slowly");
  await page.fill("#response", "3.5");
  await expect(page.locator("[data-range=livenessHeadroom]")).toHaveText("1.5 s");
});

test("files are opened or dropped, several at once and in any encoding", async ({ app, page }) => {
  const file = (name, buffer) => ({ name, mimeType: "text/plain", buffer });
  await page.setInputFiles("#files", [
    file("pod.json", Buffer.from("\ufeff" + fixture("pod.json"), "utf16le")),
    file("bundle.yaml", Buffer.from(fixture("bundle.yaml"))),
  ]);
  await expect(page.locator("#workloads h2")).toHaveText("4 containers");
  await expect(app.figure("kill")).toHaveText("90–95 s");
  const dataTransfer = await page.evaluateHandle(() => {
    const data = new DataTransfer();
    data.items.add(new File(["livenessProbe:\r\n  periodSeconds: 2\r\n"], "probe.yaml"));
    return data;
  });
  await page.dispatchEvent("main", "drop", { dataTransfer });
  await expect(app.figure("kill")).toHaveText("5–7 s");
});

test("hostile input is refused and the page lives on", async ({ app, page }) => {
  await app.paste("[".repeat(100_000));
  await expect(page.locator("#unreadable")).toContainText("nested more than 128 levels");
  await app.paste("livenessProbe: {periodSeconds: 2147483647, failureThreshold: 10000}");
  await expect(app.figure("kill")).toHaveText(/years/);
  await expect(page.locator("#timeline svg")).toContainText("×");
});
