// The front page's two buttons: save all work as one file, and load such a file.
import { merge, workIn } from "./merging.js";
import { withFiles } from "./storage.js";
import { read, write } from "./work-file.js";

const section = document.getElementById("work");
const [saveButton, loadButton] = section.querySelectorAll("button");
const chooser = section.querySelector("input");
const status = section.querySelector("[role=status]");
const lessons = JSON.parse(section.dataset.lessons).map((name) => `${name}.ipynb`);

function count(files) {
  const number = files.filter((file) => file.type !== "directory").length;
  return number === 1 ? "1 file" : `${number} files`;
}

async function save() {
  let files;
  await withFiles((all) => {
    files = all;
    return [];
  });
  if (!files.length) return "There is no work in this browser yet.";
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([write(files)], { type: "application/json" }));
  link.download = "batchlab-work.json";
  link.click();
  return `Saved ${count(files)} as ${link.download}. Look for it among your downloads.`;
}

/** Without a connection a lesson counts as worked in, which at worst keeps a needless copy. */
async function untouchedLesson(path) {
  const address = new URL(`../../files/${encodeURIComponent(path)}`, import.meta.url);
  const content = await fetch(address).then((response) => response.json()).catch(() => null);
  return [path, content && workIn({ type: "notebook", format: "json", content })];
}

/** A lesson that is open in another tab sees by the new time that it must not save over this. */
function asJustSaved(records) {
  const oldestFirst = records.toSorted((a, b) => new Date(a.last_modified) - new Date(b.last_modified));
  return oldestFirst.map((record, place) => ({
    ...record,
    name: record.path.split("/").pop(),
    last_modified: new Date(Date.now() - records.length + place).toISOString(),
    writable: true,
  }));
}

async function load(chosen) {
  let loaded, kept;
  try {
    loaded = read(await chosen.text());
  } catch (error) {
    return `Nothing was changed. “${chosen.name}” ${error.message}`;
  }
  const needed = lessons.filter((path) => loaded.some((file) => file.path === path));
  const untouched = new Map(await Promise.all(needed.map(untouchedLesson)));
  await withFiles((here) => {
    const merged = merge(here, loaded, untouched, section.dataset.progress);
    kept = merged.kept;
    return asJustSaved(merged.records);
  });
  dispatchEvent(new Event("pageshow")); // the list of lessons reads the points again
  const lines = [`Loaded ${count(loaded)}. If a lesson is open in another tab, reload it.`];
  if (kept.length) lines.push("This browser had different work. It is kept in your files, as:", ...kept);
  return lines.join("\n");
}

async function report(work) {
  status.textContent = "";
  status.textContent = await work.catch(
    (error) => `Nothing was changed. This browser's storage is full or switched off (${error?.name}).`,
  );
}

saveButton.onclick = () => report(save());
loadButton.onclick = () => chooser.click();
chooser.onchange = () => {
  if (chooser.files.length) report(load(chooser.files[0]));
  chooser.value = ""; // so that the same file can be chosen again
};
