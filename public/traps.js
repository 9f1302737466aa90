// A panic ends the wasm with a trap, but the editor and its text are still there. This says so from
// outside, since after a trap the wasm may be unable to run at all.
function reportTrap(error) {
  if (!(error instanceof WebAssembly.RuntimeError)) return;
  const notice = document.getElementById("notice");
  notice.textContent = `probetime has hit a bug, and the figures are no longer updated. Copy your text, then reload. (${globalThis.probetimePanic ?? error.message})`;
  notice.hidden = false;
}

addEventListener("error", (event) => reportTrap(event.error));
addEventListener("unhandledrejection", (event) => reportTrap(event.reason));
