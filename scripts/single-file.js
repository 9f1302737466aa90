// single-file.js DIST: folds the built site into DIST/probetime.html, which opens from disk.
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

const dist = process.argv[2];
const read = (name) => readFileSync(join(dist, name));
const hash = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

let html = read("index.html").toString();
const [loader, glue, wasm] = html.match(/<script[^>]*data-glue="([^"]+)" data-wasm="([^"]+)"><\/script>/);
const [trapsTag, traps] = html.match(/<script[^>]*src="([^"]*traps-[^"]+)"[^>]*><\/script>/);
const links = (rel) => [...html.matchAll(new RegExp(`<link rel="${rel}"[^>]*href="([^"]+)"[^>]*>`, "g"))];

const style = links("stylesheet")
  .map(([, name]) => read(name))
  .join("\n");
const icon = read(links("icon")[0][1]).toString("base64");
const script = `${read(traps)}
${read(glue)}
globalThis.probetimeTeamFile = Promise.resolve(document.getElementById("team-file").textContent);
try {
  const packed = Uint8Array.from(atob("${gzipSync(read(wasm)).toString("base64")}"), (byte) => byte.charCodeAt(0));
  const unpacked = new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip")));
  await __wbg_init({ module_or_path: await unpacked.arrayBuffer() });
} catch (error) {
  document.getElementById("notice").textContent = "probetime could not start. It needs WebAssembly. (" + error + ")";
}`;
const policy = `default-src 'none'; script-src ${hash(script)} 'wasm-unsafe-eval'; style-src ${hash(style)}; img-src data:; base-uri 'none'; form-action 'none'`;

for (const [tag] of links("(?:stylesheet|icon|modulepreload)")) html = html.replace(tag, "");
html = html.replace(trapsTag, "");
html = html.replace(/default-src 'none'[^"]*/, policy).replace(
  loader,
  () => `<script type="application/yaml" id="team-file">\n${read("probetime.yaml")}</script>
<link rel="icon" href="data:image/svg+xml;base64,${icon}">
<style>${style}</style>
<script type="module">${script}</script>`,
);
writeFileSync(join(dist, "probetime.html"), html);
