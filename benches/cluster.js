// The command on a whole cluster's output, with its memory capped at 1 GiB.
import { spawnSync } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";

import { deployments, report } from "./inputs.js";

const FILE = "target/cluster.txt";

/** @param {string} text */
function run(text) {
  writeFileSync(FILE, text);
  const start = performance.now();
  const capped = `ulimit -v 1048576; exec target/release/probetime --format json ${FILE}`;
  const { status } = spawnSync("bash", ["-c", capped], { stdio: "ignore" });
  const seconds = (performance.now() - start) / 1000;
  const size = `${(statSync(FILE).size / 1e6).toFixed(1)} MB`;
  return {
    seconds,
    isRead: status === 0,
    text: `${size}, ${status === 0 ? `${seconds.toFixed(2)} s` : `status ${status}`}`,
  };
}

/** @param {string} what @param {(scale: number) => string} input */
function grows(what, input) {
  const middleOfThree = (text) => [run(text), run(text), run(text)].sort((a, b) => a.seconds - b.seconds)[1];
  const [small, large] = [input(1), input(10)].map(middleOfThree);
  const growth = large.seconds / small.seconds;
  report(what, `${large.text}, ${growth.toFixed(1)} × a tenth`, "within 1 GiB, and 12 ×", large.isRead && growth <= 12);
}

/** @param {number} count @param {(index: number) => T} make @template T */
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const pod = JSON.parse(readFileSync("tests/fixtures/pod.json", "utf8"));
/** @param {number} index @param {number} variables @param {string} value */
function podWith(index, variables, value) {
  const env = many(variables, (each) => ({ name: `SETTING_${each}`, value }));
  const containers = pod.spec.containers.map((container) => ({ ...container, env }));
  return { ...pod, metadata: { name: `pod-${index}` }, spec: { ...pod.spec, containers } };
}
const list = (items) => ({ apiVersion: "v1", items, kind: "List" });

const pods = run(
  JSON.stringify(list(many(5000, (index) => podWith(index, 110, "a value of ordinary length"))), null, 4),
);
report("5,000 pods as JSON", pods.text, "read, within 1 GiB", pods.isRead);

const node = (index) =>
  `---\nkind: Node\nmetadata: {name: node-${index}}\nstatus: {allocatable: {cpu: 8, memory: 32Gi, pods: 110}}\n`;
grows("2,000 Deployments and 500 nodes", (scale) => deployments(200 * scale) + many(500, node).join(""));
grows("20,000 Deployments", (scale) => deployments(2000 * scale));
grows("One line of JSON with many ${VAR}", (scale) => JSON.stringify(podWith(0, 10_000 * scale, "${VAR}")));
