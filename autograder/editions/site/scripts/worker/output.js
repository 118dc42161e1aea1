// Keep a cell from sending more than the page can show. Python is far faster than the page.
const MOST = { lines: 2000, characters: 200_000, pictures: 200, pictureCharacters: 10_000_000 };
const AT_ONCE = 40; // a cell's later outputs are gathered, and sent a few times a second
const GATHER = 300; // milliseconds
const WIDGET_MESSAGES_AT_ONCE = 500; // none can be left out, so after these Python waits at each
const WAIT = 100; // milliseconds
const CUT = "\nThis cell's output is too long, so the rest is not shown.\n";
const SHOWS = ["stream", "display_data", "execute_result"];
const REDRAWS = ["clear_output", "update_display_data"];

const post = self.postMessage.bind(self);
const nothing = () => ({ lines: 0, characters: 0, pictures: 0, pictureCharacters: 0 });
let cell = null; // what the running cell has sent
let held = [];
let lastSent = 0;

const isFull = () => Object.keys(MOST).some((kind) => cell.shown[kind] > MOST[kind]);

function sendHeld() {
  for (const message of held.splice(0)) post({ _kernelMessage: message });
  lastSent = Date.now();
}

function holdText(message) {
  const { bundle } = message;
  const lines = String(bundle.text).slice(0, MOST.characters - cell.shown.characters + 1);
  const fitting = lines.split("\n", MOST.lines - cell.shown.lines + 2);
  bundle.text = fitting.join("\n");
  cell.shown.lines += fitting.length - 1;
  cell.shown.characters += bundle.text.length;
  const last = held.at(-1);
  if (last?.type === "stream" && last.bundle.name === bundle.name) last.bundle.text += bundle.text;
  else held.push(message);
}

function holdPicture(message) {
  cell.shown.pictures += 1;
  cell.shown.pictureCharacters += JSON.stringify(message.bundle).length;
  if (!isFull()) held.push(message);
}

function holdOutput(message) {
  if (isFull()) return;
  if (message.type === "stream") holdText(message);
  else holdPicture(message);
  if (!isFull()) return;
  held.push({ ...message, type: "stream", bundle: { name: "stderr", text: CUT } });
  post({ outputIsCut: true });
}

/** What is about to be drawn over need not be sent. */
function holdRedrawing(message) {
  const place = (one) => one.type === message.type && one.bundle.transient?.display_id;
  if (message.type === "clear_output") [held, cell.shown] = [[], nothing()];
  held = [...held.filter((other) => place(other) !== place(message)), message];
}

function filter(message) {
  const request = message.parentHeader?.msg_id;
  if (!cell || cell.request !== request) {
    sendHeld();
    cell = { request, shown: nothing(), outputs: 0, others: 0 };
  }
  if (SHOWS.includes(message.type)) holdOutput(message);
  else if (REDRAWS.includes(message.type)) holdRedrawing(message);
  else {
    const end = Date.now() + (++cell.others > WIDGET_MESSAGES_AT_ONCE ? WAIT : 0);
    while (Date.now() < end);
    held.push(message);
    return sendHeld();
  }
  if (++cell.outputs <= AT_ONCE || Date.now() - lastSent > GATHER) sendHeld();
}

/** Filter what the kernel posts to the page. Returns a function that sends what is held back. */
export function limitOutput() {
  self.postMessage = (data, ...rest) => {
    if (data._kernelMessage) return filter(data._kernelMessage);
    sendHeld();
    post(data, ...rest);
  };
  return sendHeld;
}
