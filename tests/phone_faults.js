// What a reader would stumble on inside `root`, on a narrow screen. See test_phone.py.
(root) => {
  const SMALLEST = 9; // pixels of font size
  const CUE = "scroll for more →";
  const faults = new Set();
  const cued = new Set();
  const scrollers = [];
  const fault = (kind, text) => faults.add(`${kind}: ${text.replace(/\s+/g, " ").slice(-50)}`);

  const scrolls = (box, style) =>
    (box == document.documentElement || /auto|scroll/.test(style.overflowX)) &&
    box.scrollWidth > box.clientWidth + 1;

  // The part of the screen in which text is inside this box and all those around it.
  function narrowed(room, box, style) {
    if (/^(inline|contents)$/.test(style.display)) return room;
    const edges = box.getBoundingClientRect();
    const cuts = style.overflowY == "hidden";
    return {
      left: Math.max(room.left, edges.left - 1.5),
      right: Math.min(room.right, edges.right + 1.5),
      top: cuts ? Math.max(room.top, edges.top - 3) : room.top,
      bottom: cuts ? Math.min(room.bottom, edges.bottom + 3) : room.bottom,
    };
  }

  const range = document.createRange();
  function checkText(node, style, room, scroller) {
    const words = node.data;
    range.setStart(node, words.search(/\S/));
    range.setEnd(node, words.trimEnd().length);
    const at = range.getBoundingClientRect();
    if (!at.width) return;
    const size = parseFloat(style.fontSize);
    const right = at.right - (style.whiteSpace == "pre-wrap" ? size : 0); // a space may hang over
    const fits =
      at.left >= room.left && right <= room.right && at.top >= room.top && at.bottom <= room.bottom;
    if (words == CUE) {
      const cue = node.parentElement;
      const width = (box) => box.getBoundingClientRect().width;
      const isNeeded = width(cue.previousSibling) > width(cue.parentElement);
      if (fits && at.right <= innerWidth) cued.add(cue.parentElement);
      if (width(cue) > 1 && !isNeeded) fault("a cue with nothing to scroll", root.textContent);
      return;
    }
    if (!fits) fault("text outside its box", words);
    const scale = node.parentElement.getScreenCTM?.().a ?? 1; // of text in an SVG
    if (size * scale < SMALLEST) fault("tiny text", words);
    const isProse = /(\p{L}\S* ){4}/u.test(words) && !/monospace/.test(style.fontFamily);
    if (isProse && scroller) fault("prose that scrolls", words);
  }

  const SCREEN = { left: 0, right: innerWidth, top: -Infinity, bottom: Infinity };
  function visit(box, room, scroller) {
    const style = getComputedStyle(box);
    if (style.display == "none" || style.opacity == "0") return;
    room = narrowed(room, box, style);
    if (scrolls(box, style)) {
      scrollers.push((scroller = box));
      if (style.backgroundAttachment.includes("local")) cued.add(box); // a shadow at its edge
      room = { ...SCREEN, right: Infinity };
    }
    for (let node = box.firstChild; node; node = node.nextSibling) {
      if (node.nodeType == Node.ELEMENT_NODE) visit(node, room, scroller);
      else if (node.nodeType == Node.TEXT_NODE && node.data.trim()) checkText(node, style, room, scroller);
    }
  }

  for (const folded of root.querySelectorAll("details")) folded.open = true;
  for (let box = root.parentElement; box; box = box.parentElement) {
    if (scrolls(box, getComputedStyle(box))) fault("the page scrolls sideways", "");
  }
  visit(root, SCREEN, null);
  for (const box of scrollers) if (!cued.has(box)) fault("no cue to scroll", box.textContent);

  // An image's labels cannot be measured. They are 14 px high at the width that it asks for.
  for (const image of root.querySelectorAll("img[width]")) {
    const scale = image.clientWidth / image.getAttribute("width");
    if (scale && 14 * scale < SMALLEST) fault("tiny text", image.alt);
  }
  for (const list of root.querySelectorAll("select")) {
    const pen = document.createElement("canvas").getContext("2d");
    const { fontSize, fontFamily } = getComputedStyle(list);
    pen.font = `${fontSize} ${fontFamily}`;
    for (const { text } of list.options) {
      const withArrow = pen.measureText(text).width + 24;
      if (withArrow > list.clientWidth) fault("text outside its box", text);
    }
  }
  for (const slider of root.querySelectorAll(".widget-slider")) {
    const track = slider.querySelector(".noUi-base");
    if (track.clientWidth < 100) fault("a short slider", slider.textContent);
  }
  return [...faults];
}
