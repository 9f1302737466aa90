import { incident } from "../../benches/inputs.js";
import { expect, fixture, test } from "./app.js";

test("trying other numbers leaves the evidence and its diagnosis as they were", async ({ app, page }) => {
  const evidence = fixture("on-call/describe-watch-events-logs.txt");
  await app.paste(evidence);
  await expect(page.locator("#observed li").first()).toContainText("line");
  const [diagnosis, observed] = await Promise.all(["#diagnosis", "#observed"].map((id) => page.innerText(id)));
  await page.getByLabel("Liveness failures").fill("30");
  await expect(page.locator("#what-if")).toBeVisible();
  await expect(app.source).toHaveValue(evidence);
  await app.press("What happened");
  await expect(page.locator("#diagnosis")).toHaveText(diagnosis, { useInnerText: true });
  await expect(page.locator("#observed")).toHaveText(observed, { useInnerText: true });
});

test("of many pods those in trouble come first, and the list filters by node and cause", async ({ app, page }) => {
  await app.paste(incident(18));
  const rows = page.locator("#workloads tbody tr", { hasText: "api-" });
  await expect(rows.first()).toContainText("CrashLoopBackOff");
  await page.locator("#workloads input").fill("node-3 liveness");
  await expect(rows).toHaveCount(2);
});
