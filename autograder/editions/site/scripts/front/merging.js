// Put loaded work beside the work that is here, so that nothing of either is lost.
import { jsonIn } from "./work-file.js";

const RESULTS = ["passed", "wrong", "unanswered"];

/** What a person wrote in a file. Running a notebook does not make it different work. */
export function workIn(file) {
  if (file.type === "directory") return "a folder";
  const cells = file.type === "notebook" && jsonIn(file)?.cells;
  if (!Array.isArray(cells)) return JSON.stringify(jsonIn(file) ?? file.content);
  return JSON.stringify(cells.map((cell) => [cell?.source].flat().join("")));
}

/** Points earned in either place count. Answers in prose are in the same file, and can differ. */
function mergeProgress(ours, theirs) {
  const [here, loaded] = [jsonIn(ours), jsonIn(theirs)];
  const passed = Object.entries({ ...here }).filter(([, result]) => result === "passed");
  const merged = { ...here, ...loaded, ...Object.fromEntries(passed) };
  const isKept = ([name, text]) => merged[name] === text || RESULTS.includes(text);
  const content = JSON.stringify(merged);
  const file = { ...theirs, format: "text", content, size: new Blob([content]).size };
  return { file, losesNothing: Object.entries({ ...here }).every(isKept) };
}

/**
 * The records to store, and the paths under which different work was kept.
 * `untouched` has `workIn` of each lesson as the site gives it.
 */
export function merge(here, loaded, untouched, progressPath) {
  const all = new Map([...loaded, ...here].map((file) => [file.path, file]));
  const isUntouched = (file) => workIn(file) === untouched.get(file.path);
  const records = [];
  const kept = [];

  function keep(file) {
    const numbered = (number) => file.path.replace(/(\.[^./]*)?$/, ` (kept ${number})$1`);
    const isFree = (path) => !all.has(path) || workIn(all.get(path)) === workIn(file);
    let number = 1;
    while (!isFree(numbered(number))) number += 1;
    kept.push(numbered(number));
    records.push({ ...file, path: numbered(number) });
  }

  for (const theirs of loaded) {
    const ours = here.find((file) => file.path === theirs.path);
    if (!ours) records.push(theirs);
    else if (workIn(ours) === workIn(theirs) || isUntouched(theirs)) continue;
    else if (ours.type === "directory") keep(theirs);
    else if (ours.path === progressPath) {
      const { file, losesNothing } = mergeProgress(ours, theirs);
      if (!losesNothing) keep(ours);
      records.push(file);
    } else {
      if (!isUntouched(ours)) keep(ours);
      records.push(theirs);
    }
  }
  return { records, kept };
}
