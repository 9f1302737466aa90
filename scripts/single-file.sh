#!/usr/bin/env bash
# single-file.sh DIST: folds the built site into DIST/probetime.html, which opens from disk.
set -euo pipefail
cd "$1"

base64_line() { openssl base64 -A; }
policy_hash() { printf "'sha256-%s'" "$(printf %s "$1" | openssl dgst -sha256 -binary | base64_line)"; }

style=$(grep -o '[a-z]*-[0-9a-f]*\.css' index.html | xargs cat)
wasm=$(gzip -9nc ./*_bg.wasm | base64_line)
script="$(cat traps-*.js "$(sed -n 's/.*data-glue="\([^"]*\)".*/\1/p' index.html)")
globalThis.probetimeTeamFile = Promise.resolve(document.getElementById('team-file').textContent);
try {
  const packed = Uint8Array.from(atob('$wasm'), (byte) => byte.charCodeAt(0));
  const unpacked = new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream('gzip')));
  await __wbg_init({ module_or_path: await unpacked.arrayBuffer() });
} catch (error) {
  const textContent = 'probetime could not start. It needs WebAssembly. (' + error + ')';
  Object.assign(document.getElementById('notice'), { textContent, hidden: false });
}"
policy="default-src 'none'; script-src $(policy_hash "$script") 'wasm-unsafe-eval'; style-src $(policy_hash "$style"); img-src data:; base-uri 'none'; form-action 'none'"
html=$(sed -e 's|<link [^>]*>||g' -e 's|<script [^>]*></script>||g' -e "s|default-src 'none'[^\"]*|$policy|" index.html)

cat >probetime.html <<END
${html%%</head>*}<script type="application/yaml" id="team-file">
$(cat probetime.yaml)
</script>
<link rel="icon" href="data:image/svg+xml;base64,$(cat icon-*.svg | base64_line)">
<style>$style</style>
<script type="module">$script</script>
</head>${html#*</head>}
END
