// Pages through a presented lesson, and ends its kernel when the page is left.

const BLOCKS = ".dl-navigation, .jp-MarkdownOutput > *, .jp-OutputArea-child";

// Scroll by up to a screen, down (1) or up (-1). The first block that was not wholly in view
// comes to the edge of the screen, so that a lab is shown whole and no line is skipped.
function turnPage(direction) {
  const boxes = [...document.querySelectorAll(BLOCKS)].map((block) => block.getBoundingClientRect());
  const shown = boxes.filter((box) => box.height > 0);
  const distance = direction > 0
    ? shown.find((box) => box.bottom > innerHeight + 1)?.top
    : innerHeight - shown.findLast((box) => box.top < -1)?.bottom;
  // A block that is taller than the screen is at the edge already.
  scrollBy(0, direction * (distance > 2 ? Math.min(distance, innerHeight) : 0.9 * innerHeight));
}

// Most clickers send PageDown and PageUp; some send arrows, which a focused control keeps.
// This listens in the capture phase, since a slider would take the page keys for itself.
addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const usesArrows = target.closest("input, select, textarea, [contenteditable], .noUi-handle, [role=application]");
  const direction = { PageDown: 1, PageUp: -1, ...(!usesArrows && { ArrowRight: 1, ArrowLeft: -1 }) }[key];
  if (!direction) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  turnPage(direction);
}, { capture: true });

// Voilà ends the kernel only if its widgets had loaded. This does it at any moment, in its place.
addEventListener("beforeunload", (event) => event.stopImmediatePropagation());
addEventListener("pagehide", () => {
  const config = document.getElementById("jupyter-config-data");
  if (!config) return;
  const { baseUrl, kernelId } = JSON.parse(config.textContent);
  const _xsrf = document.cookie.match(/\b_xsrf=([^;]*)/)?.[1];
  navigator.sendBeacon(`${baseUrl}voila/api/shutdown/${kernelId}`, new URLSearchParams({ _xsrf }));
});
// The Back button may bring back a stored page, whose kernel has ended.
addEventListener("pageshow", (event) => event.persisted && location.reload());
