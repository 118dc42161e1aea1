// The stop button. JupyterLite's own only cancels the cells that wait for their turn.
import { notice } from "./notice.js";
import { workers } from "./workers.js";

const PATIENCE = 3000; // milliseconds
const STUBBORN =
  "The cell has not stopped yet. Restart Python to end it. Your notebook and your points are " +
  "kept, and you then run the cells again, from the top.";
const message = notice();

/** A cell can catch the interrupt, wait for input, or be deep in one long call to NumPy. */
async function stop(worker, sessionContext) {
  const restart = ["Restart Python", () => sessionContext.restartKernel()];
  const offer = setTimeout(() => message.show(STUBBORN, { action: restart }), PATIENCE);
  await worker.interrupt();
  clearTimeout(offer);
  message.hide();
}

export function makeStopWork(sessionContext) {
  function extend() {
    const kernel = sessionContext.session?.kernel;
    if (!kernel) return;
    kernel.interrupt = async () => {
      const worker = workers.get(kernel.id);
      await Object.getPrototypeOf(kernel).interrupt.call(kernel);
      if (worker?.isReady) stop(worker, sessionContext);
    };
  }
  sessionContext.kernelChanged.connect(extend);
  extend();
}
