// Messages at the foot of the page. They need nothing of JupyterLab, which may have failed to load.
const stack = document.createElement("div");
stack.className = "batchlab-notices";
document.body.append(stack);

/** A place for one message at a time. */
export function notice() {
  const box = document.createElement("div");
  box.innerHTML = '<span role="status"></span><progress aria-label="Loading"></progress><button>';
  const [words, bar, button] = box.children;
  return {
    /** `progress` is a share from 0 to 1. `action` is a button's label, and what it does. */
    show(text, { progress, action } = {}) {
      if (words.textContent !== text) words.textContent = text;
      bar.hidden = progress === undefined;
      bar.value = progress ?? 0;
      button.hidden = !action;
      [button.textContent, button.onclick] = action ?? ["", null];
      if (!box.isConnected) stack.append(box);
    },
    hide: () => box.remove(),
  };
}
