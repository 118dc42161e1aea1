// A widget draws its picture anew whenever a slider moves. One that is wider than the screen would
// jump back to its left edge, and away from the part that the learner is watching.
const BOXES = "[style*='overflow-x']";
const places = new WeakMap();

function putBack(view) {
  view.querySelectorAll(BOXES).forEach((box, index) => {
    box.scrollLeft = places.get(view)[index] ?? 0;
  });
}

export function keepScrolledPlaces() {
  function remember({ target }) {
    const view = target.closest?.(".widget-html-content");
    if (!view) return;
    if (!places.has(view)) new MutationObserver(() => putBack(view)).observe(view, { childList: true });
    places.set(view, [...view.querySelectorAll(BOXES)].map((box) => box.scrollLeft));
  }
  document.addEventListener("scroll", remember, { capture: true, passive: true });
}
