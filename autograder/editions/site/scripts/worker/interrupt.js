// Raise KeyboardInterrupt in a running cell, on a host that does not allow shared memory.
//
// A busy worker gets no messages, but it can make a request and wait for it. So the page makes a
// blob's address, and withdraws it to say "stop". Asking for it never leaves the browser.
const SIGINT = 2;
const BETWEEN_LOOKS = 400; // milliseconds
// Python looks at the flag once in many steps, and a loop that sleeps makes few. Pyodide's own
// sleep hands over to the event loop, where an interrupt would be lost, so this uses the plain one.
const LIGHT_SLEEP = `
import time
from pyodide_js import checkInterrupt

def sleep(seconds, nap=getattr(time.sleep, '__wrapped__', time.sleep)):
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        nap(min(left, 0.1))
        checkInterrupt()

time.sleep = sleep
`;

function exists(address) {
  try {
    const request = new XMLHttpRequest();
    request.open("GET", address, false);
    request.send();
    return request.status === 200;
  } catch {
    return false;
  }
}

/** `meanwhile` is called at each look. */
export function allowInterrupts(pyodide, meanwhile) {
  let goOn = null;
  let lastLook = 0;
  // Python reads item 0 of this very often as it runs.
  const flag = {
    get 0() {
      if (Date.now() - lastLook < BETWEEN_LOOKS) return 0;
      meanwhile();
      const stop = goOn && !exists(goOn);
      lastLook = Date.now();
      if (stop) goOn = null;
      return stop ? SIGINT : 0;
    },
    set 0(_) {},
  };
  // The first address comes once the kernel has started. With the flag set, WebKit fails to start it.
  addEventListener("message", ({ data }) => {
    lastLook = Date.now();
    if (!data.goOn) return;
    goOn = data.goOn;
    pyodide.setInterruptBuffer(flag);
  });
  pyodide.runPython(LIGHT_SLEEP, { globals: pyodide.toPy({}) });
}
