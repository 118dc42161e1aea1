// Save whenever a cell is run or the tab is left, and never twice at once.

// JupyterLab compares the file's time with that of its last finished save. So a save that begins
// before the one ahead has finished takes it for the work of another tab, and says "File Changed".
function oneAtATime(save) {
  let last = Promise.resolve();
  let waiting = null; // a save that has not begun will hold every change so far
  const begin = () => {
    waiting = null;
    return save();
  };
  return () => (waiting ??= last = last.then(begin, begin));
}

export function saveSafely(context) {
  context.save = oneAtATime(context.save.bind(context));

  function saveChanges() {
    if (context.isDisposed || !context.model.dirty) return;
    context.save().catch(() => {}); // JupyterLab has shown the reason
  }
  function watchKernel() {
    context.sessionContext.session?.kernel?.anyMessage.connect(onMessage);
  }
  function onMessage(_, { msg }) {
    if (msg.header.msg_type === "execute_request") saveChanges();
  }
  context.sessionContext.kernelChanged.connect(watchKernel);
  watchKernel();
  document.addEventListener("visibilitychange", saveChanges);
}
