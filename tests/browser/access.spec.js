import AxeBuilder from "@axe-core/playwright";

import { expect, fixture, test } from "./app.js";

/** Each leaves the page in another view. */
const VIEWS = {
  async "everything unfolded"(app, page) {
    for (const name of ["This run as a table", "Settings from targets", "More assumptions", /^\d+ notes?$/])
      await page.getByText(name).click();
    await page.getByRole("button", { name: /^How/ }).nth(1).click();
    await page.fill("#target-removal", "15");
    await app.press("Share");
  },
  async "a table and a comparison"(app, page) {
    await app.paste(fixture("bundle.yaml"));
    await app.press("Compare");
    await page.getByLabel("Liveness failures").fill("1");
    await app.press("Export");
  },
  async "broken text"(app) {
    await app.press("Compare");
    await app.paste("livenessProbe: [");
  },
  "a diagnosis": (_, page) => page.selectOption("#examples", "restarting"),
  placement: (_, page) => page.selectOption("#examples", "four-nodes"),
  nothing: (app) => app.press("Clear"),
};

for (const [colorScheme, width] of [
  ["light", 1440],
  ["dark", 1440],
  ["light", 360],
  ["dark", 360],
]) {
  test.describe(`${colorScheme}, ${width} px`, () => {
    test.use({ colorScheme, viewport: { width, height: 900 } });

    test("no view has an axe violation or overflows", async ({ app, page }) => {
      test.slow();
      for (const [name, show] of Object.entries(VIEWS)) {
        await show(app, page);
        const { violations } = await new AxeBuilder({ page }).analyze();
        expect
          .soft(
            violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id} ${node.target}`)),
            name,
          )
          .toEqual([]);
        expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), name).toBeLessThanOrEqual(width);
        await page.keyboard.press("Escape");
      }
    });
  });
}

test("the keyboard alone pastes, reads, drags, fixes and shares", async ({ app, page }) => {
  const tabTo = async (target) => {
    for (
      let presses = 0;
      presses < 80 && !(await target.evaluate((element) => element === document.activeElement));
      presses++
    )
      await page.keyboard.press("Tab");
    await expect(target).toBeFocused();
  };
  await tabTo(app.source);
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText("livenessProbe: {failureThreshold: 1}");
  await expect(page.getByRole("status").filter({ hasText: "restart begins after 1–11 s" })).toBeVisible();
  await tabTo(page.getByRole("slider"));
  await page.keyboard.press("ArrowLeft");
  await expect(page.getByRole("slider")).toHaveAttribute("aria-valuetext", /killed 6 s/);
  await tabTo(page.getByText("This run as a table"));
  await page.keyboard.press("Enter");
  await expect(page.locator("#run-table")).toContainText("failure 1 of 1");
  await tabTo(page.getByRole("button", { name: "Apply", exact: true }));
  await page.keyboard.press("Enter");
  await expect(app.figure("kill")).toHaveText("21–31 s");
  await tabTo(page.locator("#share"));
  await page.keyboard.press("Enter");
  await expect(page.locator("#link")).toHaveValue(/#v1=/);
});
