// Show how far loading has come, and say when to reload.
import { notice } from "./notice.js";

const PATIENCE = 20_000; // milliseconds with no sign of progress
const RELOAD = ["Reload", () => location.reload()];
const ADVICE = "Check your connection, then reload this page. Your saved work is safe.";
const SLOW = "This is taking long. If nothing changes in a minute or two, reload this page.";

const message = notice();
let stalled;
let hasFailed = false;

function going(text, progress) {
  if (hasFailed) return;
  message.show(text, { progress });
  clearTimeout(stalled);
  const warn = () => message.show(`${text} ${SLOW}`, { progress, action: RELOAD });
  stalled = setTimeout(warn, progress >= 1 ? 3 * PATIENCE : PATIENCE); // starting shows no signs
}

function failed(text) {
  if (hasFailed) return; // the first failure is the cause of the others
  hasFailed = true;
  clearTimeout(stalled);
  message.show(text, { action: RELOAD });
}

function done() {
  clearTimeout(stalled);
  if (!hasFailed) message.hide();
}

const megabytes = (bytes) => Math.round(bytes / 1e6);

export function showLoading() {
  let pythonHasBegun = false;
  const pageIsLoading = new PerformanceObserver(() => going("Loading the page…"));
  pageIsLoading.observe({ type: "resource" });
  going("Loading the page…");
  // A script's error does not bubble, so catch it on its way down.
  const onError = ({ target }) => {
    if (target instanceof HTMLScriptElement) failed(`This page did not fully load. ${ADVICE}`);
  };
  addEventListener("error", onError, true);

  return {
    pageIsReady() {
      pageIsLoading.disconnect();
      if (!pythonHasBegun) done();
    },
    python: {
      begun() {
        pageIsLoading.disconnect();
        pythonHasBegun = true;
        hasFailed = false;
        going("Loading Python. You can read meanwhile.", 0);
      },
      progress(bytes, total) {
        const amount = `${megabytes(bytes)} of ${megabytes(total)} MB`;
        going(bytes < total ? `Loading Python: ${amount}.` : "Starting Python…", bytes / total);
      },
      lacks(file) {
        failed(`Python could not start, because ${file} did not download. ${ADVICE}`);
      },
      failed(error) {
        const reason = error ? ` The error was: ${error.trim().split("\n").pop().slice(0, 200)}` : "";
        failed(`Python could not start. ${ADVICE} If it fails again, try another browser.${reason}`);
      },
      ready: done,
    },
  };
}
